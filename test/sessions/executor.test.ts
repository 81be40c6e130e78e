import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { LocalExecutor } from "../../src/sessions/executors/local/local-executor";
import { ensureRuntime, pruneRuntimes } from "../../src/sessions/runtime";
import { installationAt } from "../../src/system/installation";
import { processesOf, supervisorOf } from "./probes";
import {
  checkout,
  eachInSessionFolder,
  outcome,
  shell,
  type SessionFolder,
} from "./session-folder";

const UNTIL_RELEASED = "echo waiting; until [ -e release ]; do sleep 0.02; done";

describe("the local executor", () => {
  let shop: SessionFolder;
  eachInSessionFolder((fresh) => (shop = fresh));

  function installedCopy(): string {
    const root = join(shop.root, "extension");
    cpSync(join(checkout, "dist"), join(root, "dist"), { recursive: true });
    symlinkSync(join(checkout, "node_modules"), join(root, "node_modules"));
    return root;
  }

  it("runs one agent, however often the engine restarts and starts it again", async () => {
    const id = shop.nextId();
    const spec = shop.spec(shell(`echo ran >> runs; ${UNTIL_RELEASED}`));
    const engines = [shop.executor, shop.anotherExecutor(), shop.anotherExecutor()];
    for (const engine of engines) await engine.start(id, spec, {});
    await shop.printed(id, /waiting/);

    const successor = shop.anotherExecutor();
    assert.equal(await successor.poll(id), undefined);
    shop.write("release", "");
    assert.equal(outcome(await shop.ending(id, successor), "exited").code, 0);

    await successor.start(id, spec, {});
    assert.equal(outcome(await shop.ending(id, successor), "exited").code, 0);
    assert.equal(shop.read("runs"), "ran\n");
  });

  it("counts its own supervisor as alive before that holds the lock", async () => {
    const id = await shop.start(shell("true"));
    assert.equal(await shop.executor.poll(id), undefined);
    assert.equal(outcome(await shop.ending(id), "exited").code, 0);
  });

  it("calls a session that never started lost, free, and unable to start", async () => {
    const id = shop.nextId();
    const lost = { outcome: { kind: "lost", started: false }, model: null, costUsd: 0, heard: [] };
    assert.deepEqual(await shop.executor.poll(id), lost);

    await shop.executor.start(id, shop.spec(shell("touch ran")), {});
    assert.deepEqual(await shop.ending(id), lost);
    assert.ok(!existsSync(join(shop.cwd, "ran")));
  });

  it("either runs a session or loses it when another engine polls during its start", async () => {
    const id = await shop.start(shell("touch ran"));
    const seenByOther = await shop.ending(id, shop.anotherExecutor());
    await shop.supervisorsGone();
    assert.deepEqual(await shop.ending(id), seenByOther);
    assert.equal(existsSync(join(shop.cwd, "ran")), seenByOther.outcome.kind === "exited");
  });

  it("ends the orphans of a killed supervisor, and nobody else's program", async () => {
    const stranger = spawn("sleep", ["600"], { env: { ...shop.env, MILLWRIGHT_SESSION: "other" } });
    shop.onClose(() => stranger.kill());
    const token = randomUUID();
    const id = await shop.start(shell('sleep 600 & echo "temp $TMPDIR"; wait'), { token });
    const [, temp = ""] = await shop.printed(id, /temp (.*)/);

    process.kill(await supervisorOf(shop), "SIGKILL");
    const ending = await shop.ending(id, shop.anotherExecutor());

    assert.deepEqual([ending.outcome, ending.costUsd], [{ kind: "lost", started: true }, null]);
    assert.deepEqual(await processesOf(token), []);
    assert.ok(!existsSync(temp));
    assert.deepEqual(await processesOf("other"), [{ pid: stranger.pid, name: "sleep" }]);
  });

  it("does not blame the work when the machine shuts its supervisor down", async () => {
    const id = await shop.start(shell(UNTIL_RELEASED));
    await shop.printed(id, /waiting/);
    process.kill(await supervisorOf(shop), "SIGTERM");
    assert.deepEqual((await shop.ending(id)).outcome, { kind: "lost", started: true });
  });

  it("honours a stop that comes before the start, and ignores one after the end", async () => {
    const id = shop.nextId();
    shop.anotherExecutor().stop(id);
    await shop.executor.start(id, shop.spec(shell("touch ran")), {});
    const ending = await shop.ending(id);
    assert.deepEqual([ending.outcome.kind, ending.costUsd], ["stopped", 0]);
    assert.ok(!existsSync(join(shop.cwd, "ran")));

    shop.executor.stop(id);
    shop.executor.say(id, { id: 1, text: "Too late." });
    assert.deepEqual(await shop.executor.poll(id), ending);
  });

  it("discards all that a session left", async () => {
    const id = await shop.start(shell("true"));
    await shop.ending(id);
    await shop.executor.discard(id);
    assert.deepEqual(readdirSync(shop.home.sessions), []);
  });

  it("keeps a session going when an update deletes the extension's folder", async () => {
    const root = installedCopy();
    const id = shop.nextId();
    const executor = new LocalExecutor(shop.home, installationAt(root));
    await executor.start(id, shop.spec(shell(UNTIL_RELEASED)), {});
    await shop.printed(id, /waiting/);

    rmSync(root, { recursive: true });
    shop.write("release", "");
    assert.equal(outcome(await shop.ending(id), "exited").code, 0);
  });

  it("says that it cannot run when the installation is damaged", async () => {
    const root = installedCopy();
    shop.write(join(root, "dist/bin/supervisor.js"), "syntax error(");
    const id = shop.nextId();
    const executor = new LocalExecutor(shop.home, installationAt(root));
    await executor.start(id, shop.spec(shell("true")), {});
    const { because, next } = outcome(await shop.ending(id, executor), "cannotRun");
    assert.match(because, /supervisors\.log/);
    assert.match(next, /install Millwright again/);
  });

  it("copies only this machine's binaries, with the execute bit that a VSIX loses", function () {
    if (process.platform !== "linux") return this.skip();
    const root = installedCopy();
    const seccomp = join("seccomp", process.arch, "apply-seccomp");
    chmodSync(join(root, "dist", seccomp), 0o644);

    const runtime = ensureRuntime(shop.home, installationAt(root));
    assert.equal(statSync(join(runtime, seccomp)).mode & 0o111, 0o111);
    const prebuilds = [`linux-${process.arch}.node`, `linuxmusl-${process.arch}.node`];
    assert.deepEqual(readdirSync(join(runtime, "prebuilds")), prebuilds);
  });

  it("prunes an old runtime, but not a recent one nor one in use", async () => {
    const id = await shop.start(shell(UNTIL_RELEASED));
    await shop.printed(id, /waiting/);
    const [inUse = ""] = readdirSync(shop.home.runtimes);
    for (const name of ["old", "recent"]) mkdirSync(join(shop.home.runtimes, name));
    for (const name of ["old", inUse]) utimesSync(join(shop.home.runtimes, name), 0, 0);

    await pruneRuntimes(shop.home);
    assert.deepEqual(readdirSync(shop.home.runtimes), [inUse, "compile-cache", "recent"]);
  });
});
