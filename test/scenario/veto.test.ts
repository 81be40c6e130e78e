import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { done, gives, inTurn, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

const decides = (choice: string) =>
  gives({ status: "done", summary: "Did it.", decisions: [{ question: "Which colour?", choice }] });

describe("taking work back", () => {
  const open = shops();

  /** Lands #1, undoes it, and cancels its revert, #2. Its rework, #3, is left waiting. */
  async function withCancelledRevert() {
    const shop = await open();
    const id = shop.add("Paint", writes({ "paint.txt": "red\n" }));
    await shop.settle();
    shop.agents.scripts.set("Rework #1: Paint", { build: writes({ "paint.txt": "blue\n" }) });
    shop.do("undo", { id, reason: "Too loud." });
    shop.do("cancel", { id: 2 });
    await shop.settle();
    assert.deepEqual(shop.states(2, 3), ["cancelled", "waiting"]);
    return shop;
  }

  it("takes up a cancelled revert and its rework on the next undo", async () => {
    const shop = await withCancelledRevert();
    const { said } = shop.do("undo", { id: 1, reason: "Red is for errors." });
    assert.match(said, /#2 reverts #1.*#3 builds it again/);
    await shop.settle();
    assert.deepEqual(shop.repo.subjects().slice(0, 3), [
      "Rework #1: Paint",
      "Revert #1: Paint",
      "Paint",
    ]);
    assert.match(shop.turns(3)[0].prompt, /Too loud[^]*Red is for errors/);
  });

  it("drops the earlier rework when the next undo wants none", async () => {
    const shop = await withCancelledRevert();
    shop.do("undo", { id: 1, reason: "Not needed.", rework: false });
    await shop.settle();
    assert.deepEqual(
      [shop.states(2, 3), shop.repo.subjects()[0]],
      [["done", "cancelled"], "Revert #1: Paint"],
    );
  });

  it("promise 9: a veto undoes, even after landing, with no model and with the checks", async () => {
    const shop = await open();
    const test = 'it("is red", () => {\n  assert.ok(red);\n});\n';
    const id = shop.add(
      "Paint",
      writes({ "paint.txt": "red\n", "paint.test.js": test }, decides("Red.")),
      {
        criteria: ["exists: paint.txt"],
      },
    );
    const later = shop.add("Varnish", undefined, { after: [id] });
    await shop.settle();
    const [ballot] = shop.ballots();
    assert.deepEqual(
      ballot.fallout.map((task) => [task.id, task.because]),
      [[later, "It depends on #1."]],
    );

    const rework = inTurn(
      writes({ "paint.txt": "red\n" }, decides("Red.")),
      writes({ "paint.txt": "blue\n" }),
    );
    shop.agents.scripts.set("Rework #1: Paint", { build: rework });
    assert.match(
      shop.do("veto", { ballot: ballot.id, reason: "Red is for errors." }).said,
      /#3 reverts #1.*#4 builds it again/,
    );
    assert.throws(
      () => shop.do("veto", { ballot: ballot.id, reason: "Again." }),
      /not open\. Vetoed/,
    );
    assert.throws(() => shop.do("undo", { id, reason: "Again." }), /already undone by #3/);
    await shop.settle();

    assert.deepEqual(shop.repo.subjects().slice(0, 4), [
      "Rework #1: Paint",
      "Revert #1: Paint",
      "Varnish",
      "Paint",
    ]);
    assert.equal(shop.repo.git("ls-tree", "--name-only", "main^"), "a.txt\ntask-2.txt");
    const reverted = shop.repo.git("rev-parse", "main^^{tree}");
    assert.ok(shop.checkRuns().some(({ tree }) => tree === reverted));
    assert.deepEqual([shop.task(3).sessions, shop.task(id).undoneBy], [[], 3]);
    assert.match(shop.turns(4)[0].prompt, /Red is for errors[^]*exists: paint\.txt/);
    assert.match(shop.turns(4)[1].prompt, /The operator has refused these/);
    assert.equal(shop.repo.read("paint.txt"), "blue\n");
  });

  it("reworks a task that is vetoed before it lands", async () => {
    const shop = await open({ config: { land: { approval: "ask" } } });
    const id = shop.add(
      "Paint",
      inTurn(writes({ "paint.txt": "red\n" }, decides("Red.")), writes({ "paint.txt": "blue\n" })),
    );
    await shop.settle();
    const [landing, yellow] = shop.ballots();
    assert.throws(() => shop.do("veto", { ballot: landing.id, reason: "No." }), /is red/);
    shop.do("veto", { ballot: yellow.id, reason: "Red is for errors." });
    assert.throws(() => shop.do("vote", { ballot: landing.id, option: "approve" }), /Withdrawn/);
    await shop.settle();
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await shop.settle();

    assert.match(shop.turns(id)[1].prompt, /Red is for errors/);
    assert.deepEqual([shop.repo.read("paint.txt"), shop.repo.subjects().length], ["blue\n", 2]);
  });

  it("reaches every task that followed the vetoed decision", async () => {
    const shop = await open();
    for (const name of ["door", "wall"]) {
      shop.add(name, writes({ [`${name}.txt`]: "red\n" }, decides("Red.")));
      await shop.settle();
    }
    const [ballot, ...rest] = shop.ballots();
    assert.deepEqual([ballot.tasks.length, rest], [2, []]);
    shop.do("vote", { ballot: ballot.id, option: "reject" });
    await shop.settle();
    assert.deepEqual(shop.repo.subjects().slice(2, 4), ["Revert #1: door", "Revert #2: wall"]);
    assert.ok(
      !existsSync(join(shop.repo.path, "door.txt")) &&
        !existsSync(join(shop.repo.path, "wall.txt")),
    );
  });

  it("keeps a follower's own decision off the ballot that it shares", async () => {
    const shop = await open();
    const decisions = [
      { question: "Which colour?", choice: "Red." },
      { question: "Gloss?", choice: "Yes." },
    ];
    shop.add("door", writes({ "door.txt": "red\n" }, decides("Red.")));
    await shop.settle();
    shop.add(
      "wall",
      writes({ "wall.txt": "red\n" }, gives({ status: "done", summary: "Did it.", decisions })),
    );
    await shop.settle();
    assert.deepEqual(
      shop.ballots().map(({ question, tasks }) => [question, tasks.length]),
      [
        ["Which colour? Red.", 2],
        ["Gloss? Yes.", 1],
      ],
    );
  });

  it("lets the operator go back to what the builder chose before the architect redirected it", async () => {
    const shop = await open();
    const options = ["Blue", "Red"].map((label) => ({ label, tradeoff: "Taste." }));
    const architect = inTurn(
      () => gives({ colour: "yellow", question: "Which?", options }),
      () => gives({ colour: "green", question: "Settled." }),
    );
    const red = writes({ "paint.txt": "red\n" }, decides("Red."));
    shop.add("Paint", inTurn(red, writes({ "paint.txt": "blue\n" })), { roles: { architect } });
    await shop.settle();
    assert.deepEqual(
      [shop.repo.read("paint.txt"), shop.ballots()[0].options[0].label],
      ["blue\n", "Blue"],
    );

    shop.agents.scripts.set("Rework #1: Paint", { build: red, roles: { architect } });
    shop.do("vote", { ballot: 1, option: "reject" });
    await shop.settle();
    assert.equal(shop.repo.read("paint.txt"), "red\n");
  });

  it("never forces a revert that conflicts: a builder resolves it, and it is reviewed", async () => {
    const shop = await open();
    const id = shop.add("Two", writes({ "a.txt": "two\n" }));
    await shop.settle();
    shop.repo.commit("Mine", { "a.txt": "two, and mine\n" });
    const resolve = (turn) => {
      assert.match(turn.prompt, /These files conflict:\s+- a\.txt/);
      assert.equal(shop.repo.read("a.txt"), "two, and mine\n");
      return writes({ "a.txt": "one, and mine\n" }, done())(turn);
    };
    shop.agents.scripts.set("Revert #1: Two", { build: resolve });
    shop.do("undo", { id, reason: "Wrong number.", rework: false });
    await shop.settle();

    assert.equal(shop.repo.read("a.txt"), "one, and mine\n");
    assert.deepEqual(
      shop.task(2).sessions.map(({ role }) => role),
      ["builder", "reviewer"],
    );
    assert.throws(() => shop.task(3), /no task #3/);
  });

  it("holds work that has not begun until the rework lands, and says when there is nothing to revert", async () => {
    const shop = await open();
    const id = shop.add("Base", writes({ "b.txt": "b\n" }));
    await shop.settle();
    shop.do("pause");
    const dependent = shop.add("Dependent", undefined, { after: [id] });
    assert.throws(() => shop.do("undo", { id: dependent, reason: "No." }), /cannot be undone/);
    assert.throws(() => shop.add("Own revert", undefined, { workflow: "revert" }), {
      next: "Choose one of: board, bugfix, conversation, errand, feature, library, panel, qa, research, specification, survey.",
    });
    shop.repo.commit("Mine", { "b.txt": null });
    shop.do("undo", { id, reason: "Wrong." });
    shop.do("resume");
    await shop.settle();

    assert.match(shop.task(3).reason, /main is already as this task would leave it/);
    shop.do("cancel", { id: 3 });
    assert.match(shop.do("undo", { id, reason: "Again." }).said, /#3 reverts #1.*#4 builds it/);
    assert.deepEqual([shop.task(dependent).after, shop.turns(dependent)], [[id, 4], []]);
  });
});
