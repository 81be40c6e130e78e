import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Refusal } from "../../src/core/refusal";
import { mergeTrees } from "../../src/git/changes";
import { Exchange } from "../../src/git/exchange";
import { findRepository } from "../../src/git/repository";
import { snapshotTree } from "../../src/git/snapshot";
import { writeCommits } from "../../src/git/write-commits";
import { resetWorktree } from "../../src/git/reset";
import { createWorktree } from "../../src/git/worktree";
import { type Files, type Repo, TestMachine, writeFiles } from "../support/machine";

const ROT13 = "tr a-z n-za-m";

describe("promise 10: git runs no file that an agent could have written", () => {
  let machine: TestMachine;
  let repo: Repo;
  let trace: string;
  beforeEach(() => {
    machine = new TestMachine();
    trace = join(machine.root, "ran");
    repo = machine.repo("the project", { ".gitattributes": "*.dat filter=x merge=x\n" });
    script(repo.path, "tools/x.sh", `touch '${trace}'; cat`);
    repo.commit("Tools", { "tools/x.sh": repo.read("tools/x.sh"), "foo.py": "" });
  });
  afterEach(() => {
    const hasRun = existsSync(trace);
    machine.remove();
    assert.equal(hasRun, false, "a file of the project's was run");
  });

  function script(folder: string, path: string, text: string) {
    writeFiles(folder, { [path]: `#!/bin/sh\n${text}\n` });
    chmodSync(join(folder, path), 0o755);
    return join(folder, path);
  }
  const open = () => findRepository(repo.path, machine.env);
  const refusal = (because: RegExp) => (error) =>
    error instanceof Refusal && assert.match(error.because, because) === undefined;

  /** Checks trunk out, writes files as a builder would, and takes the snapshot. */
  async function build(files: Files = { "new.dat": "plain\n" }) {
    const [repository, commit] = [await open(), repo.git("rev-parse", "HEAD")];
    const place = await createWorktree(repository, join(machine.root, "worktree"), commit);
    await resetWorktree(repository, place, { commit, head: commit, kept: [] });
    writeFiles(place.path, files);
    return snapshotTree(repository, place, { base: commit, kept: [], copied: [] });
  }

  async function merge() {
    const base = repo.commit("Base", { "m.dat": "base\n" });
    const ours = repo.commit("Ours", { "m.dat": "ours\n" });
    repo.git("checkout", "--quiet", base);
    const theirs = repo.commit("Theirs", { "m.dat": "theirs\n" });
    return mergeTrees((await open()).git, ["trunk", ours], ["this task", theirs]);
  }

  it("refuses a filter that names a file of the project's, however it is written", async () => {
    const installed = script(machine.root, "bin/installed", "cat");
    symlinkSync(join(repo.path, "tools/x.sh"), join(machine.root, "bin/linked"));
    machine.env.PATH += `:${join(machine.root, "bin")}`;
    for (const command of [
      "./tools/x.sh",
      "tools/x.sh",
      "sh tools/x.sh || cat",
      `sh -c 'cat | tools/x.sh'`,
      `'${repo.path}/tools/x.sh'`,
      `sh "$HOME/../the project/tools/x.sh"`,
      '"$(git rev-parse --show-toplevel)"/tools/x.sh',
      `${installed} --plugin=tools/x.sh`,
      "linked",
      "npx foo",
      "python3 -m foo",
    ]) {
      repo.git("config", "filter.x.clean", command);
      await assert.rejects(build(), refusal(/filter\.x\.clean .* agents can change/), command);
    }
  });

  it("is not held up by such a filter while no file has it", async () => {
    repo.git("config", "filter.x.process", "./tools/x.sh");
    assert.equal(repo.git("show", `${await build({ "b.txt": "b" })}:b.txt`), "b");
    await assert.rejects(build(), refusal(/filter\.x\.process/));
  });

  it("runs an installed filter, both ways", async () => {
    const installed = script(
      machine.root,
      "bin/crypt",
      `git rev-parse HEAD >/dev/null && ${ROT13}`,
    );
    repo.git("config", "filter.x.clean", `${installed} %f`);
    repo.git("config", "filter.x.smudge", `cat | ${ROT13}`);
    repo.commit("Old", { "old.dat": "secret\n" });
    assert.equal(repo.git("show", `${await build()}:new.dat`), "cynva");
    assert.equal(readFileSync(join(machine.root, "worktree/old.dat"), "utf8"), "secret\n");
  });

  it("stops, and commits no plain text, when an installed filter looks for the project's files", async () => {
    const top = '"$(git rev-parse --show-toplevel)"';
    for (const text of ["exec ./tools/x.sh", `exec ${top}/tools/x.sh`]) {
      repo.git("config", "filter.x.clean", script(machine.root, "bin/wrapper", text));
      await assert.rejects(build(), refusal(/which failed\. It runs in an empty folder.*x\.sh/));
    }
  });

  it("refuses a command that would hide its program's failure, and pass the wrong content on", async () => {
    for (const command of ["crypt || cat", "crypt | cat", "sh -c 'crypt && true; cat'"]) {
      repo.git("config", "filter.x.clean", command);
      await assert.rejects(build(), refusal(/a failure of crypt would go unnoticed/), command);
    }
  });

  it("looks for no program in the project, git included", async () => {
    script(repo.path, "tools/git", `touch '${trace}'`);
    repo.git("config", "filter.x.clean", "x.sh");
    const env = { ...machine.env, PATH: `tools:${join(repo.path, "tools")}::${machine.env.PATH}` };
    const { git } = await findRepository(repo.path, env);
    repo.write({ "new.dat": "plain\n" });
    await assert.rejects(git.run(["add", "new.dat"]), refusal(/x\.sh.*not found/));
  });

  it("takes no command from a config file that a change has brought", async () => {
    repo.git("config", "include.path", "../shared.gitconfig");
    await build();
    repo.commit("Landed", {
      ".gitattributes": "*.dat filter=a=b\n",
      "shared.gitconfig": `[filter "a=b"]\nclean = "touch ${trace}; cat"\n`,
    });
    await assert.rejects(build(), refusal(/comes from .*shared\.gitconfig/));
  });

  it("refuses a merge driver of the project's, and does not call that a conflict", async () => {
    repo.git("config", "merge.x.driver", "./tools/x.sh %O %A %B");
    await assert.rejects(merge(), refusal(/merge\.x\.driver/));
  });

  it("merges with an installed driver, and reports the conflicts that it finds", async () => {
    repo.git("config", "merge.x.driver", "git merge-file --union %A %O %B");
    assert.equal(repo.git("show", `${(await merge()).tree}:m.dat`), "ours\ntheirs");
    repo.git("config", "merge.x.driver", "git merge-file %A %O %B");
    assert.deepEqual((await merge()).conflict.paths, ["m.dat"]);
  });

  it("refuses a signing program of the project's, and lets an installed one find none", async () => {
    repo.git("config", "commit.gpgSign", "true");
    repo.git("config", "gpg.program", join(repo.path, "tools/x.sh"));
    const entries = [{ tree: repo.git("rev-parse", "HEAD^{tree}"), message: "Signed" }];
    await assert.rejects(writeCommits(await open(), [], entries, 9000), refusal(/gpg\.program/));
    repo.git("config", "gpg.program", script(machine.root, "bin/sign", "exec tools/x.sh"));
    assert.equal((await writeCommits(await open(), [], entries, 9000)).kind, "refused");
  });

  it("signs in with the operator's credential helpers, but with none of the project's", async () => {
    const logins = [];
    const server = createServer(({ headers }, response) => {
      if (headers.authorization) logins.push(atob(headers.authorization.slice("Basic ".length)));
      response.writeHead(401, { "www-authenticate": "Basic" }).end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    try {
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/x.git`;
      const exchange = new Exchange((await open()).git, url);
      repo.git("config", "credential.helper", "!./tools/x.sh");
      await assert.rejects(exchange.refs(), refusal(/credential\.helper/));
      repo.git(
        "config",
        "--add",
        "credential.helper",
        "!f() { echo username=me; echo password=made-up; }; f",
      );
      await assert.rejects(exchange.refs());
      assert.deepEqual([...new Set(logins)], ["me:made-up"]);
    } finally {
      server.close();
    }
  });
});
