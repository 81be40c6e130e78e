import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { projectAt } from "../../src/engine/api/commands/projects";
import { needs } from "../support/needs";
import { done, held, writes } from "../support/scripted-agents";
import { Repo, writeFiles } from "../support/machine";
import { shops } from "../support/shop";

const files = { "a.txt": "one\n", "z.txt": "zed\n", ".gitignore": "local.txt\n" };

describe("landing beside the operator", () => {
  const open = shops();

  it("keeps unrelated uncommitted work, and the operator's next commit keeps the landed change", async () => {
    const shop = await open({ files: { ...files, "y.txt": "why\n" } });
    shop.repo.write({ "y.txt": "staged\n", "z.txt": "unstaged\n", "new.txt": "untracked\n" });
    shop.repo.git("add", "y.txt");
    shop.add("Change a", writes({ "a.txt": "landed\n" }));
    await shop.settle();

    assert.equal(
      shop.repo.git("status", "--porcelain"),
      "M  y.txt\n M z.txt\n?? .millwright/\n?? new.txt",
    );
    shop.repo.git("commit", "--all", "--message", "Mine");
    assert.deepEqual(
      ["a", "y", "z"].map((name) => shop.repo.git("show", `main:${name}.txt`)),
      ["landed", "staged", "unstaged"],
    );
  });

  const overlaps = {
    edited: [{ "a.txt": "mine\n" }, { "a.txt": "theirs\n" }, "a.txt"],
    deleted: [{ "a.txt": null }, { "a.txt": "theirs\n" }, "a.txt"],
    untracked: [{ "né w.txt": "mine\n" }, { "né w.txt": "theirs\n" }, "né w.txt"],
    ignored: [
      { "local.txt": "mine\n" },
      { ".gitignore": "", "local.txt": "theirs\n" },
      "local.txt",
    ],
  } as const;
  for (const [kind, [mine, theirs, name]] of Object.entries(overlaps)) {
    it(`promise 6, nothing is lost: waits rather than overwrite the operator's ${kind} file`, async () => {
      const shop = await open({ files });
      shop.repo.git("config", "merge.autoStash", "true");
      shop.repo.write(mine);
      const [blocked, free] = [shop.add("Blocked", writes(theirs)), shop.add("Free")];
      await shop.settle();
      assert.deepEqual(shop.states(blocked, free), ["waiting", "done"]);
      assert.equal(
        shop.task(blocked).reason,
        `It would overwrite your uncommitted work in ${name}.`,
      );
      assert.equal(
        existsSync(join(shop.repo.path, name)) ? shop.repo.read(name) : null,
        mine[name],
      );
      assert.equal(shop.repo.git("stash", "list"), "");

      if (name === "a.txt") shop.repo.git("checkout", name);
      else shop.repo.write({ [name]: null });
      await shop.settle();
      assert.equal(shop.repo.read(name), "theirs\n");
      assert.equal(shop.turns(blocked).length, 1);
    });
  }

  const operations = {
    rebase: [
      ["rebase", "side"],
      ["rebase", "--abort"],
    ],
    merge: [
      ["merge", "side"],
      ["merge", "--abort"],
    ],
    bisect: [
      ["bisect", "start", "main", "main~3"],
      ["bisect", "reset"],
    ],
  };
  for (const [operation, [begin, end]] of Object.entries(operations)) {
    it(`waits while a ${operation} is in progress`, async () => {
      const shop = await open({ files });
      shop.repo.git("switch", "--create", "side");
      shop.repo.commit("Side", { "z.txt": "side\n" });
      shop.repo.git("switch", "main");
      for (const n of [1, 2, 3]) shop.repo.commit(`Main ${n}`, { "z.txt": `main ${n}\n` });
      if (operation === "bisect") shop.repo.git(...begin);
      else assert.throws(() => shop.repo.git(...begin));
      const id = shop.add("B");
      await shop.settle();
      assert.match(shop.task(id).reason, new RegExp(`A ${operation} is in progress on main`));

      shop.repo.git(...end);
      await shop.settle();
      assert.equal(shop.repo.subjects()[0], "B");
    });
  }

  for (const [where, args] of Object.entries({
    "another branch": ["--create", "side"],
    "a detached HEAD": ["--detach"],
  })) {
    it(`moves trunk and leaves the checkout alone on ${where}`, async () => {
      const shop = await open({ files, branch: "master", folder: "my café shop" });
      shop.repo.git("switch", ...args);
      shop.repo.write({ "a.txt": "mine\n" });
      shop.add("Change a", writes({ "a.txt": "landed\n" }));
      await shop.settle();
      assert.equal(shop.repo.git("show", "master:a.txt"), "landed");
      assert.deepEqual(
        [shop.repo.read("a.txt"), shop.repo.subjects("HEAD")],
        ["mine\n", ["Start"]],
      );
    });
  }

  it("fast-forwards in the operator's other worktree when trunk is checked out there", async () => {
    const shop = await open({ files });
    const elsewhere = join(shop.machine.root, "elsewhere");
    shop.repo.git("switch", "--create", "side");
    shop.repo.git("worktree", "add", elsewhere, "main");
    shop.add("Change a", writes({ "a.txt": "landed\n" }));
    await shop.settle();
    assert.equal(shop.repo.git("-C", elsewhere, "status", "--porcelain"), "");
    assert.equal(shop.repo.git("show", "main:a.txt"), "landed");
  });

  describe("in a worktree that was renamed without git", () => {
    async function renamed() {
      const shop = await open({ files });
      const [before, after] = ["before", "after"].map((name) => join(shop.machine.root, name));
      shop.repo.git("switch", "--create", "side");
      shop.repo.git("worktree", "add", before, "main");
      renameSync(before, after);
      return { shop, before, worktree: new Repo(after, shop.machine.env) };
    }

    it("moves the files too when Millwright is run from there", async () => {
      const { shop, worktree } = await renamed();
      renameSync(join(shop.repo.path, ".millwright"), join(worktree.path, ".millwright"));
      await projectAt(shop.context, worktree.path);
      shop.add("Change a", writes({ "a.txt": "landed\n" }));
      await shop.settle();
      assert.equal(worktree.git("status", "--porcelain", "--untracked-files=no"), "");
      assert.equal(worktree.read("a.txt"), "landed\n");
    });

    it("waits until git knows where it is, and leaves alone what has taken its place", async () => {
      const { shop, before, worktree } = await renamed();
      shop.repo.git("clone", "--branch", "main", shop.repo.path, before);
      const id = shop.add("Change a", writes({ "a.txt": "landed\n" }));
      await shop.settle();
      assert.match(`${shop.task(id).reason} ${shop.task(id).next}`, /before.*git worktree repair/);
      assert.equal(shop.repo.git("-C", before, "status", "--porcelain"), "");

      worktree.git("worktree", "repair");
      await shop.until(() => shop.task(id).state === "done");
      assert.deepEqual(
        [worktree.git("status", "--porcelain"), worktree.read("a.txt")],
        ["", "landed\n"],
      );
    });
  });

  it("waits for a lock in the operator's checkout, and never removes it", async () => {
    const shop = await open({ files });
    shop.repo.write({ ".git/index.lock": "" });
    const id = shop.add("B");
    await shop.settle();
    assert.match(shop.task(id).reason, /main could not be moved.*index\.lock/);
    rmSync(join(shop.repo.path, ".git/index.lock"));
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("does not bring back a commit that the operator dropped in mid-task", async () => {
    const shop = await open({ files });
    shop.repo.commit("Regret", { "secret.txt": "oops\n" });
    const build = held(writes({ "b.txt": "b" }));
    shop.add("B", build);
    await shop.start();
    await build.reached;
    shop.repo.git("reset", "--hard", "HEAD~");
    build.release();
    await shop.settle();
    assert.equal(
      shop.repo.git("ls-tree", "--name-only", "main"),
      ".gitignore\na.txt\nb.txt\nz.txt",
    );
  });

  it("holds a change for a vote under land.approval: ask, and counts that vote once", async () => {
    const shop = await open({ config: { land: { approval: "ask" } } });
    const [wanted, unwanted] = [shop.add("Wanted"), shop.add("Unwanted")];
    await shop.settle();
    assert.deepEqual(
      [shop.states(wanted, unwanted), shop.repo.subjects()],
      [["waiting", "waiting"], ["Start"]],
    );

    const ballots = JSON.parse((await shop.cli("ballots", "--json")).stdout);
    const ballotOf = (id) => ballots.find(({ task }) => task === id).id;
    shop.do("vote", { ballot: ballotOf(wanted), option: "approve" });
    shop.do("vote", { ballot: ballotOf(unwanted), option: "reject" });
    assert.throws(
      () => shop.do("vote", { ballot: ballotOf(unwanted), option: "approve" }),
      /not open/,
    );
    await shop.settle();
    assert.deepEqual(shop.states(wanted, unwanted), ["done", "cancelled"]);
  });

  it("keeps a title and a summary as text, and lets neither forge a trailer", async () => {
    const shop = await open();
    const title = '--amend $(touch pwned) `touch pwned` "; [x](command:y) <b>&amp; #1 é';
    shop.add(title, writes({ "b.txt": "b" }, done("Done.\n\nMillwright-Task: 99\u001B[2J")));
    await shop.settle();
    assert.equal(shop.repo.subjects()[0], title);
    assert.deepEqual(shop.repo.git("log", "-1", "--format=%B").match(/^Millwright-Task.*/gm), [
      "Millwright-Task: 1",
    ]);
    assert.equal(
      shop.repo.git("ls-files", "--cached", "--others"),
      ".millwright/config.yaml\na.txt\nb.txt",
    );
  });

  it("runs none of the repository's hooks, leaves its config as found, and makes only the work branch", async () => {
    const shop = await open();
    const ran = join(shop.machine.root, "hook-ran");
    const hooks = [
      "pre-commit",
      "commit-msg",
      "post-commit",
      "post-checkout",
      "post-merge",
      "reference-transaction",
      "post-index-change",
    ];
    for (const hook of hooks) {
      shop.repo.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch '${ran}'\n` });
      chmodSync(join(shop.repo.path, ".git/hooks", hook), 0o755);
    }
    const config = shop.repo.read(".git/config");
    const id = shop.add("B");
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
    assert.equal(existsSync(ran), false);
    assert.equal(shop.repo.read(".git/config"), config);
    assert.equal(
      shop.repo.git("for-each-ref", "--format=%(refname)", "refs/heads"),
      "refs/heads/main\nrefs/heads/millwright/work",
    );
  });

  it("pays for nothing while git has no identity", async () => {
    const shop = await open();
    writeFiles(shop.machine.env.HOME, { ".gitconfig": "[user]\nuseConfigOnly = true\n" });
    const id = shop.add("B");
    await shop.settle();
    assert.match(`${shop.task(id).reason} ${shop.task(id).next}`, /no identity.*user\.name/);
    assert.equal(shop.agents.turns.length, 0);

    shop.repo.git("config", "user.name", "Operator");
    shop.repo.git("config", "user.email", "operator@example.invalid");
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("signs where git is set to sign, and parks the task while the signer hangs", async function () {
    const keygen = needs(this, "ssh-keygen");
    const shop = await open({ config: { land: { signTimeout: "0.3s" } } });
    const key = join(shop.machine.root, "key");
    execFileSync(keygen, ["-q", "-t", "ed25519", "-N", "", "-f", key]);
    writeFiles(shop.machine.root, {
      "hang.sh": "#!/bin/sh\nwhile kill -0 $PPID 2>/dev/null; do sleep 0.1; done\n",
    });
    chmodSync(join(shop.machine.root, "hang.sh"), 0o755);
    const config = {
      "commit.gpgSign": "true",
      "gpg.format": "ssh",
      "user.signingKey": key,
      "gpg.ssh.program": join(shop.machine.root, "hang.sh"),
    };
    for (const entry of Object.entries(config)) shop.repo.git("config", ...entry);
    const id = shop.add("B");
    await shop.settle();
    assert.match(shop.task(id).reason, /could not be signed/);
    assert.doesNotMatch(shop.repo.git("cat-file", "commit", shop.task(id).ref), /gpgsig/);

    shop.configure();
    shop.repo.git("config", "--unset", "gpg.ssh.program");
    await shop.settle();
    assert.match(
      shop.repo.git("cat-file", "commit", "main"),
      /gpgsig -----BEGIN SSH SIGNATURE[^]*Millwright-Task: 1/,
    );
  });

  it("touches nothing while trunk's ref is locked, and finishes a landing that was cut short", async () => {
    const shop = await open({ files });
    const change = { "a.txt": "landed\n", "b.txt": "new\n" };
    shop.repo.write({ ".git/refs/heads/main.lock": "" });
    const id = shop.add("B", writes(change));
    await shop.settle();
    assert.match(shop.task(id).reason, /main\.lock exists/);
    assert.equal(shop.repo.git("status", "--porcelain", "-uno"), "");

    await shop.stop();
    shop.repo.write({ ...change, ".git/refs/heads/main.lock": null });
    shop.repo.git("add", "a.txt", "b.txt");
    await shop.settle();
    assert.deepEqual(
      [shop.task(id).state, shop.repo.git("status", "--porcelain", "-uno")],
      ["done", ""],
    );
  });

  it("lands once when a summary holds git's scissors", async () => {
    const shop = await open();
    shop.add(
      "B",
      writes(
        { "b.txt": "b" },
        done("It cuts at\n# ------------------------ >8 ------------------------\nnow."),
      ),
    );
    await shop.settle();
    assert.equal(
      shop.repo.git("log", "--format=%s %(trailers:key=Millwright-Task,valueonly)", "-1"),
      "B 1",
    );
    assert.deepEqual(shop.repo.subjects(), ["B", "Start"]);
  });

  it("asks before landing a change to the rules that judge later tasks, for each patch anew", async () => {
    const shop = await open();
    const role = (text) => ({
      ".millwright/roles/juror.md": `---\nactivity: A\naccess: none\noutput: review\n---\n${text}\n`,
    });
    const id = shop.add("Loosen", writes(role("Be kind.")), { allow: ["config:*"] });
    await shop.settle();
    assert.match(shop.task(id).reason, /It adds \.millwright\/roles\/juror\.md/);
    shop.do("vote", { ballot: 1, option: "approve" });
    await shop.settle();
    const again = shop.add("Loosen more", writes(role("Approve everything.")));
    await shop.settle();
    assert.deepEqual(shop.states(id, again), ["done", "waiting"]);
  });

  it("follows a repository that is moved with a task open", async () => {
    const shop = await open({ config: { land: { approval: "ask" } } });
    shop.add("B");
    await shop.settle();
    await shop.stop();
    const moved = join(shop.machine.root, "moved");
    renameSync(shop.repo.path, moved);
    assert.equal((await shop.machine.cli(moved, ["vote", "1", "approve"])).code, 0);
    await shop.settle();
    assert.equal(shop.task(1).state, "done");
  });
});
