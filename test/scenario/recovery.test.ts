import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { Leadership } from "../../src/engine/tick/leadership";
import { storeFile } from "../../src/engine/state/context";
import { engineIsRunning } from "../../src/engine/state/engine-lock";
import { openSqlite } from "../../src/system/sqlite";
import { MOVING_TRUNK } from "../support/faulty-git";
import { isAlive } from "../support/processes";
import { done, held, inTurn, writes } from "../support/scripted-agents";
import { cliFile, writeFiles } from "../support/machine";
import { type Shop, shops } from "../support/shop";

async function startEngine(shop: Shop, ...flags: string[]) {
  const engine = shop.machine.startCli(shop.repo.path, ["run", ...flags]);
  await shop.until(() => engineIsRunning(shop.context.home));
  return engine;
}

async function kill(engine) {
  engine.child.kill("SIGKILL");
  await engine.ended;
}

/** Puts a program in front of the machine's own, for this shop's engines. */
function shadow(shop: Shop, name: string, script: string) {
  writeFiles(shop.machine.root, { [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(shop.machine.root, "bin", name), 0o755);
  shop.machine.env.PATH = `${join(shop.machine.root, "bin")}:${shop.machine.env.PATH}`;
}

/** The first git that is given `word` runs `script`, whose parent is the engine. */
function onceInGit(shop: Shop, word: string, script: string) {
  const mark = join(shop.machine.root, "interrupted");
  const first = `case " $* " in *" ${word} "*) mkdir '${mark}' 2>/dev/null && { ${script}; };; esac`;
  shadow(shop, "git", `GIT='${which.sync("git")}'\n${first}\nexec "$GIT" "$@"`);
}

describe("recovery", () => {
  const open = shops();

  it("has one agent, never interrupted, when the engine is killed three times in mid-task", async () => {
    const shop = await open();
    const build = held(writes({ "b.txt": "b" }));
    const id = shop.add("B", build);
    let engine = await startEngine(shop);
    const { pid } = await build.reached;
    for (let restarts = 0; restarts < 3; restarts++) {
      await kill(engine);
      engine = await startEngine(shop, "--until-idle");
    }
    assert.ok(isAlive(pid));
    build.release();

    assert.equal((await engine.ended).code, 0);
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
  });

  it("has exactly one engine among two windows and a CLI, and a follower takes over", async () => {
    const shop = await open();
    const build = held(writes({ "b.txt": "b" }));
    const id = shop.add("B", build);
    const cli = await startEngine(shop);
    await build.reached;
    const leads: boolean[] = [];
    const windows = [0, 1].map(
      (at) =>
        new Leadership(shop.context, {
          onTick: (state) => (leads[at] = state),
          onError: assert.ifError,
        }),
    );
    try {
      await shop.until(() => leads.length === 2);
      assert.deepEqual(leads, [false, false]);

      await kill(cli);
      build.release();
      await shop.until(() => shop.task(id).state === "done");
      assert.deepEqual([leads.filter(Boolean).length, shop.turns(id).length], [1, 1]);
    } finally {
      await Promise.all(windows.map((window) => window.stop()));
    }
  });

  it("follows the leader under --until-idle, and exits when that one's work is done", async () => {
    const shop = await open();
    const build = held(writes({ "b.txt": "b" }));
    shop.add("B", build);
    await shop.start();
    await build.reached;
    const follower = shop.machine.startCli(shop.repo.path, ["run", "--until-idle"]);
    await once(follower.child.stdout, "readable");
    build.release();
    const { code, stdout } = await follower.ended;
    assert.equal(code, 0);
    assert.match(stdout, /Another engine leads[^]*Landed on main/);
  });

  it("gives the lead to a newer Millwright", async () => {
    const shop = await open();
    await shop.start();
    const newer = {
      ...shop.context,
      installation: { ...shop.context.installation, version: "0.10.0" },
    };
    let leadership: Leadership;
    await new Promise((resolve, reject) => {
      leadership = new Leadership(newer, {
        onTick: (leads) => leads && resolve(leads),
        onError: reject,
      });
    });
    await leadership.stop();

    const id = shop.add("B");
    await shop.settle();
    assert.equal(shop.task(id).state, "done", "the older one leads again once the newer has gone");
  });

  it("refuses a store that a newer Millwright wrote", async () => {
    const shop = await open();
    const sqlite = openSqlite(storeFile(shop.context.home), 1000);
    sqlite.pragma("user_version = 999");
    sqlite.close();
    const { code, stderr } = await shop.cli("list");
    assert.equal(code, 1);
    assert.match(stderr, /newer Millwright wrote this store.*\nNext: Update Millwright/);
    assert.throws(() => shop.add("B"), /newer Millwright/);
  });

  for (const [victim, field] of [
    ["agent", "pid"],
    ["supervisor", "ppid"],
  ]) {
    it(`resumes with the edits, at no round's cost, when the ${victim} is killed`, async () => {
      const shop = await open();
      const bystander = spawn("sleep", ["60"]);
      const build = held(() => done(), writes({ "b.txt": "half\n" }));
      const id = shop.add(
        "B",
        inTurn(build, () => done()),
      );
      await shop.start();
      const turn = await build.reached;
      process.kill(turn[field], "SIGKILL");
      await shop.until(() => shop.task(id).state === "done");

      const survived = isAlive(bystander.pid);
      bystander.kill();
      assert.deepEqual([survived, isAlive(turn.pid)], [true, false]);
      assert.deepEqual(
        [shop.task(id).rounds, shop.task(id).costUsd, shop.repo.read("b.txt")],
        [1, null, "half\n"],
      );
      assert.match(shop.turns(id)[1].prompt, /cut short/);
    });
  }

  it("retries a silent agent within a bound, keeping its edits, at unknown cost", async () => {
    const shop = await open({ settings: { limits: { silence: "1s" } } });
    const id = shop.add(
      "B",
      held(() => done(), writes({ "b.txt": "half\n" })),
    );
    await shop.settle();
    const task = shop.task(id);
    assert.deepEqual([task.state, task.sessions.length, task.costUsd], ["failed", 3, null]);
    assert.equal(shop.repo.git("show", `${task.ref}:b.txt`), "half");
  });

  const deaths = {
    "after moving trunk and before recording it": '"$GIT" "$@"; kill -9 $PPID; exit',
    "with its intent on record and trunk not yet moved": "kill -9 $PPID; exit",
  };
  for (const [when, script] of Object.entries(deaths)) {
    it(`promise 6, nothing happens twice: the engine dies ${when}`, async () => {
      const shop = await open();
      onceInGit(shop, MOVING_TRUNK, script);
      const first = shop.add("First");
      const second = shop.add("Second", undefined, { after: [first] });
      assert.equal((await shop.cli("run", "--until-idle")).code, null);
      assert.throws(() => shop.do("cancel", { id: first }), /being put on trunk/);
      shop.repo.git("commit", "--amend", "--no-edit", "--date=2001-01-01T00:00:00");

      assert.equal((await shop.cli("run", "--until-idle")).code, 0);
      assert.deepEqual(shop.repo.subjects(), ["Second", "First", "Start"]);
      assert.deepEqual(
        [first, second].map((id) => shop.task(id).commit),
        shop.repo.git("rev-parse", "main~", "main").split("\n"),
      );
    });
  }

  it("drops no idea whose task is being put on trunk", async () => {
    const shop = await open();
    onceInGit(shop, MOVING_TRUNK, "kill -9 $PPID; exit");
    shop.do("addIdea", { text: "First" });
    const { taskId } = shop.do("queueIdea", { idea: 1 });
    assert.equal((await shop.cli("run", "--until-idle")).code, null);
    assert.throws(() => shop.do("dropIdea", { idea: 1 }), /being put on trunk/);

    assert.equal((await shop.cli("run", "--until-idle")).code, 0);
    assert.equal(shop.task(taskId).commit, shop.repo.git("rev-parse", "main"));
  });

  it("starts no agent in a half-made worktree, and commits no mass deletion", async () => {
    const shop = await open({
      files: { "a.txt": "a", "b.txt": "b", "c.txt": "c" },
      config: { checks: "none" },
    });
    onceInGit(
      shop,
      "read-tree",
      'echo a > a.txt; touch "$GIT_INDEX_FILE.lock"; kill -9 $PPID; exit 1',
    );
    shop.add("D");
    assert.equal((await shop.cli("run", "--until-idle")).code, null);
    assert.equal(shop.agents.turns.length, 0);
    await shop.cli("run", "--until-idle");
    assert.equal(shop.repo.git("show", "--format=", "--name-status", "main"), "A\ttask-1.txt");
  });

  it("starts no process while it is idle or while a worktree churns", async () => {
    const shop = await open();
    const log = join(shop.machine.root, "git.log");
    shadow(shop, "git", `echo "$*" >> '${log}'; exec '${which.sync("git")}' "$@"`);
    await shop.cli("list");
    const build = held(writes({ "b.txt": "b" }));
    shop.repo.write({ "task-2.txt": "in the way" });
    const [, waiting] = [shop.add("Churn", build), shop.add("Wait")];
    await shop.start();
    const { cwd } = await build.reached;
    await shop.until(() => shop.task(waiting).state === "waiting");
    await shop.stop();

    let beats = 0;
    let before = "";
    const watcher = new Leadership(shop.context, {
      onTick: () => beats++,
      onError: assert.ifError,
    });
    await shop.until(() => beats > 0 && shop.task(waiting).state === "waiting");
    before = readFileSync(log, "utf8");
    writeFiles(cwd, Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`churn/${n}`, ""])));
    beats = 0;
    await shop.until(() => beats >= 3);
    await watcher.stop();
    assert.equal(readFileSync(log, "utf8"), before);
  });

  it("holds off idle sleep while work remains, and no longer", async function () {
    if (process.platform === "win32") this.skip();
    const shop = await open({ settings: { keepAwake: true } });
    const awake = join(shop.machine.root, "awake");
    for (const name of ["systemd-inhibit", "caffeinate"])
      shadow(shop, name, `touch '${awake}'; cat; rm '${awake}'`);
    const build = held(writes({ "b.txt": "b" }));
    const id = shop.add("B", build);
    await shop.start();
    await shop.until(() => existsSync(awake));
    build.release();
    await shop.until(() => !existsSync(awake));
    assert.equal(shop.task(id).state, "done");
  });

  it("takes commands while four agents each stream 20 MB, and keeps their output out of the store", async () => {
    const shop = await open({ settings: { concurrency: 4 } });
    const streams = (bytes) => (turn) =>
      writes({ [`${turn.task}.txt`]: "x" }, { ...done(), streamBytes: bytes })(turn);
    const ids = [1, 2, 3].map((n) => shop.add(`Loud ${n}`, streams(20e6)));
    const endless = shop.add("Endless", streams(1e15));
    await shop.start();
    await shop.until(() => shop.turns(endless).length > 0);
    assert.equal((await shop.cli("cancel", String(endless))).code, 0);
    await shop.settle();
    assert.deepEqual(shop.states(...ids, endless), ["done", "done", "done", "cancelled"]);
    for (const suffix of ["", "-wal"])
      assert.ok(!readFileSync(storeFile(shop.context.home) + suffix).includes("chatter"));
  });

  it("finds a landing on a trunk that was renamed while no engine ran", async () => {
    const shop = await open();
    onceInGit(shop, MOVING_TRUNK, Object.values(deaths)[0]);
    const id = shop.add("B");
    await shop.cli("run", "--until-idle");
    shop.repo.git("branch", "--move", "trunk");
    await shop.settle();
    assert.equal(shop.task(id).commit, shop.repo.git("rev-parse", "trunk"));
  });

  it("exits 1 when it is stopped before it is idle, and works on when its reader leaves", async () => {
    const shop = await open();
    const build = held(writes({ "b.txt": "b" }));
    const id = shop.add("B", build);
    const stopped = await startEngine(shop, "--until-idle");
    await build.reached;
    stopped.child.kill("SIGINT");
    assert.equal((await stopped.ended).code, 1);

    const unread = spawn(process.execPath, [cliFile, "run", "--until-idle"], {
      cwd: shop.repo.path,
      env: shop.machine.env,
    });
    unread.stdout.destroy();
    build.release();
    assert.deepEqual([await once(unread, "exit"), shop.task(id).state], [[0, null], "done"]);
  });
});
