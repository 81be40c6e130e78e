// Workers, the engine and Temporal are killed or frozen in mid-session.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { quotaOf } from "../../src/engine/api/views/quota";
import type { RemoteExecutor } from "../../src/sessions/executors/temporal/remote-executor";
import { isAlive } from "../support/processes";
import { done, held, inTurn, writes } from "../support/scripted-agents";
import { clusters } from "./cluster";

describe("workers that fail", function () {
  this.timeout(180_000);
  const open = clusters();

  it("promise 6: lands twelve tasks exactly once, though a worker is killed and the engine restarted", async () => {
    const cluster = await open({
      executor: { heartbeatTimeout: "10s" },
      settings: { concurrency: 4 },
      config: { checkConcurrency: 3 },
    });
    const { shop } = cluster;
    await Promise.all(["north", "south"].map((name) => cluster.worker(name).start(3)));
    const doomed = held(() => done(), writes({ "half-done.txt": "never finished\n" }));
    const outlasting = held(writes({ "task-9.txt": "Task 9" }));
    const scripts = { 2: inTurn(doomed, writes({ "task-2.txt": "Task 2" })), 9: outlasting };
    const ids = Array.from({ length: 12 }, (_, index) =>
      shop.add(`Task ${index + 1}`, scripts[index + 1], { after: index === 8 ? [2] : [] }),
    );

    const engine = cluster.cli("run");
    const lost = await doomed.reached;
    const victim = cluster.workerOf(lost);
    await victim.program.kill();

    await outlasting.reached;
    await engine.kill();
    assert.ok(shop.states(...ids).includes("done"));
    cluster.cli("run");
    outlasting.release();
    await shop.until(() => shop.states(...ids).every((state) => /done|failed/.test(state)));

    assert.deepEqual(new Set(shop.states(...ids)), new Set(["done"]));
    const trailers = shop.repo.git("log", "--format=%(trailers:key=Millwright-Task,valueonly)");
    const landed = trailers.split(/\s+/).map(Number);
    assert.deepEqual(
      landed.toSorted((a, b) => a - b),
      ids,
    );
    assert.equal(shop.repo.subjects().length, 13);
    assert.deepEqual(
      shop.repo.git("ls-tree", "--name-only", "main").split("\n"),
      ["a.txt", ...ids.map((id) => `task-${id}.txt`)].sort(),
    );
    const tip = shop.repo.git("rev-parse", "main^{tree}");
    assert.ok(shop.checkRuns().some(({ tree }) => tree === tip));

    assert.equal(shop.turns(9).length, 1, "the new engine picks up the session that was running");
    assert.equal(shop.turns(2).length, 2);
    assert.notEqual(cluster.workerOf(shop.turns(2)[1]), victim);
    assert.equal(isAlive(lost.pid), false, "a killed worker's agent stops spending");
    assert.equal(shop.task(2).cost.unknownSessions, 1, "what it had spent is unknown, not zero");
  });

  it("promise 7: ignores the late result of a superseded attempt, and counts its cost", async () => {
    const cluster = await open({ executor: { heartbeatTimeout: "5s" } });
    const { shop } = cluster;
    await Promise.all(["north", "south"].map((name) => cluster.worker(name).start()));
    const result = { output: { status: "done", summary: "Too late." }, costUsd: 4 };
    const late = held(writes({ "late.txt": "stale\n" }, { result }));
    const id = shop.add("Add b", inTurn(late, writes({ "b.txt": "two\n" })));
    await shop.start();

    // Its agent goes on, as on a machine that has lost its network.
    const frozen = cluster.workerOf(await late.reached);
    frozen.program.signal("SIGSTOP");
    late.release();
    await shop.until(() => shop.task(id).state === "done");
    assert.equal(shop.task(id).costUsd, null);
    assert.equal(shop.task(id).cost.usd, 0.3);

    frozen.program.signal("SIGCONT");
    await shop.until(() => shop.task(id).costUsd !== null);
    const task = shop.task(id);
    assert.equal(task.costUsd, 4.3);
    assert.equal(JSON.parse((await shop.cli("quota", "--json")).stdout).budget.spentUsd, 4.3);
    assert.equal(task.report.summary, "Did it.");
    assert.ok(task.history.some(({ text }) => text.includes(`${frozen.name} was given up`)));
    assert.deepEqual(shop.repo.subjects(), ["Add b", "Start"]);
    assert.equal(shop.repo.git("ls-tree", "--name-only", "main"), "a.txt\nb.txt");
    await shop.until(() => cluster.runRefs() === "");
  });

  it("keeps the edits of a worker that is stopped twice, and names the next one's missing channel", async () => {
    const cluster = await open();
    const { shop } = cluster;
    const { program } = await cluster.worker("north").start();
    const build = held(() => done(), writes({ "half.txt": "begun\n" }));
    const id = shop.add("Add b", build);
    await shop.start();
    await build.reached;
    await cluster.worker("south", { channels: undefined, models: undefined }).start();

    program.signal("SIGTERM");
    await program.prints(/Taking no more work/);
    program.signal("SIGTERM");
    assert.equal(await program.ended, 0);
    await shop.settle();
    assert.equal(shop.repo.git("show", `${shop.task(id).ref}:half.txt`), "begun");
    assert.match(
      shop.task(id).reason,
      /On the worker south: Its settings have no channel "puppet"/,
    );
  });

  it("promise 7: counts a session that ran unheard and that Temporal has forgotten", async () => {
    const cluster = await open();
    const { shop } = cluster;
    const worker = await cluster.worker("north").start(1);
    const first = held(writes({ "b.txt": "two\n" }));
    const heard = shop.add("Add b", first);
    await shop.start();
    await first.reached;
    const unheard = shop.add("Add c");
    const isSubmitted = ({ id }) =>
      (shop.context.executor as RemoteExecutor).progress(id).isSubmitted;
    await shop.until(() => shop.context.store.sessions.ofTask(unheard).some(isSubmitted));

    await shop.stop();
    first.release();
    await worker.program.prints(/#2 builder ended/);
    await worker.program.kill();
    await cluster.server.forget();
    await worker.start(1);
    await shop.start();
    await shop.until(() => shop.states(heard, unheard).every((state) => state === "done"));
    await shop.until(() => cluster.runRefs() === "");
    for (const id of [heard, unheard]) {
      assert.equal(shop.turns(id).length, 2);
      assert.equal(shop.task(id).costUsd, 0.55);
    }
  });

  it("takes a dead worker's cost and deletes its refs after the executor has left the settings", async () => {
    const cluster = await open({ executor: { heartbeatTimeout: "3s" } });
    const { shop } = cluster;
    const worker = await cluster.worker("north").start();
    const late = held(writes({ "late.txt": "stale\n" }));
    const id = shop.add("Add b", inTurn(late, writes({ "b.txt": "two\n" })));
    await shop.start();
    await late.reached;
    worker.program.signal("SIGSTOP");
    late.release();
    await shop.until(() => shop.task(id).reason?.startsWith("No worker is polling"));

    shop.settings();
    await shop.until(() => shop.task(id).state === "done");
    assert.equal(shop.task(id).costUsd, null);
    worker.program.signal("SIGCONT");
    await shop.until(() => cluster.runRefs() === "");
    assert.equal(shop.task(id).costUsd, 0.55);
  });

  it("promise 7: counts a second attempt that only its ref tells of", async () => {
    const cluster = await open({ executor: { heartbeatTimeout: "3s" } });
    const { shop } = cluster;
    const north = await cluster.worker("north").start(1);
    const first = held(() => done());
    const id = shop.add("Add b", inTurn(first, writes({ "b.txt": "two\n" })));
    await shop.start();
    await first.reached;
    await shop.stop();
    await north.program.kill();
    const south = await cluster.worker("south").start(1);
    await south.program.prints(/#1 builder ended/);
    await south.program.kill();
    await cluster.server.forget();
    await south.start(1);
    await shop.start();
    await shop.until(() => shop.task(id).state === "done" && shop.task(id).cost.usd > 0.3);
    assert.deepEqual([shop.task(id).cost.usd, shop.task(id).cost.unknownSessions], [0.55, 1]);
  });

  it("tells Temporal, once it is back, of a cancel that it missed", async () => {
    const cluster = await open({ executor: { heartbeatTimeout: "5m" } });
    const { shop } = cluster;
    await cluster.worker("north").start(1);
    const build = held(() => done());
    const id = shop.add("Add b", build);
    await shop.start();
    const { pid } = await build.reached;
    await cluster.server.halt();
    shop.do("cancel", { id });
    await shop.until(() => shop.context.store.sessions.open().length === 0);
    assert.equal(isAlive(pid), true);
    await cluster.server.start();
    await shop.until(() => !isAlive(pid));
  });

  it("keeps a finished build while the exchange is away, and says so on both sides", async () => {
    const cluster = await open();
    const { shop, exchange } = cluster;
    const worker = await cluster.worker("north").start(1);
    const build = held(writes({ "b.txt": "two\n" }));
    const id = shop.add("Add b", build);
    await shop.start();
    await build.reached;
    await shop.stop();
    const away = `${exchange.path}.away`;
    renameSync(exchange.path, away);
    build.release();
    await worker.program.prints(/It cannot push to/);
    renameSync(away, exchange.path);
    await worker.program.prints(/#1 builder ended/);

    renameSync(exchange.path, away);
    cluster.cli("run");
    await shop.until(() => shop.task(id).activity?.startsWith("Cannot fetch its edits from"));
    renameSync(away, exchange.path);
    await shop.until(() => shop.task(id).state === "done");
    assert.equal(shop.turns(id).length, 1);
    const told = shop.task(id).history.filter(({ text }) => text.includes("cannot be fetched"));
    assert.equal(told.length, 1);
  });

  it("keeps a session through a restart of Temporal, and says meanwhile why new tasks wait", async () => {
    const cluster = await open();
    const { shop } = cluster;
    await cluster.worker("north").start(2);
    const build = held(writes({ "b.txt": "two\n" }));
    const running = shop.add("Add b", build);
    await shop.start();
    await build.reached;

    await cluster.server.halt();
    await shop.until(() => quotaOf(shop.context).workers.stopped);
    const later = shop.add("Add c");
    await shop.until(() => shop.task(later).state === "waiting");
    assert.match(shop.task(later).reason, /^Temporal at \S+ cannot be used/);
    assert.equal(shop.task(running).state, "running");

    await cluster.server.start();
    build.release();
    await shop.until(() => shop.states(running, later).every((state) => state === "done"));
    assert.equal(shop.turns(running).length, 1);
    assert.equal(shop.repo.subjects().length, 3);
  });
});
