// A move of trunk in a real checkout, with no engine.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { entryChanges } from "../../src/git/entry-changes";
import { overlapIn, uncommittedPaths } from "../../src/git/move/overwrites";
import { Journal } from "../../src/git/move/journal";
import { moveTrunk } from "../../src/git/move/move-trunk";
import { settleMove } from "../../src/git/move/settle";
import { findRepository } from "../../src/git/repository";
import { MOVING_TRUNK } from "../support/faulty-git";
import { type Files, type Repo, TestMachine } from "../support/machine";

const start = { "a.txt": "one\n", "gone/old.txt": "old\n", shape: "file\n", "z.txt": "zed\n" };
const change = { "a.txt": "landed\n", "gone/old.txt": null, 'new/né "w".txt': "new\n" };

describe("moving trunk in a checkout", () => {
  let machine: TestMachine;
  let repo: Repo;
  beforeEach(() => {
    machine = new TestMachine();
    repo = machine.repo("shop", start);
  });
  afterEach(() => machine.remove());

  const status = () => repo.git("status", "--porcelain", "--untracked-files=all");
  const leftInGit = () =>
    fs
      .readdirSync(join(repo.path, ".git"), { recursive: true })
      // Git keeps this folder after its last ref is deleted. A ref in it is still listed.
      .filter((name) => name !== join("refs", "millwright"))
      .filter((name) => /\.lock$|millwright/.test(String(name)));

  async function prepared(files: Files | (() => void) = change) {
    const from = repo.git("rev-parse", "HEAD");
    repo.git("switch", "--quiet", "--detach");
    if (typeof files === "function") files();
    else repo.write(files);
    repo.git("add", "--all");
    repo.git("commit", "--message", "Landed");
    const to = repo.git("rev-parse", "HEAD");
    repo.git("switch", "main");
    const repository = await findRepository(repo.path, machine.env);
    const changes = await entryChanges(repository.git, from, to);
    const checkout = { path: repo.path, gitDir: repository.gitDir };
    const journal = new Journal(repository, machine.homeRoot);
    const move = { branch: "main", from, to, checkout, changes };
    const inTheWay = async () => {
      const { paths } = await uncommittedPaths(repository.git, changes);
      return changes.flatMap(overlapIn(repo.path, paths, changes));
    };
    return {
      ...move,
      journal,
      inTheWay,
      run: (isAsSeen = () => true) => moveTrunk(journal, move, isAsSeen),
    };
  }

  /** `script` runs just before git moves the ref. */
  async function withBeforeTheRef(move, script: string) {
    const shim = `#!/bin/sh\nPATH='${machine.env.PATH}'\ncase "$*" in *"${MOVING_TRUNK}"*) ${script} ;; esac\nexec git "$@"\n`;
    fs.mkdirSync(join(machine.root, "bin"));
    fs.writeFileSync(join(machine.root, "bin", "git"), shim, { mode: 0o755 });
    const env = { ...machine.env, PATH: `${join(machine.root, "bin")}:${machine.env.PATH}` };
    const journal = new Journal(await findRepository(repo.path, env), machine.homeRoot);
    return moveTrunk(journal, move, () => true);
  }

  /** Leaves the repository as a kill would that came just before git moved the ref. */
  async function killedBeforeTheRef() {
    const move = await prepared();
    const copy = join(machine.root, "as-killed");
    await withBeforeTheRef(move, `cp -pR . '${copy}'`);
    fs.rmSync(repo.path, { recursive: true });
    fs.renameSync(copy, repo.path);
    return move;
  }

  it("turns files, folders, links and modes into one another, and leaves git nothing to notice", async () => {
    const move = await prepared(() => {
      repo.write({ ...change, shape: null, gone: null });
      repo.write({ "shape/inner.txt": "inner\n", gone: "now a file\n" });
      fs.symlinkSync("a.txt", join(repo.path, "link"));
      fs.chmodSync(join(repo.path, "z.txt"), 0o755);
      if (process.platform === "linux")
        fs.writeFileSync(
          Buffer.concat([Buffer.from(`${repo.path}/caf`), Buffer.of(0xe9)]),
          "latin",
        );
    });
    assert.deepEqual(await move.inTheWay(), []);
    assert.equal(await move.run(), true);
    assert.equal(repo.git("diff-index", "HEAD"), "");
    assert.deepEqual([repo.git("rev-parse", "HEAD"), status(), leftInGit()], [move.to, "", []]);
    assert.match(repo.git("reflog", "-1", "HEAD"), /millwright/);
  });

  it("does not bring back a commit that the operator drops at the last moment", async () => {
    repo.commit("Regret", { "secret.txt": "oops\n" });
    const move = await prepared();
    repo.git("reset", "--soft", "HEAD~");
    await assert.rejects(move.run(), /but expected/);
    assert.deepEqual([repo.subjects(), status(), leftInGit()], [["Start"], "A  secret.txt", []]);
  });

  it("does nothing once the operator has touched one of the files", async () => {
    const move = await prepared();
    assert.equal(await move.run(() => false), false);
    assert.deepEqual([repo.subjects(), status(), leftInGit()], [["Start"], "", []]);
  });

  it("touches no file when a filter fails on the last of them", async () => {
    const move = await prepared({ ...change, ".gitattributes": "*.y filter=y\n", "zz.y": "y" });
    repo.git("config", "filter.y.smudge", "false");
    await assert.rejects(move.run(), /smudge filter y failed/);
    assert.deepEqual([repo.subjects(), status(), leftInGit()], [["Start"], "", []]);
  });

  it("takes back the first files when a later one cannot be put in its place", async () => {
    const move = await prepared();
    repo.write({ new: "mine\n", "z.txt": "staged\n" });
    repo.git("add", "z.txt");
    await assert.rejects(move.run(), /in the way/);
    assert.deepEqual([repo.subjects(), status(), leftInGit()], [["Start"], "M  z.txt\n?? new", []]);
  });

  it("sees an edit that git is told to pass over, and a link that leads nowhere", async () => {
    const move = await prepared();
    repo.git("update-index", "--skip-worktree", "a.txt", "gone/old.txt");
    repo.write({ "a.txt": "my settings\n" });
    fs.symlinkSync("nowhere", join(repo.path, "new"));
    assert.deepEqual(await move.inTheWay(), ["a.txt", "new"]);
  });

  it("keeps a sparse checkout sparse", async () => {
    const move = await prepared({ "a.txt": "landed\n", "gone/old.txt": "newer\n", "far/x": "x" });
    repo.git("sparse-checkout", "set", "near");
    await move.run();
    const names = fs.readdirSync(repo.path).toSorted();
    assert.deepEqual(
      [names, status(), repo.read("a.txt")],
      [[".git", "a.txt", "shape", "z.txt"], "", "landed\n"],
    );
  });

  it("finishes after a kill, past the locks that git left, and keeps what was edited since", async () => {
    const move = await killedBeforeTheRef();
    repo.write({ ".git/refs/heads/main.lock": `${move.to}\n`, ".git/HEAD.lock": "" });
    repo.write({ "a.txt": "landed\nand mine\n" });
    await settleMove(move.journal, true);
    assert.deepEqual(
      [repo.subjects(), status(), leftInGit()],
      [["Landed", "Start"], "M a.txt", []],
    );
    assert.equal(repo.read("a.txt"), "landed\nand mine\n");
  });

  it("undoes a killed move around all that the operator has done since", async () => {
    const move = await killedBeforeTheRef();
    repo.write({
      "a.txt": "mine\n",
      "y.txt": "staged\n",
      "z.txt": "kept\n",
    });
    repo.git("add", "y.txt");
    repo.git("commit", "--only", "z.txt", "--message", "Mine");
    await settleMove(move.journal, true);
    assert.deepEqual(
      [repo.subjects(), status(), leftInGit()],
      [["Mine", "Start"], "M a.txt\nA  y.txt", []],
    );
    assert.equal(repo.read("a.txt"), "mine\n");
  });

  it("undoes a killed move after the operator has pruned, and then lets its commit go", async () => {
    const move = await killedBeforeTheRef();
    const prune = () => {
      repo.git("reflog", "expire", "--expire=now", "--all");
      repo.git("prune", "--expire=now");
    };
    prune();
    await settleMove(move.journal);
    assert.deepEqual([repo.subjects(), status(), leftInGit()], [["Start"], "", []]);
    prune();
    assert.throws(() => repo.git("cat-file", "-e", move.to));
  });

  it("removes the locks of a git that was killed as it deleted the move's own ref", async () => {
    const move = await prepared();
    await move.journal.open(move.to);
    const ref = repo.git("for-each-ref", "--format=%(refname)", "refs/millwright");
    repo.git("pack-refs", "--all");
    const git = spawn("git", ["update-ref", "--stdin"], { cwd: repo.path, env: machine.env });
    git.stdin.write(`start\ndelete ${ref}\nprepare\n`);
    for await (const line of createInterface(git.stdout)) if (line === "prepare: ok") break;
    git.kill("SIGKILL");
    await once(git, "exit");
    assert.ok(leftInGit().includes("packed-refs.lock"));

    await settleMove(move.journal);
    assert.deepEqual(leftInGit(), []);
    repo.git("pack-refs", "--all");
    assert.equal(await move.run(), true);
  });

  it("holds its commit despite a lock left on its own ref, and leaves another git's lock alone", async () => {
    const move = await prepared();
    await move.journal.open(move.from);
    const ref = repo.git("for-each-ref", "--format=%(refname)", "refs/millwright");
    repo.write({ [`.git/${ref}.lock`]: `${move.from}\n`, ".git/packed-refs.lock": "" });
    await move.journal.open(move.to);
    assert.equal(repo.git("rev-parse", ref), move.to);
    assert.ok(leftInGit().includes("packed-refs.lock"));
  });

  it("moves the branch although a killed git has left the packed refs locked", async () => {
    const move = await prepared();
    repo.git("pack-refs", "--all");
    repo.write({ ".git/packed-refs.lock": "" });
    assert.equal(await move.run(), true);
    assert.equal(repo.git("rev-parse", "main"), move.to);
    assert.ok(leftInGit().includes("packed-refs.lock"));
  });

  it("gives the index the change if git was killed just after the ref, and minds another git's lock", async () => {
    const move = await killedBeforeTheRef();
    repo.git("update-ref", "refs/heads/main", move.to);
    repo.write({ "z.txt": "staged\n" });
    repo.git("add", "z.txt");
    repo.write({ ".git/index.lock": "DIRC" });
    await assert.rejects(settleMove(move.journal), /index\.lock exists/);
    repo.write({ ".git/index.lock": null });
    await settleMove(move.journal);
    assert.deepEqual(
      [repo.subjects(), status(), leftInGit()],
      [["Landed", "Start"], "M  z.txt", []],
    );
  });

  it("gives way to an operator who stages a file at the last moment", async () => {
    const move = await prepared();
    assert.equal(await withBeforeTheRef(move, "echo mine > y.txt; git add y.txt"), false);
    assert.deepEqual([repo.subjects(), status(), leftInGit()], [["Start"], "A  y.txt", []]);
  });

  it("moves the index too where git runs no hook", async () => {
    const move = await prepared();
    assert.equal(await withBeforeTheRef(move, `chmod -x '${move.journal.folder}'/hooks/*`), true);
    assert.deepEqual([repo.subjects(), status(), leftInGit()], [["Landed", "Start"], "", []]);
  });
});
