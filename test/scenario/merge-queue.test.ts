import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { approve, done, held, inTurn, writes } from "../support/scripted-agents";
import { writeFiles } from "../support/machine";
import { BROKEN, type Shop, shops } from "../support/shop";

const asking = { land: { approval: "ask" } };
const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n6\n7\n8\n${last}\n`;

/** Brings every task through its gates, then lets them all into the merge queue at once. */
async function approveTogether(shop: Shop) {
  await shop.settle();
  await shop.stop();
  const before = shop.checkRuns().length;
  for (const { id } of shop.context.store.ballots.open(shop.projectId))
    shop.do("vote", { ballot: id, option: "approve" });
  return () => shop.checkRuns().length - before;
}

/** Makes the next check wait until the test writes a file. */
function holdChecks(shop: Shop, config = {}) {
  const [hold, holding] = ["hold", "holding"].map((name) => join(shop.machine.root, name));
  const wait = `while test -e '${hold}'; do touch '${holding}'; sleep 0.02; done`;
  const log = `echo "$(git rev-parse HEAD^{tree}) $PWD" >> '${shop.checkLog}'`;
  shop.configure({ ...config, checks: { test: `${wait}; ${log}` } });
  return {
    close: () => writeFiles(shop.machine.root, { hold: "" }),
    reached: () => shop.until(() => existsSync(holding)),
    open: () => writeFiles(shop.machine.root, { hold: null }),
  };
}

describe("the merge queue", () => {
  const open = shops();

  it("promise 2, trunk moves only to a tree that passed: two changes that break only together", async () => {
    const files = { "lib.js": "exports.total = () => 1;\n", "uses/one.js": "" };
    const checks = { test: 'for file in uses/*.js; do node "$file" || exit 1; done' };
    const shop = await open({ files, config: { ...asking, checks } });
    const calls = (name) => writes({ "uses/two.js": `require("../lib.js").${name}();\n` });
    const rename = shop.add("Rename", writes({ "lib.js": "exports.sum = () => 1;\n" }));
    const caller = shop.add("Call", inTurn(calls("total"), calls("sum")));
    await approveTogether(shop);
    await shop.settle();

    assert.deepEqual(shop.repo.subjects(), ["Rename", "Start"]);
    assert.equal(shop.task(rename).state, "done");
    assert.match(shop.turns(caller)[1].prompt, /total is not a function/);
    assert.match(
      shop.task(caller).reason,
      /waits for your approval/,
      "the vote was for other work",
    );
  });

  it("lands eight ready changes on one further run, in a worktree that no agent has touched", async () => {
    const shop = await open({ config: asking });
    const ids = Array.from({ length: 8 }, (_, n) => shop.add(`Task ${n}`));
    const furtherRuns = await approveTogether(shop);
    await shop.settle();

    assert.equal(furtherRuns(), 1);
    assert.deepEqual(
      shop.repo.subjects().slice(0, 8).reverse(),
      ids.map((id) => shop.task(id).title),
    );
    assert.equal(shop.checkRuns().at(-1).tree, shop.repo.git("rev-parse", "main^{tree}"));
    assert.equal(shop.agents.turns.length, 16, "a clean rebase calls no model");
    const agentFolders = new Set(shop.agents.turns.map(({ cwd }) => cwd));
    assert.ok(shop.checkRuns().every(({ folder }) => !agentFolders.has(folder)));
  });

  it("bisects a failing batch, returns the culprit and lands the rest", async () => {
    const shop = await open();
    const test = `echo run >> '${shop.checkLog}'; ! { test -e task-1.txt && test -e task-4.txt && echo clash; }`;
    shop.configure({ ...asking, checks: { test } });
    const ids = Array.from({ length: 6 }, (_, n) => {
      const build =
        n === 3
          ? inTurn(
              writes({ "task-4.txt": "" }),
              held(() => done()),
            )
          : undefined;
      return shop.add(`Task ${n + 1}`, build);
    });
    const furtherRuns = await approveTogether(shop);
    await shop.start();
    await shop.until(() => shop.repo.subjects().length === 6 && shop.turns(4).length === 2);

    assert.deepEqual(shop.repo.subjects(), [
      "Task 6",
      "Task 5",
      "Task 3",
      "Task 2",
      "Task 1",
      "Start",
    ]);
    assert.match(shop.turns(ids[3])[1].prompt, /from the merge queue[^]*clash/);
    assert.equal(furtherRuns(), 6, "all six, three, four, trunk, four again, the last two");
  });

  it("hands a conflict to the builder in its worktree, and never lands the markers", async () => {
    const shop = await open({ config: asking });
    shop.add("First", writes({ "a.txt": "first\n" }));
    const leavesMarkers = (turn) => {
      assert.match(
        readFileSync(join(turn.cwd, "a.txt"), "utf8"),
        /^<{7} .*\nfirst\n={7}\nsecond\n>{7} /,
      );
      return done();
    };
    const second = shop.add(
      "Second",
      inTurn(writes({ "a.txt": "second\n" }), leavesMarkers, writes({ "a.txt": "both\n" })),
    );
    await approveTogether(shop);
    shop.configure();
    await shop.settle();

    assert.match(shop.turns(second)[1].prompt, /These files conflict:\n\n- a\.txt/);
    assert.match(shop.turns(second)[2].prompt, /delete its markers: a\.txt:1, a\.txt:5/);
    assert.equal(shop.repo.read("a.txt"), "both\n");
  });

  it("keeps both sides, and checks them together, when trunk changes another part of the same file", async () => {
    const shop = await open({ files: { "a.txt": lines("top", "bottom") } });
    const review = held(approve);
    const id = shop.add("Bottom", writes({ "a.txt": lines("top", "theirs") }), { review });
    await shop.start();
    await review.reached;
    shop.repo.commit("Top", { "a.txt": lines("mine", "bottom") });
    review.release();
    await shop.settle();

    assert.equal(shop.repo.read("a.txt"), lines("mine", "theirs"));
    assert.equal(shop.checkRuns().at(-1).tree, shop.repo.git("rev-parse", "main^{tree}"));
    assert.equal(shop.task(id).sessions.length, 2);
  });

  it("rebuilds the batch when the operator commits while it is being checked", async () => {
    const shop = await open();
    const gate = holdChecks(shop, asking);
    for (const title of ["B", "C"]) shop.add(title);
    await approveTogether(shop);
    gate.close();
    await shop.start();
    await gate.reached();
    shop.repo.commit("Mine", { "mine.txt": "mine\n" });
    gate.open();
    await shop.settle();

    assert.deepEqual(shop.repo.subjects(), ["C", "B", "Mine", "Start"]);
    assert.equal(shop.checkRuns().at(-1).tree, shop.repo.git("rev-parse", "main^{tree}"));
  });

  it("says why under a pause in mid-merge, leaves a cancelled task out, and moves on at resume", async () => {
    const shop = await open();
    const gate = holdChecks(shop, asking);
    const [kept, dropped] = [shop.add("Kept"), shop.add("Dropped")];
    await approveTogether(shop);
    gate.close();
    await shop.start();
    await gate.reached();
    shop.do("pause");
    gate.open();
    await shop.settle();
    assert.deepEqual(
      [shop.task(kept).state, shop.task(kept).reason],
      ["landing", "The queue is paused."],
    );

    shop.do("cancel", { id: dropped });
    shop.do("resume");
    await shop.settle();
    assert.deepEqual(shop.repo.subjects(), ["Kept", "Start"]);
  });

  it("blames trunk, not the change at the bottom of the stack, when trunk is red", async () => {
    const shop = await open({ config: asking });
    const id = shop.add("B");
    await approveTogether(shop);
    shop.repo.commit("Break", { "a.txt": BROKEN });
    await shop.settle();
    assert.match(shop.task(id).reason, /already red/);

    shop.repo.commit("Mend", { "a.txt": "mended\n" });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
  });

  it("never retries a failure into a pass unseen: the flaky check goes on record", async () => {
    const shop = await open();
    const once = join(shop.machine.root, "failed-once");
    shop.configure({
      checks: { dicey: `test ! -e b.txt || test -e '${once}' || { touch '${once}'; exit 1; }` },
    });
    const id = shop.add("B", writes({ "b.txt": "b" }));
    await shop.settle();

    const task = shop.task(id);
    assert.deepEqual([task.state, task.rounds], ["done", 1]);
    assert.ok(task.history.some(({ text }) => /"dicey" is flaky/.test(text)));
    assert.match((await shop.cli("doctor")).stdout, /"dicey" has been flaky/);
  });

  it("gives each check the tree that lands, whatever the check before it did to tracked files", async () => {
    const checks = {
      build: "echo built > out.bin; echo fixed > b.txt",
      test: "test -e out.bin && ! grep -s BROKEN b.txt",
    };
    const shop = await open({ files: { "b.txt": "fine\n" }, config: { checks } });
    const id = shop.add("B", writes({ "b.txt": BROKEN }));
    await shop.settle();
    assert.match(shop.task(id).reason, /after 3 rounds.*"test" exited with code 1/);
  });

  const leftovers = {
    "a file that git is told not to diff": [
      { "a.txt": "mine\n" },
      { "a.txt": "theirs\n" },
      /a\.txt:1/,
    ],
    "a file and a folder of one name": [{ "docs/a.md": "" }, { docs: "" }, /docs~\w{40}/],
  } as const;
  for (const [kind, [mine, theirs, named]] of Object.entries(leftovers)) {
    it(`lands no unresolved conflict in ${kind}`, async () => {
      const shop = await open({ files: { ".gitattributes": "*.txt -diff\n", "a.txt": "one\n" } });
      const clashes = (turn) => (shop.repo.commit("Mine", mine), writes(theirs)(turn));
      const id = shop.add(
        "Theirs",
        inTurn(clashes, () => done()),
      );
      await shop.settle();
      assert.match(shop.task(id).reason, named);
    });
  }

  it("lands no empty commit for a change that trunk already has", async () => {
    const shop = await open({ config: asking });
    const [, twin] = ["One", "Twin"].map((title) => shop.add(title, writes({ "b.txt": "b" })));
    await approveTogether(shop);
    await shop.settle();
    assert.deepEqual(
      [shop.repo.subjects(), shop.task(twin).reason],
      [["One", "Start"], "main already has all of this change."],
    );
  });

  it("fails a check of several lines on any of them", async () => {
    const shop = await open({ config: { checks: { test: "test ! -e b.txt\necho linted" } } });
    const id = shop.add("B", writes({ "b.txt": "b" }));
    await shop.settle();
    assert.match(shop.task(id).reason, /"test" exited with code 1/);
  });
});
