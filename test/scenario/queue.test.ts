import assert from "node:assert/strict";
import { queueOf } from "../../src/engine/api/views/queue";
import { isAlive } from "../support/processes";
import { done, held, inTurn, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

describe("the queue", () => {
  const open = shops();

  it("starts higher priorities first, then older tasks", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    const [first, second] = [shop.add("First"), shop.add("Second")];
    const urgent = shop.add("Urgent", undefined, { priority: 5 });
    await shop.settle();
    const started = shop.agents.turns
      .filter(({ role }) => role === "builder")
      .map(({ task }) => task);
    assert.deepEqual(started, [urgent, first, second]);
  });

  it("runs tasks side by side, each in its own worktree, up to the cap", async () => {
    const shop = await open({ settings: { concurrency: 2 } });
    const builders = ["b", "c"].map((name) => held(writes({ [`${name}.txt`]: name })));
    const ids = [shop.add("B", builders[0]), shop.add("C", builders[1]), shop.add("D")];
    await shop.start();
    const [one, two] = await Promise.all(builders.map(({ reached }) => reached));
    assert.notEqual(one.cwd, two.cwd);
    assert.notEqual(one.env.PORT, two.env.PORT);
    assert.deepEqual(shop.states(...ids), ["running", "running", "queued"]);

    builders[1].release();
    await shop.until(() => shop.task(ids[2]).state === "done");
    assert.equal(shop.task(ids[0]).activity, "Building");
    builders[0].release();
    await shop.settle();
    assert.deepEqual(shop.states(...ids), ["done", "done", "done"]);
  });

  it("starts a task only once all that it depends on has landed", async () => {
    const shop = await open();
    const after = [shop.add("B"), shop.add("C")];
    const last = shop.add("D", undefined, { after, priority: 9 });
    assert.equal(shop.task(last).reason, "It runs after #1, #2.");
    await shop.settle();
    assert.equal(shop.repo.subjects()[0], "D");
    assert.deepEqual(
      shop.agents.turns.slice(-2).map(({ task }) => task),
      [last, last],
    );
  });

  it("leaves the dependents of a failed task waiting with the reason, until it lands", async () => {
    const shop = await open();
    const crash = () => ({ exitCode: 1 });
    const base = shop.add("Base", inTurn(crash, crash, crash, writes({ "b.txt": "b" })));
    const child = shop.add("Child", undefined, { after: [base] });
    const grandchild = shop.add("Grandchild", undefined, { after: [child] });
    await shop.settle();
    assert.deepEqual(shop.states(base, child, grandchild), ["failed", "waiting", "waiting"]);
    assert.equal(shop.task(child).reason, "It depends on #1, which failed.");

    shop.do("retry", { id: base });
    await shop.settle();
    assert.deepEqual(shop.repo.subjects(), ["Grandchild", "Child", "Base", "Start"]);
  });

  it("shows a task that awaits its turn as it is now, whoever has changed what", async () => {
    const shop = await open();
    const [first, second] = [shop.add("First"), shop.add("Second")];
    const row = () => queueOf(shop.context, shop.projectId).items.find(({ id }) => id === second);
    assert.deepEqual([row().priority, row().reason], [0, null]);

    await shop.cli("priority", String(second), "5");
    assert.equal(row().priority, 5, "another process wrote");
    const abandoned = () => {
      shop.do("prioritise", { id: second, priority: 9 });
      assert.equal(row().priority, 9);
      throw new Error("Rolled back");
    };
    assert.throws(() => shop.context.store.transaction(abandoned), /Rolled back/);
    assert.equal(row().priority, 5);

    shop.do("depend", { id: second, after: [first] });
    assert.equal(row().reason, `It runs after #${first}.`);
    shop.do("pause");
    assert.equal(row().reason, "The queue is paused.");
  });

  it("refuses a cycle and an unknown dependency, and changes nothing", async () => {
    const shop = await open();
    const first = shop.add("First");
    const second = shop.add("Second", undefined, { after: [first] });
    const third = shop.add("Third", undefined, { after: [second] });
    assert.throws(
      () => shop.do("depend", { id: first, after: [third] }),
      /cycle: #1 after #3 after #2 after #1/,
    );
    assert.throws(() => shop.do("depend", { id: first, after: [first] }), /cycle/);
    assert.throws(() => shop.add("Itself", undefined, { after: [4] }), /no task #4/);
    assert.deepEqual(shop.task(first).after, []);
    assert.equal(shop.add("Fourth"), 4);
  });

  it("returns the same task for the same key, even to processes that race", async () => {
    const shop = await open();
    const added = await Promise.all(
      [1, 2, 3].map((n) => shop.cli("add", `Title ${n}`, "--key", "k", "--json")),
    );
    assert.deepEqual(
      added.map(({ stdout }) => JSON.parse(stdout).id),
      [1, 1, 1],
    );
    assert.equal(JSON.parse((await shop.cli("list", "--json")).stdout).length, 1);
  });

  it("lets a session finish under a pause, starts nothing more, and repeats nothing on resume", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    const build = held(writes({ "b.txt": "b" }));
    const ids = [shop.add("B", build), shop.add("C")];
    await shop.start();
    await build.reached;
    shop.do("pause");
    build.release();
    await shop.settle();
    assert.deepEqual(
      ids.map((id) => shop.task(id).reason),
      ["The queue is paused.", "The queue is paused."],
    );
    assert.equal(shop.agents.turns.length, 1);

    shop.do("resume");
    await shop.settle();
    assert.deepEqual(shop.states(...ids), ["done", "done"]);
    assert.equal(shop.turns(ids[0]).length, 1);
  });

  it("ends the agent on cancel and keeps its edits for a retry", async () => {
    const shop = await open();
    const build = held(() => done(), writes({ "b.txt": "half\n" }));
    const id = shop.add(
      "B",
      inTurn(build, () => done()),
    );
    await shop.start();
    const { pid } = await build.reached;
    shop.do("cancel", { id });
    await shop.settle();
    assert.equal(shop.task(id).state, "cancelled");
    assert.equal(isAlive(pid), false);
    assert.equal(shop.repo.git("show", `${shop.task(id).ref}:b.txt`), "half");

    shop.do("retry", { id });
    await shop.settle();
    assert.equal(shop.repo.read("b.txt"), "half\n");
    assert.throws(() => shop.do("cancel", { id }), /has landed, so it cannot be cancelled/);
  });

  it("waits while the config has a typo, wastes no paid work, and goes on once it is mended", async () => {
    const shop = await open();
    const build = held(writes({ "b.txt": "b" }));
    const id = shop.add("B", build);
    await shop.start();
    await build.reached;
    shop.configure({ stup: "true" });
    build.release();
    await shop.settle();
    assert.match(
      shop.task(id).reason,
      /config\.yaml:\d+: unknown key "stup"\. Did you mean "setup"\?/,
    );

    shop.configure();
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
  });

  it("shares one cap between projects, and keeps each project's tasks to itself", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    const other = shop.machine.repo("other", { "x.txt": "x" }, "master");
    other.configure({ checks: { test: "true" } });
    const build = held(writes({ "b.txt": "b" }));
    shop.add("Here", build);
    await shop.machine.cli(other.path, ["add", "There"]);
    await shop.start();
    await build.reached;
    assert.equal(
      JSON.parse((await shop.machine.cli(other.path, ["show", "2", "--json"])).stdout).state,
      "queued",
    );
    assert.equal((await shop.cli("cancel", "2")).code, 1);

    build.release();
    await shop.settle();
    assert.deepEqual(
      [shop.repo.subjects(), other.subjects("master")],
      [
        ["Here", "Start"],
        ["There", "Start"],
      ],
    );
  });
});
