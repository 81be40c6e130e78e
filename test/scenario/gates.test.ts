import assert from "node:assert/strict";
import { gateTitle } from "../../src/core/verdicts/gate-titles";
import { openDebts } from "../../src/engine/api/views/backlog";
import { approve, done, gives, inTurn, revise, writes } from "../support/scripted-agents";
import { BROKEN, shops } from "../support/shop";

const SUM_TEST = 'require("assert").equal(require("../sum.cjs")(1, 2), 3);\n';
const cites = (quote: string) =>
  gives({
    verdict: "APPROVED",
    findings: [],
    criteria: [{ id: 3, met: true, evidence: { path: "b.txt", line: 1, quote } }],
  });

function lineages(shop, routing: object) {
  const model = (id: string, lineage: string) => ({ channel: "puppet", id, lineage });
  const models = {
    a: model("a", "one"),
    a2: model("a2", "one"),
    b: model("b", "two"),
    c: model("c", "three"),
  };
  shop.settings({ models, routing: { medium: ["a"], ...routing } });
}

const modelsOf = (turns) => turns.map(({ env }) => env.MILLWRIGHT_MODEL);

describe("the gates in the engine", () => {
  const open = shops();

  it("takes no refusal, error or overspend for work, and keeps the edits", async () => {
    const shop = await open();
    const says = (summary) => gives({ status: "done", summary });
    const overspent = { result: { output: { status: "done", summary: "Did it." }, costUsd: 12 } };
    const replies = [says("I cannot help with that."), says("API Error: 500"), overspent];
    const id = shop.add(
      "Task",
      inTurn(...replies.map((reply) => writes({ "b.txt": "b\n" }, reply))),
    );
    await shop.settle();

    const { state, history, ref } = shop.task(id);
    assert.equal(state, "failed");
    const said = history.map(({ text }) => text).join("\n");
    assert.match(said, /a refusal or an error[^]*API Error[^]*cost \$12\.00, over the \$9\.90/);
    assert.equal(shop.turns(id, "reviewer").length, 0);
    assert.equal(shop.repo.git("show", `${ref}:b.txt`), "b");
  });

  it("commits the criteria before the builder starts, runs the free ones first, and resolves citations", async () => {
    const shop = await open();
    const criteria = ["exists: b.txt", "run: grep -q hello b.txt", "It greets"];
    const first = (turn) => {
      assert.match(shop.repo.git("show", "millwright/work:tasks/1/contract-1.md"), /3\. It greets/);
      return writes({ "b.txt": "goodbye\n" })(turn);
    };
    const id = shop.add("Greet", inTurn(first, writes({ "b.txt": "hello world\n" })), {
      criteria,
      review: ({ round }) => cites(round === 2 ? "hello moon" : "hello world"),
    });
    await shop.settle();

    const task = shop.task(id);
    assert.deepEqual([task.state, task.rounds], ["done", 3]);
    assert.deepEqual(
      task.gates.filter(({ passed }) => !passed).map(({ round, gate }) => `${round} ${gate}`),
      ["1 criteria-commands", "2 review"],
    );
    assert.deepEqual(
      shop.turns(id, "reviewer").map(({ round }) => round),
      [2, 2, 3],
    );
    assert.deepEqual(
      task.criteriaResults.map(({ met }) => met),
      [true, true, true],
    );
    assert.equal(task.criteriaResults[2].evidence, "b.txt:1 says: hello world");
    assert.match(
      shop.repo.git("show", "millwright/work:tasks/1/verdicts-2.md"),
      /does not say: hello moon/,
    );
    assert.throws(() => shop.repo.git("merge-base", "main", "millwright/work"));
    assert.equal(shop.repo.git("ls-tree", "--name-only", "main"), "a.txt\nb.txt");
  });

  it("refuses a malformed criterion, and makes a visible new version of an amended contract", async () => {
    const shop = await open();
    assert.throws(
      () => shop.add("Bad", undefined, { criteria: ["absent: TODO"] }),
      /must say where/,
    );
    const id = shop.add("Task", writes({ "b.txt": "b\n" }), { criteria: ["exists: c.txt"] });
    await shop.settle();
    assert.match(shop.task(id).reason, /Not accepted after 3 rounds.*No file matches c\.txt/);
    assert.deepEqual(shop.ballots(), []);
    assert.ok(
      shop
        .task(id)
        .notVerified.includes(
          '"Your checks" did not run. It comes after the gate "Acceptance criteria", which failed.',
        ),
    );
    assert.doesNotMatch(
      shop.task(id).notVerified.join(),
      /Quick reviews|Generated files|criteria's commands/,
    );

    shop.do("amend", { id, criteria: ["exists: b.txt"] });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).contractVersion], ["done", 2]);
    const page = (version) =>
      shop.repo.git("show", `millwright/work:tasks/1/contract-${version}.md`);
    assert.match(page(1), /c\.txt/);
    assert.match(page(2), /b\.txt/);
  });

  it("starts no builder while the work branch cannot be written", async () => {
    const shop = await open();
    shop.repo.git("branch", "millwright");
    const id = shop.add("Task");
    await shop.settle();
    assert.match(shop.task(id).reason, /millwright\/work cannot be written/);
    assert.equal(shop.turns(id).length, 0);

    shop.repo.git("branch", "-D", "millwright");
    shop.do("retry", { id });
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("runs a bugfix's tests on the old code, and its generators on the new", async () => {
    const shop = await open({
      files: {
        "sum.cjs": "module.exports = (a, b) => a - b;\n",
        "in.txt": "1\n",
        "out.txt": "1\n",
      },
      config: {
        checks: { test: 'for test in test/*; do [ ! -f "$test" ] || node "$test" || exit 1; done' },
        generators: { copy: "cp in.txt out.txt" },
      },
    });
    const fix = { "sum.cjs": "module.exports = (a, b) => a + b;\n", "in.txt": "2\n" };
    const rounds = [
      { ...fix, "test/sum.cjs": "// Passes.\n" },
      { "test/sum.cjs": SUM_TEST },
      { "out.txt": "2\n" },
    ];
    const id = shop.add("Fix", inTurn(...rounds.map((files) => writes(files))), {
      workflow: "bugfix",
    });
    await shop.settle();

    assert.equal(shop.task(id).state, "done");
    const [, second, third] = shop.turns(id);
    assert.match(second.prompt, /test\/sum\.cjs pass on the old code too/);
    assert.match(third.prompt, /generator "copy" left a diff in out\.txt[^]*\+2/);
    assert.equal(shop.turns(id, "reviewer").length, 1);
  });

  it("lands over a soft check and a style finding, and turns the debt into a task", async () => {
    const shop = await open({
      config: { checks: { test: "true", lint: { run: "echo untidy; false", soft: true } } },
    });
    const findings = [{ path: "b.txt", line: 1, problem: "A dull name.", severity: "style" }];
    const report = gives({ status: "done", summary: "Done.", notVerified: ["Windows."] });
    const id = shop.add("Task", writes({ "b.txt": "b\n" }, report), {
      review: () => gives({ verdict: "APPROVED", findings }),
    });
    shop.add("Other");
    await shop.settle();

    const debts = () => openDebts(shop.context.store, shop.projectId);
    assert.deepEqual(
      debts()
        .map(({ text }) => text)
        .sort(),
      ['The soft check "lint" fails.', "b.txt:1: A dull name."],
    );
    const gaps = shop.task(id).notVerified.join("\n");
    assert.match(
      gaps,
      /^The builder: Windows\.\nYour checks: The sandbox was off[^]*shares the builder's lineage/,
    );
    assert.doesNotMatch(
      gaps,
      /Generated files|for the bug|Quick reviews|criteri|optional checks|in the build/i,
    );
    const idle = shop.task(id).gatesNotUsed.join("\n");
    assert.match(idle, /"Generated files current" did not run\. The config lists no generators/);
    assert.match(idle, /"A test for the bug" did not run\. Its workflow does not use it/);
    assert.ok(shop.task(id).gates.every(({ passed }) => passed));

    const debt = debts().find(({ text }) => text.includes("lint")).id;
    const { taskId } = shop.do("queueDebt", { debt });
    assert.match(shop.task(taskId).body, /untidy/);
    assert.throws(() => shop.do("queueDebt", { debt }), /already task #3/);
    assert.equal(debts().length, 1);
  });

  it("promise 3, no evidence, no pass: a gate that is set up and skipped is reported", async () => {
    const shop = await open({ config: { review: { jury: true } } });
    const id = shop.add("Task");
    const workflow =
      "description: Quick\nphases:\n  build: { role: builder, gates: [], then: land }\n";
    shop.repo.write({ ".millwright/workflows/feature.yaml": workflow });
    await shop.settle();

    const { notVerified, gatesNotUsed } = shop.task(id);
    for (const gate of ["jury", "review", "proof"])
      assert.ok(
        notVerified.includes(`"${gateTitle(gate)}" did not run. Its workflow does not use it.`),
        gate,
      );
    assert.ok(
      gatesNotUsed.includes(
        '"Generated files current" did not run. The config lists no generators.',
      ),
    );
    const { stdout } = await shop.cli("show", String(id));
    assert.match(stdout, /\d gates did not run\.[^]*Quick\s+reviews/);
    assert.doesNotMatch(stdout, /generators|Generated/);
  });

  it("puts a change to two jurors of other lineages, and only then to the reviewer", async () => {
    const shop = await open({ config: { review: { jury: true } } });
    lineages(shop, { jury: ["a2", "b", "c"], review: ["a2", "c"] });
    const juror = ({ env, round }) =>
      env.MILLWRIGHT_MODEL === "c" && round === 1 ? revise("It leaks.") : approve();
    const answers = [{ finding: 1, answer: "Closed the file." }];
    const builder = inTurn(
      writes({ "b.txt": "b\n" }),
      writes({ "b.txt": "c\n" }, gives({ status: "done", summary: "Done.", answers })),
    );
    const id = shop.add("Task", builder, { size: "medium", roles: { juror } });
    await shop.settle();

    assert.equal(shop.task(id).state, "done");
    assert.deepEqual(modelsOf(shop.turns(id, "juror")), ["b", "c", "b", "c"]);
    const [reviewer, ...more] = shop.turns(id, "reviewer");
    assert.deepEqual([reviewer.env.MILLWRIGHT_MODEL, more], ["c", []]);
    assert.match(
      reviewer.prompt,
      /1\. a\.txt:1: It leaks\.\n +The builder's answer: Closed the file/,
    );
    assert.doesNotMatch(shop.task(id).notVerified.join(), /lineage/);
  });

  it("judges a builder in full, whatever model it says it is", async () => {
    const shop = await open({ config: { protect: { frozen: ["a.txt"] } } });
    const id = shop.add(
      "Task",
      writes({ "a.txt": "two\n" }, { result: { ...done().result, model: "none" } }),
    );
    await shop.settle();
    assert.match(shop.task(id).reason, /frozen a\.txt/);
  });

  it("waives only the findings that the ballot showed", async () => {
    const shop = await open({ config: { review: { jury: true } } });
    const roles = { juror: () => revise("A dull name."), reviewer: () => revise("It leaks.") };
    const id = shop.add("Task", undefined, { roles });
    await shop.settle();
    shop.do("vote", { ballot: 1, option: "approve" });
    await shop.settle();
    assert.deepEqual(
      [shop.task(id).state, shop.ballots()[0].facts[0].text],
      ["waiting", "a.txt:1: It leaks."],
    );
  });

  it("under strict review, waits for another lineage", async () => {
    const shop = await open({ config: { review: { strict: true } } });
    lineages(shop, { review: ["a2"] });
    const id = shop.add("Task", undefined, { size: "medium" });
    await shop.settle();
    assert.match(shop.task(id).reason, /Review is strict/);

    // The first builder's lineage still counts when another has taken over.
    lineages(shop, { medium: ["c"], review: ["a2", "c", "b"] });
    shop.do("amend", { id, body: "Once more." });
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
    assert.deepEqual(modelsOf(shop.turns(id, "reviewer")), ["b"]);
  });

  it("fans a phase out over models, has a judge check its criteria, and hands on the conclusions", async () => {
    const shop = await open();
    lineages(shop, { large: ["b", "c"], judge: ["a2"] });
    shop.repo.write({
      ".millwright/roles/scout.md":
        "---\nactivity: Scouting\naccess: read\noutput: conclusion\nroute: large\n---\nLook.\n",
      ".millwright/workflows/scouted.yaml": `description: Scout, then build
phases:
  scout: { role: scout, models: 2, criteria: [It names a risk], retry: { to: scout, rounds: 2 }, then: build }
  build: { role: builder, retry: { to: build, rounds: 1 }, then: land }
`,
    });
    const scout = ({ env, round }) =>
      done(round === 1 ? "All is well." : `Risk seen by ${env.MILLWRIGHT_MODEL}.`);
    const evidence = { path: "conclusion-2.md", line: 1, quote: "Risk seen" };
    const judge = () =>
      gives({ verdict: "APPROVED", findings: [], criteria: [{ id: 1, met: true, evidence }] });
    const id = shop.add("Task", undefined, {
      workflow: "scouted",
      size: "medium",
      roles: { scout, judge },
    });
    await shop.settle();

    assert.equal(shop.task(id).state, "done");
    assert.deepEqual(modelsOf(shop.turns(id, "scout")), ["b", "c", "b", "c"]);
    assert.deepEqual(modelsOf(shop.turns(id, "judge")), ["a2", "a2", "a2"]);
    const [{ prompt }] = shop.turns(id);
    assert.match(prompt, /Risk seen by b[^]*Risk seen by c/);
    assert.doesNotMatch(prompt, /All is well/);
  });

  it("asks once before a test is skipped, with no architect, and pays no reviewer meanwhile", async () => {
    const test = (how) => ({
      "test/a.test.js": `${how}("adds", () => {\n  assert.equal(1 + 1, 2);\n});\n`,
    });
    const shop = await open({ files: test("it") });
    const id = shop.add("Skip", writes(test("it.skip")));
    await shop.settle();
    const [ballot] = shop.ballots();
    assert.deepEqual(
      [ballot.colour, ballot.options.map((option) => option.id)],
      ["red", ["approve", "reject"]],
    );
    assert.deepEqual(
      shop.agents.turns.map(({ role }) => role),
      ["builder"],
    );

    shop.do("vote", { ballot: ballot.id, option: "approve" });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
    assert.match(shop.turns(id, "reviewer")[0].prompt, /The operator has allowed this/);
  });

  it("asks about a review that never converges, and can land it with its findings as debts", async () => {
    const shop = await open();
    const id = shop.add("Task", undefined, { review: () => revise("Not like this.") });
    await shop.settle();
    const [ballot] = shop.ballots();
    assert.match(ballot.question, /still objects to "Task" after 3 rounds/);

    shop.do("vote", { ballot: ballot.id, option: "approve" });
    await shop.settle();
    const task = shop.task(id);
    assert.deepEqual([task.state, task.gates.at(-1).outcome], ["done", "waived"]);
    assert.deepEqual(
      openDebts(shop.context.store, shop.projectId).map(({ text }) => text),
      ["a.txt:1: Not like this."],
    );
    assert.deepEqual([shop.turns(id).length, shop.turns(id, "reviewer").length], [3, 3]);
  });

  it("merges with concerns where the project opts in, but never past a free gate", async () => {
    const shop = await open({ config: { review: { unresolved: "merge-with-concerns" } } });
    const review = () => revise("Not like this.");
    const disputed = shop.add("Disputed", undefined, { review });
    const broken = shop.add(
      "Broken",
      ({ round, ...turn }) => writes({ "b.txt": round < 3 ? "b\n" : BROKEN })(turn),
      { review },
    );
    await shop.settle();
    assert.deepEqual(shop.states(disputed, broken), ["done", "waiting"]);
    assert.deepEqual(
      [shop.task(disputed).debts, shop.ballots()],
      [["a.txt:1: Not like this."], []],
    );
  });
});
