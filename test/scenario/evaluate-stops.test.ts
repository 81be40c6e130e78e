import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { progressWords } from "../../src/core/evaluation/wording";
import { operate } from "../../src/engine/api/commands/table";
import { evaluationOf } from "../../src/engine/api/views/evaluation";
import { openHomeContext } from "../../src/engine/state/context";
import { evaluate } from "../../src/evaluation/evaluate";
import { finishStopping } from "../../src/evaluation/stop";
import { sessionFiles } from "../../src/sessions/folder";
import { Database } from "../../src/store/database";
import { builds, evaluated, withHistory } from "../support/evaluations";
import { writeFiles } from "../support/machine";
import { CAST, COMMITS, modelsNamed, replays, SHIPPING, titleOf } from "../support/past-commits";
import { pastRun } from "../support/past-evaluation";
import { held, inTurn, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

describe("an evaluation that is cut short", function () {
  this.timeout(300_000);
  const open = shops();
  const shopWith = withHistory(open);
  const inside = (folder: string) => readdirSync(folder).map((name) => join(folder, name));

  it("leaves its builder at work when its window closes, and pays for it once", async () => {
    const shop = await shopWith(modelsNamed("replays"), [SHIPPING]);
    const builder = held(replays);
    shop.agents.scripts.set(SHIPPING, { roles: { builder } });
    const { home, installation, env } = shop.context;
    const window = await openHomeContext(home.root, installation, env);
    const wanted = { commits: 1, models: [], roles: null };
    const options = { signal: new AbortController().signal, waits: true, onActivity() {} };
    const running = evaluate(window, shop.projectId, wanted, options);
    await Promise.race([builder.reached, running]);
    window.close();
    await assert.rejects(running, /not open/);
    assert.equal(evaluationOf(shop.context, shop.projectId).state, "interrupted");

    builder.release();
    const [attempt] = (await evaluated(shop)).attempts;
    assert.deepEqual([attempt.isSolved, builds(shop).length], [true, 1]);
  });

  /** A link to nowhere can be neither written nor seen by the supervisor. */
  function blockStop(shop: Shop) {
    const [{ stop }] = inside(join(shop.context.home.state, "evaluations"))
      .flatMap(inside)
      .flatMap((copy) => inside(join(copy, "sessions")).map(sessionFiles))
      .filter(({ ending }) => !existsSync(ending));
    symlinkSync("missing/stop", stop);
    return stop;
  }

  it("is not called stopped while its builder cannot be stopped", async () => {
    const shop = await shopWith(modelsNamed("replays"), [SHIPPING]);
    const builder = held(replays);
    shop.agents.scripts.set(SHIPPING, { roles: { builder } });
    const interruption = new AbortController();
    const wanted = { commits: 1, models: [], roles: null };
    const options = { signal: interruption.signal, waits: true, onActivity() {} };
    const running = evaluate(shop.context, shop.projectId, wanted, options);
    await Promise.race([builder.reached, running]);
    const stop = blockStop(shop);
    interruption.abort();
    await assert.rejects(running, {
      because: `The evaluation's sessions may still be running. ENOENT: no such file or directory, open '${stop}'`,
      next: /millwright evaluate stop/,
    });
    assert.match((await shop.cli("evaluate", "stop")).stderr, /still be running\. ENOENT/);
    assert.equal(evaluationOf(shop.context, shop.projectId).state, "interrupted");

    rmSync(stop);
    assert.equal((await shop.cli("evaluate", "stop")).code, 0);
    assert.equal(shop.context.store.sessions.get(1).outcome.kind, "stopped");
  });

  it("says that it is stopping until it has stopped", async () => {
    const shop = await shopWith(modelsNamed("replays"), [SHIPPING]);
    const shown = new Set();
    const onActivity = () => {
      operate(shop.context, shop.projectId, "stopEvaluation", {});
      shown.add(progressWords(evaluationOf(shop.context, shop.projectId)));
    };
    const wanted = { commits: 1, models: [], roles: null };
    const options = { signal: new AbortController().signal, waits: true, onActivity };
    const stopped = await evaluate(shop.context, shop.projectId, wanted, options);
    assert.deepEqual([...shown, progressWords(stopped)], ["Stopping…", "It is not finished."]);
  });

  async function killEvaluation(shop: Shop, when: Promise<unknown>) {
    const killed = shop.machine.startCli(shop.repo.path, ["evaluate", "--yes"]);
    await Promise.race([when, killed.ended.then(({ stderr }) => assert.fail(stderr))]);
    killed.child.kill("SIGKILL");
    await killed.ended;
  }

  it("stops the builder that a killed evaluation has left at work, although the settings are broken", async () => {
    const shop = await shopWith(modelsNamed("replays"), [SHIPPING]);
    const builder = held(replays);
    shop.agents.scripts.set(SHIPPING, { roles: { builder } });
    await killEvaluation(shop, builder.reached);
    writeFileSync(shop.context.home.settingsFile, "channels: [");

    const { code, stderr } = await shop.cli("evaluate", "stop");
    assert.equal(code, 0, stderr);
    const { role, outcome } = shop.context.store.sessions.get(1);
    assert.deepEqual([role, outcome.kind], ["builder", "stopped"]);
    assert.match((await shop.cli("evaluate", "stop")).stdout, /No evaluation is running/);
  });

  it("stops the drill of a model that a killed evaluation has left at work", async () => {
    const shop = await shopWith(modelsNamed("idle"), [SHIPPING]);
    const drilled = held(CAST.reviewer);
    shop.agents.cast.reviewer = (turn) =>
      (titleOf(turn) in COMMITS ? CAST.reviewer : drilled)(turn);
    await killEvaluation(shop, drilled.reached);

    assert.equal((await shop.cli("evaluate", "stop")).code, 0);
    const last = shop.context.store.sessions.get(shop.agents.turns.length);
    assert.deepEqual([last.role, last.outcome.kind], ["reviewer", "stopped"]);
  });

  function damageDrill(shop: Shop) {
    const drill = join(shop.context.home.state, "drills", "scratch-damaged");
    writeFiles(drill, { "millwright.sqlite": "Not a database.".repeat(100) });
    return drill;
  }

  async function askedToStop() {
    const shop = await open();
    const run = pastRun({ usual: ["10", 1] });
    const { evaluations } = shop.context.store;
    evaluations.replace({ id: shop.projectId, state: "stopping", activity: "", run });
    return { shop, evaluations, state: () => evaluationOf(shop.context, shop.projectId).state };
  }

  it("is not called stopped while a stop has failed, and can be stopped again", async () => {
    const { shop, state } = await askedToStop();
    const drill = damageDrill(shop);
    for (let tries = 0; tries < 2; tries++) {
      const advice = { next: /^Delete \S+scratch-damaged and \S+scratch-damaged,/ };
      await assert.rejects(finishStopping(shop.context, shop.projectId), advice);
      assert.equal(state(), "interrupted");
    }
    rmSync(drill, { recursive: true });
    await finishStopping(shop.context, shop.projectId);
    assert.equal(state(), "stopped");
  });

  it("says once how to clear a drill's store that is damaged past its header", async () => {
    const shop = await shopWith(modelsNamed("replays"), [SHIPPING]);
    const file = join(damageDrill(shop), "millwright.sqlite");
    rmSync(file);
    const database = new Database(file, () => {});
    database.migrate();
    const page = database.value(
      z.number(),
      "SELECT min(rootpage) FROM sqlite_master WHERE tbl_name = 'sessions'",
    );
    database.close();
    writeFileSync(file, readFileSync(file).fill(0xff, (page - 1) * 4096));

    const { stderr } = await shop.cli("evaluate", "--yes");
    assert.match(stderr, /is damaged: .*malformed.*\nNext: Delete \S+scratch-damaged and/);
    assert.equal(stderr.match(/is damaged/g)?.length, 1);
  });

  it("keeps an attempt's failure when its builder cannot be stopped", async () => {
    const shop = await shopWith(modelsNamed("replays"), [SHIPPING]);
    const builder = held(replays);
    shop.agents.scripts.set(SHIPPING, { roles: { builder } });
    await killEvaluation(shop, builder.reached);
    const stop = blockStop(shop);
    const wanted = { commits: 1, models: [], roles: null };
    const onActivity = (activity: string) =>
      assert.doesNotMatch(activity, /builds \w+\. /, "It broke.");
    const options = { signal: new AbortController().signal, waits: true, onActivity };
    const running = evaluate(shop.context, shop.projectId, wanted, options);
    await assert.rejects(
      running,
      /It broke\. The evaluation's sessions may still be running\. ENOENT/,
    );
    assert.match((await shop.cli("evaluate", "--last")).stdout, /still be running\. It broke\./);

    rmSync(stop);
    assert.equal((await shop.cli("evaluate", "stop")).code, 0);
    assert.equal(evaluationOf(shop.context, shop.projectId).activity, "It broke.");
  });

  it("keeps its own failure when stopping fails too", async () => {
    const shop = await shopWith(modelsNamed("replays"), [SHIPPING], { checks: "none" });
    const drill = damageDrill(shop);
    const { stderr } = await shop.cli("evaluate", "--yes");
    assert.match(stderr, /has no check.*scratch-damaged.* is damaged/);

    rmSync(drill, { recursive: true });
    assert.equal((await shop.cli("evaluate", "stop")).code, 0);
    const { state, activity } = evaluationOf(shop.context, shop.projectId);
    assert.equal(state, "stopped");
    assert.match(activity, /^This project has no check/);
  });

  it("reports its failure, however long its sessions take to stop", async () => {
    const shop = await shopWith(modelsNamed("replays"), [SHIPPING]);
    const builder = held(replays);
    shop.agents.scripts.set(SHIPPING, { roles: { builder } });
    await killEvaluation(shop, builder.reached);
    const wanted = { commits: 1, models: [], roles: null };
    const onActivity = () => {
      // The look for a stop is then due while the builder is being stopped.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
      throw new Error("It broke.");
    };
    const options = { signal: new AbortController().signal, waits: true, onActivity };
    await assert.rejects(evaluate(shop.context, shop.projectId, wanted, options), /It broke/);
    const { state, activity } = evaluationOf(shop.context, shop.projectId);
    assert.deepEqual([state, activity], ["stopped", "It broke."]);
    assert.equal(shop.context.store.sessions.get(1).outcome.kind, "stopped");
  });

  it("stays done if it ends while a stop waits for its lock", async () => {
    const { shop, evaluations, state } = await askedToStop();
    const stateOf = evaluations.stateOf.bind(evaluations);
    evaluations.stateOf = (id) => {
      const seen = stateOf(id);
      if (seen === "stopping") evaluations.update(id, { state: "done" });
      return seen;
    };
    await finishStopping(shop.context, shop.projectId);
    assert.equal(state(), "done");
  });

  it("gives way to real tasks, adopts its builder after a kill, and goes on after a stop", async () => {
    const shop = await shopWith(modelsNamed("replays"), [SHIPPING]);
    const real = held(writes({ "b.txt": "two\n" }));
    const [first, second] = [
      held(
        writes({
          "src/shipping.js": "broken(",
          "test/own.test.js": 'require("../src/shipping.js");',
        }),
      ),
      held(replays),
    ];
    const rounds = inTurn(first, second, replays);
    shop.add("Add b", undefined, { roles: { builder: real } });
    shop.agents.scripts.set(SHIPPING, { roles: { builder: rounds } });
    await shop.start();
    await real.reached;
    const start = () => shop.machine.startCli(shop.repo.path, ["evaluate", "--yes"]);
    const state = () => evaluationOf(shop.context, shop.projectId);

    const killed = start();
    await shop.until(() => state()?.activity === "Giving way to your tasks");
    assert.match((await shop.cli("evaluate", "--yes")).stderr, /being evaluated already/);
    real.release();
    await Promise.race([first.reached, killed.ended.then(({ stderr }) => assert.fail(stderr))]);
    killed.child.kill("SIGKILL");
    await killed.ended;
    assert.equal(state().state, "interrupted");
    assert.equal(progressWords(state()), "It is not finished. Its sessions may still be running.");

    const stopped = start();
    first.release();
    await Promise.race([second.reached, stopped.ended.then(({ stderr }) => assert.fail(stderr))]);
    await shop.cli("evaluate", "stop");
    assert.match((await stopped.ended).stderr, /was stopped/);

    const [attempt] = (await evaluated(shop)).attempts;
    assert.deepEqual(
      [attempt.isSolved, attempt.isSolvedInFirstRound, attempt.rounds],
      [true, false, 2],
    );
    assert.deepEqual(
      builds(shop).map(({ round }) => round),
      [1, 2, 2],
    );
    assert.match(builds(shop)[1].prompt, /The check "test" exited/);
  });
});
