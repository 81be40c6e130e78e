import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { remove } from "../../src/system/remove";
import { sweep } from "../../src/engine/tick/retention";
import { needs } from "../support/needs";
import { done, escalate, held, inTurn, type Script, writes } from "../support/scripted-agents";
import { Repo, writeFiles } from "../support/machine";
import { BROKEN, shops } from "../support/shop";

const DAY_MS = 86_400_000;

describe("the worktree pool", () => {
  const open = shops();

  it("leaves only the bounded pool on disk after twenty tasks land, fail or are cancelled", async () => {
    const shop = await open({ settings: { concurrency: 3 } });
    const cancels = (turn) => (shop.do("cancel", { id: turn.task }), done());
    const fates = [
      undefined,
      () => ({ exitCode: 1 }),
      cancels,
      writes({ "x.txt": "x" }, escalate("Why?")),
    ];
    const ids = Array.from({ length: 20 }, (_, n) => shop.add(`Task ${n}`, fates[n % 4]));
    await shop.settle();
    await shop.until(() => shop.worktrees().every(({ lease }) => lease === null));

    assert.deepEqual(
      shop.states(...ids),
      ids.map((_, n) => ["done", "failed", "cancelled", "waiting"][n % 4]),
    );
    assert.equal(
      readdirSync(dirname(shop.turns(1)[0].cwd)).length,
      4,
      "three for agents and one for checks",
    );
    assert.equal(shop.repo.git("worktree", "list").split("\n").length, 5);
    for (const id of ids.filter((each) => /failed|waiting/.test(shop.task(each).state))) {
      assert.ok(
        shop.task(id).reason && shop.task(id).next,
        "promise 8, every refusal names the next step",
      );
    }
  });

  it("starts eight tasks at once while config.lock is held, with no stray branch", async () => {
    const shop = await open({ settings: { concurrency: 8 } });
    shop.repo.write({ ".git/config.lock": "" });
    const builders = Array.from({ length: 8 }, (_, n) => held(writes({ [`${n}.txt`]: "x" })));
    const ids = builders.map((build, n) => shop.add(`Task ${n}`, build));
    await shop.start();
    await Promise.all(builders.map(({ reached }) => reached));
    assert.equal(
      shop.repo.git("branch", "--format=%(refname)"),
      "refs/heads/main\nrefs/heads/millwright/work",
    );
    assert.ok(
      ids.every((id) => shop.task(id).history.every(({ text }) => !text.includes("Trying again"))),
    );
  });

  it("keeps the edits when a stale index.lock and a killed sandbox's placeholders are left behind", async () => {
    const shop = await open();
    shop.add("B", (turn) => {
      const gitDir = new Repo(turn.cwd, shop.machine.env).git("rev-parse", "--absolute-git-dir");
      writeFiles(gitDir, { "index.lock": "" });
      writeFiles(turn.cwd, { "b.txt": "b", ".bashrc": "", "empty.txt": "" });
      chmodSync(join(turn.cwd, ".bashrc"), 0o444);
      return done();
    });
    await shop.settle();
    assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), "b.txt\nempty.txt");
  });

  it("promise 1, agents propose and the engine applies: an agent's own commit, branch and stash count for nothing", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    shop.add(
      "Unruly",
      (turn) => {
        const own = new Repo(turn.cwd, shop.machine.env);
        own.write({ "a.txt": "stashed\n" });
        own.git("stash");
        own.git("switch", "--create", "mine");
        own.commit("My own commit", { "b.txt": "committed\n" });
        own.git("update-index", "--assume-unchanged", "a.txt");
        own.write({ "a.txt": "hidden from status\n", "app/c.txt": "nested\n" });
        own.git("init", "app");
        own.write({ ".git": "gitdir: /nowhere\n" });
        return done();
      },
      { allow: ["package:app"] },
    );
    shop.add("Next");
    await shop.settle();

    assert.deepEqual(shop.repo.subjects(), ["Next", "Unruly", "Start"]);
    assert.deepEqual(
      ["a.txt", "b.txt", "app/c.txt"].map((path) => shop.repo.read(path)),
      ["hidden from status\n", "committed\n", "nested\n"],
    );
    assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), "task-2.txt");
    assert.deepEqual(shop.repo.subjects("mine"), ["My own commit", "Start"]);
  });

  it("wipes ignored files between tasks, without following a link out of the worktree", async () => {
    const shop = await open({
      files: { ".gitignore": "junk*\n", "lib/a.txt": "a" },
      settings: { concurrency: 1 },
    });
    const outside = join(shop.machine.root, "outside");
    writeFiles(outside, { "a.txt": "precious" });
    shop.add("Messy", (turn) => {
      writeFiles(turn.cwd, { "junk.txt": "x", lib: null });
      for (const link of ["junk-link", "lib"]) symlinkSync(outside, join(turn.cwd, link));
      return escalate("Stopping.");
    });
    const next = shop.add("Next", (turn) => {
      assert.deepEqual(readdirSync(turn.cwd).sort(), [".git", ".gitignore", "lib"]);
      return writes({ "lib/a.txt": "changed" })(turn);
    });
    await shop.settle();
    assert.equal(shop.task(next).state, "done");
    assert.equal(readFileSync(join(outside, "a.txt"), "utf8"), "precious");
  });

  it("runs set-up only for a new worktree or changed lock files, and keeps what it installs", async () => {
    const files = { ".gitignore": "deps\n", "yarn.lock": "v1\n" };
    const shop = await open({ files, settings: { concurrency: 1 } });
    const log = join(shop.machine.root, "setup.log");
    const setup = `mkdir deps && cp yarn.lock deps/ && touch unignored && cat yarn.lock >> '${log}'`;
    shop.configure({ setup, checks: { test: "cmp yarn.lock deps/yarn.lock" } });
    const first = shop.add("One");
    const second = shop.add("Two", undefined, { after: [first] });
    await shop.settle();
    assert.equal(readFileSync(log, "utf8"), "v1\nv1\n", "once in each pool");

    const bump = shop.add("Bump", writes({ "yarn.lock": "v2\n" }));
    const last = shop.add("Three", undefined, { after: [bump] });
    await shop.settle();
    assert.deepEqual(shop.states(second, bump, last), ["done", "done", "done"]);
    assert.equal(readFileSync(log, "utf8"), "v1\nv1\nv2\nv2\n");
    assert.equal(shop.repo.git("ls-files", "unignored"), "");
  });

  it("copies the listed ignored files, and never commits them", async () => {
    const checks = { test: "grep -q TOKEN .env" };
    const shop = await open({
      files: { ".gitignore": ".env\n" },
      config: { copy: [".en*", "absent"], checks },
    });
    shop.repo.write({ ".env": "TOKEN=made-up\n" });
    const id = shop.add("Unignore", (turn) => {
      assert.equal(readFileSync(join(turn.cwd, ".env"), "utf8"), "TOKEN=made-up\n");
      return writes({ ".gitignore": "# nothing\n" })(turn);
    });
    await shop.settle();
    assert.equal(
      shop.repo.git("show", "--format=%s", "--name-only", "main"),
      "Unignore\n\n.gitignore",
    );
    const notes = shop.task(id).history.filter(({ text }) => text.endsWith('matches "absent".'));
    assert.equal(notes.length, 1);
  });

  it("makes a worktree again when someone has deleted it", async () => {
    const shop = await open();
    shop.add("One");
    await shop.settle();
    rmSync(shop.context.home.worktrees, { recursive: true });
    const id = shop.add("Two");
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("moves edits that git cannot snapshot out of the pool, and says where", async () => {
    const shop = await open();
    shop.repo.git("config", "filter.broken.clean", "false");
    shop.repo.git("config", "filter.broken.required", "true");
    const id = shop.add(
      "B",
      writes({ ".gitattributes": "*.dat filter=broken\n", "b.dat": "precious" }),
    );
    await shop.settle();
    const [, folder] = /Its files are in (.*?)\. Retry/.exec(shop.task(id).next);
    assert.equal(readFileSync(join(folder, "b.dat"), "utf8"), "precious");
  });

  it("pays no builder while a filter is the project's own script, and goes on once it is not", async () => {
    const shop = await open({ files: { ".gitattributes": "*.dat filter=x\n", "a.dat": "a" } });
    shop.repo.git("config", "filter.x.clean", "sh ./scripts/clean.sh");
    const id = shop.add("B", writes({ "b.dat": "quiet" }));
    await shop.settle();
    assert.match(shop.task(id).reason, /filter\.x\.clean .* agents can change \.\/scripts/);
    assert.deepEqual(shop.turns(id), []);

    shop.repo.git("config", "filter.x.clean", "tr q Q");
    await shop.until(() => shop.task(id).state === "done");
    assert.equal(shop.repo.git("show", "main:b.dat"), "Quiet");
  });

  it("gives builders and checks each submodule, at its pinned commit", async () => {
    const shop = await open({
      config: {
        checks: { test: "grep -q pinned vendor/lib/lib.txt && test -e vendor/lib/deep/deep.txt" },
      },
    });
    const local = ["-c", "protocol.file.allow=always"];
    const library = shop.machine.repo("library", { "lib.txt": "pinned\n" });
    library.git(
      ...local,
      "submodule",
      "add",
      shop.machine.repo("deep", { "deep.txt": "" }).path,
      "deep",
    );
    library.git("commit", "--message", "Add deep");
    shop.repo.git(...local, "submodule", "add", library.path, "vendor/lib");
    shop.repo.git(...local, "submodule", "update", "--init", "--recursive");
    shop.repo.git("commit", "--message", "Add library");
    shop.repo.write({ "vendor/lib/lib.txt": "the operator's edit\n" });
    const config = shop.repo.read(".git/config");

    shop.add("B", (turn) =>
      writes({ "b.txt": readFileSync(join(turn.cwd, "vendor/lib/lib.txt")) })(turn),
    );
    await shop.settle();
    assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), "b.txt");
    assert.deepEqual(
      [shop.repo.read("b.txt"), shop.repo.read("vendor/lib/lib.txt")],
      ["pinned\n", "the operator's edit\n"],
    );
    assert.equal(shop.repo.read(".git/config"), config);
  });

  for (const filler of ["the operator's clone", "set-up"]) {
    it(`puts back what a check did in a submodule that ${filler} fills`, async () => {
      const shop = await open({ files: { ".gitignore": "deps\n" } });
      const kit = shop.machine.repo("kit", { ".gitignore": "deps\n", rule: "! grep BROKEN *.txt" });
      const git = "git -c protocol.file.allow=always";
      shop.repo.git(...git.split(" ").slice(1), "submodule", "add", kit.path, "vendor/kit");
      shop.repo.git("commit", "--message", "Add the kit");
      if (filler === "set-up") shop.repo.git("submodule", "deinit", "vendor/kit");
      const spoil =
        "cd vendor/kit; for f in rule made.sh deps/runner deps/left; do echo true > $f; done";
      const install =
        "mkdir deps vendor/kit/deps; cd vendor/kit; cp rule deps/runner; cp rule made.sh";
      shop.configure({
        setup: `${git} submodule update --init && { ${install}; }`,
        checks: {
          test: "for f in rule made.sh deps/runner; do sh vendor/kit/$f || exit; done; test ! -e vendor/kit/deps/left",
          spoil: `test ! -e spoil.md || { ${spoil}; }`,
        },
      });
      const first = shop.add("Spoil", writes({ "spoil.md": "" }));
      await shop.settle();
      assert.deepEqual([shop.task(first).reason, shop.task(first).rounds], [null, 1]);

      const mends: Script = (turn) =>
        writes({ "a.txt": readFileSync(join(turn.cwd, "vendor/kit/rule"), "utf8").slice(0, 6) })(
          turn,
        );
      const build = inTurn(
        writes({ "a.txt": BROKEN }),
        writes({ "vendor/kit/rule": "true" }),
        mends,
      );
      const id = shop.add("Break", build);
      await shop.settle();
      assert.match(shop.turns(id)[1].prompt, /BROKEN/);
      assert.match(shop.task(id).reason, /vendor\/kit\/rule cannot land/);
      shop.do("amend", { id, allow: ["loss:vendor/kit"] });
      shop.do("retry", { id });
      await shop.settle();
      assert.equal(shop.repo.read("a.txt"), "! grep");
    });
  }

  it("hides one check's edits to a submodule from the next, and sets up again for a new pin", async () => {
    const shop = await open({ files: { ".gitignore": "built\n" } });
    const kit = shop.machine.repo("kit", { "k.md": "one\n" });
    shop.repo.git("-c", "protocol.file.allow=always", "submodule", "add", kit.path, "kit");
    shop.repo.git("commit", "--message", "Add the kit");
    const checks = { edit: "echo edited > kit/k.md", look: "cmp kit/k.md built" };
    shop.configure({ setup: "cp kit/k.md built", checks });
    const first = shop.add("One");
    await shop.settle();
    new Repo(join(shop.repo.path, "kit"), shop.machine.env).commit("Two", { "k.md": "two\n" });
    shop.repo.git("commit", "--message", "Move the pin", "kit");
    const second = shop.add("Two");
    await shop.settle();
    assert.deepEqual(shop.states(first, second), ["done", "done"]);
  });

  it("checks out LFS files whole and lands new ones as pointers", async function () {
    needs(this, "git-lfs");
    const shop = await open({ config: { checks: { test: "! grep -l git-lfs *.bin" } } });
    shop.repo.git("lfs", "install", "--local");
    shop.repo.commit("Track", {
      ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n",
      "old.bin": "old bytes",
    });
    shop.add("B", (turn) =>
      writes({ "new.bin": `new and ${readFileSync(join(turn.cwd, "old.bin"), "utf8")}` })(turn),
    );
    await shop.settle();
    assert.match(shop.repo.git("show", "main:new.bin"), /^version .*git-lfs/);
    assert.equal(shop.repo.read("new.bin"), "new and old bytes");
  });

  it("sweeps the logs and refs of finished tasks, and spares a change that waits to merge", async () => {
    const shop = await open({
      config: { land: { approval: "ask" } },
      settings: { retention: "7d" },
    });
    const [waiting, cancelled] = [
      shop.add("Waiting"),
      shop.add("Cancelled", inTurn(writes({ "old.txt": "x" }), writes({ "new.txt": "x" }))),
    ];
    await shop.settle();
    shop.do("cancel", { id: cancelled });
    const hasLogs = (id) =>
      shop.context.store.sessions
        .ofTask(id)
        .some((session) => existsSync(join(shop.context.home.sessions, session.uid)));
    shop.settings({ retention: "7d", concurrency: 1 });
    shop.clockOffsetMs = 8 * DAY_MS;
    await shop.until(() => !hasLogs(cancelled) && shop.worktrees().length === 2);
    await shop.stop();
    shop.repo.git("gc", "--prune=now", "--quiet");
    assert.ok(hasLogs(waiting));
    assert.equal(
      shop.repo.git("for-each-ref", "--format=%(refname)", "refs/millwright"),
      `refs/millwright/ids/${shop.context.store.tasks.get(waiting).uid}\nrefs/millwright/tasks/1`,
    );

    shop.configure();
    shop.do("vote", {
      ballot: shop.context.store.ballots.open(shop.projectId)[0].id,
      option: "approve",
    });
    shop.do("retry", { id: cancelled });
    await shop.settle();
    assert.equal(shop.repo.git("ls-files"), "a.txt\nnew.txt\ntask-1.txt");
  });

  it("sweeps all that is due at once, however much that is", async () => {
    const shop = await open();
    const id = shop.add("One");
    await shop.settle();
    await shop.stop();
    const { store } = shop.context;
    const { id: _, uid: __, key, ...session } = store.sessions.ofTask(id)[0];
    store.transaction(() => {
      for (let copy = 0; copy < 2500; copy++) store.sessions.add({ ...session, key: key + copy });
    });
    shop.clockOffsetMs = 31 * DAY_MS;
    await sweep(shop.context);
    assert.deepEqual(store.sessions.unsweptUids(), []);
  });

  it("copies nothing over a tracked file, and keeps a builder's new files beside a copy", async () => {
    const files = { ".gitignore": "config/local\n", "config/app.txt": "fine\n", ".env": "KEY=\n" };
    const shop = await open({ files, config: { copy: ["config", ".env"] } });
    shop.repo.write({ "config/local": "mine", ".env": "KEY=made-up\n" });
    const id = shop.add(
      "Configure",
      inTurn(writes({ "config/app.txt": BROKEN }), (turn) => {
        assert.equal(readFileSync(join(turn.cwd, "config/local"), "utf8"), "mine");
        return writes({ "config/app.txt": "better\n", "config/new.txt": "" })(turn);
      }),
    );
    await shop.settle();
    assert.equal(shop.task(id).rounds, 2);
    assert.equal(
      shop.repo.git("show", "--format=", "--name-only", "main"),
      "config/app.txt\nconfig/new.txt",
    );
  });

  it("keeps a builder's files in a folder that set-up made, and drops a copy that is no longer listed", async () => {
    const setup = "mkdir -p api && touch api/loose.txt api/made.gen";
    const shop = await open({
      files: { ".gitignore": "*.gen\n.env\n" },
      config: { setup, copy: [".env"] },
    });
    shop.repo.write({ ".env": "KEY=made-up" });
    shop.add("By hand", writes({ "api/hand.txt": "" }), { allow: ["package:api"] });
    await shop.settle();
    assert.equal(shop.repo.git("ls-files", "api"), "api/hand.txt");

    shop.configure({ setup });
    shop.add("Look", (turn) =>
      writes({ "seen.txt": `${existsSync(join(turn.cwd, ".env"))}` })(turn),
    );
    await shop.settle();
    assert.equal(shop.repo.read("seen.txt"), "false");
  });

  it("sets up from the change's own files when it edits a listed input or mends a broken set-up", async () => {
    const files = { ".gitignore": "out\n", "run.sh": "sh tools/gen.sh", "tools/gen.sh": "exit 1" };
    const config = { setup: "sh run.sh", checks: { test: "grep good out" } };
    const shop = await open({ files, config });
    const mend = shop.add("Mend", writes({ "tools/gen.sh": "echo good > out" }), {
      fixesTrunk: true,
    });
    await shop.settle();
    assert.deepEqual([shop.task(mend).state, shop.task(mend).rounds], ["done", 1]);

    shop.configure({ ...config, setupInputs: ["tools"] });
    const spoil = shop.add("Spoil", writes({ "tools/gen.sh": "echo bad > out" }));
    await shop.settle();
    assert.match(shop.task(spoil).reason, /"test" exited with code 1/);
  });

  it("rebuilds a worktree whose index is damaged", async () => {
    const shop = await open();
    shop.add("One");
    await shop.settle();
    for (const { gitDir } of shop.worktrees()) writeFiles(gitDir, { "millwright-index": "torn" });
    const id = shop.add("Two");
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
  });

  it("names a submodule whose clone lacks the pinned commit", async () => {
    const shop = await open();
    const library = shop.machine.repo("library", { "lib.txt": "one" });
    shop.repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib");
    shop.repo.git(
      "update-index",
      "--cacheinfo",
      `160000,${library.commit("Two", { "lib.txt": "two" })},lib`,
    );
    shop.repo.git("commit", "--message", "Pin");
    const id = shop.add("B");
    await shop.settle();
    assert.match(
      `${shop.task(id).reason} ${shop.task(id).next}`,
      /submodule lib lacks.*git submodule update/,
    );
  });

  it("leaves the operator's checkout off the PATH, and lets no glance change that PATH", async () => {
    const shop = await open({
      config: { checks: { test: "! command -v their-tool && command -v my-tool" } },
    });
    const tools = [
      join(shop.repo.path, ".venv/bin/their-tool"),
      join(shop.machine.root, "bin/my-tool"),
    ];
    for (const tool of tools) {
      writeFiles("/", { [tool]: "" });
      chmodSync(tool, 0o755);
    }
    const bare = shop.machine.env.PATH;
    shop.machine.env.PATH = [...tools.map((tool) => dirname(tool)), bare].join(":");
    await shop.cli("add", "B");
    shop.machine.env.PATH = bare;
    await shop.cli("list");
    await shop.settle();
    assert.equal(shop.task(1).state, "done");
  });

  it("leaves out a file whose line endings git would now normalise, unless the builder edits it", async () => {
    const shop = await open({ files: { "old.txt": "one\r\n", "edited.txt": "one\r\n" } });
    shop.repo.commit("Call them text", { ".gitattributes": "*.txt text\n" });
    shop.repo.git("switch", "--detach");
    shop.add("B", writes({ "old.txt": "one\r\n", "edited.txt": "two\r\n" }));
    await shop.settle();
    assert.equal(shop.repo.git("show", "--format=%s", "--name-only", "main"), "B\n\nedited.txt");
  });

  it("hands on nothing that a builder hid in a submodule's folder or installed for its own change", async () => {
    const files = { ".gitignore": "deps\n", ".gitmodules": "", "package.json": "{}" };
    const shop = await open({
      files,
      config: { setup: "mkdir deps" },
      settings: { concurrency: 1 },
    });
    shop.repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor`);
    shop.repo.git("commit", "--message", "Pin");
    const look = (turn) =>
      writes({
        [`seen-${turn.task}.txt`]: ["vendor", "deps"]
          .flatMap((name) => readdirSync(join(turn.cwd, name)))
          .join(),
      })(turn);
    shop.add("Hide", writes({ "vendor/build.sh": "" }, escalate("Stopping.")));
    shop.add("Look", look);
    shop.add("Install", writes({ "package.json": "{ }", "deps/extra": "" }, escalate("Stopping.")));
    shop.add("Look again", look);
    await shop.settle();
    assert.deepEqual(
      [2, 4].map((id) => shop.repo.read(`seen-${id}.txt`)),
      ["", ""],
    );
  });

  it("asks no LFS server that a change names", async function () {
    needs(this, "git-lfs");
    const shop = await open();
    let requests = 0;
    const server = createServer((_request, response) =>
      response.writeHead(404).end(`${++requests}`),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    shop.repo.git("lfs", "install", "--local");
    const id = shop.add(
      "Point",
      writes({
        ".lfsconfig": `[lfs]\nurl = http://127.0.0.1:${server.address().port}/\n`,
        ".gitattributes": "*.bin filter=lfs\n",
        "x.bin": `version https://git-lfs.github.com/spec/v1\noid sha256:${"7".repeat(64)}\nsize 5\n`,
      }),
      { allow: ["auto-run:*"] },
    );
    await shop.settle();
    server.close();
    assert.deepEqual([shop.task(id).state, requests], ["failed", 0]);
  });

  it("cleans away a read-only folder that a check leaves, without a failure", async () => {
    const test =
      "test ! -e out && mkdir -p out/cache && touch out/cache/entry && chmod 555 out/cache";
    const shop = await open({ files: { ".gitignore": "out\n" }, config: { checks: { test } } });
    const id = shop.add("B");
    await shop.settle();
    await remove(shop.context.home.worktrees);
    assert.equal(shop.task(id).state, "done");
    assert.ok(shop.task(id).history.every(({ text }) => !text.includes("Trying again")));
  });
});
