import assert from "node:assert/strict";
import { join } from "node:path";
import { openIdeas } from "../../src/engine/api/views/backlog";
import { plans, replies } from "../support/planning";
import { gives, held, inTurn, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

const search = () =>
  plans("Product search", [
    { title: "Index names", criteria: ["exists: task-2.txt"], patterns: ["a.txt: its format"] },
    { title: "Answer queries", after: [1], size: "small", allow: ["dependency:fuse"] },
    { title: "Show results", phase: "Finish", after: [2] },
  ]);

describe("from an idea to a plan", () => {
  const open = shops();

  it("talks an idea through, and gives builders the approved plan and none of the talk", async () => {
    const shop = await open();
    const meddles = writes({ "a.txt": "Edited.\n" }, replies("I read a.txt.", "Who searches?"));
    shop.agents.cast.interviewer = inTurn(meddles, () => replies("That is enough to plan."));
    shop.agents.cast.planner = search;
    shop.do("addIdea", { text: "Some kind of search\nLike the big shops have." });
    await shop.settle();
    assert.deepEqual(shop.agents.turns, []);

    const id = shop.do("openIdea", { idea: 1 }).taskId;
    assert.equal(shop.do("openIdea", { idea: 1 }).taskId, id);
    await shop.settle();
    assert.deepEqual(shop.task(id).proceedings.choices, ["reply", "specify"]);
    await shop.stop();
    shop.do("say", { id, text: "Shoppers, mostly grumbling." });
    await shop.settle();
    assert.match(
      shop.turns(id, "interviewer")[1].prompt,
      /big shops[^]*I read a\.txt[^]*Who searches\?[^]*mostly grumbling/,
    );
    assert.throws(() => shop.do("choose", { id, choice: "file" }), /has no choice "file"/);
    shop.do("choose", { id, choice: "Specify" });
    await shop.settle();
    assert.match(shop.turns(id, "planner")[0].prompt, /mostly grumbling[^]*enough to plan/);

    const [ballot] = shop.ballots();
    assert.ok(ballot.facts.some(({ text }) => text === "Task 2 may cross dependency:fuse."));
    assert.match(shop.do("vote", { ballot: ballot.id, option: "approve" }).said, /Filed 3 tasks/);
    assert.throws(() => shop.do("vote", { ballot: ballot.id, option: "approve" }), /not open/);
    await shop.settle();

    assert.deepEqual(shop.repo.subjects(), [
      "Show results",
      "Answer queries",
      "Index names",
      "Start",
    ]);
    assert.equal(shop.repo.read("a.txt"), "one\n");
    const { after, size, stream, allow } = shop.task(3);
    assert.deepEqual(
      [after, size, stream, allow],
      [[2], "small", "product-search", ["dependency:fuse"]],
    );
    const { prompt } = shop.turns(2)[0];
    assert.match(prompt, /finds it sooner[^]*a\.txt: its format[^]*3\. Show results[^]*exists:/);
    assert.doesNotMatch(prompt, /grumbling|Who searches|big shops/);
    assert.deepEqual([shop.task(id).state, shop.task(id).commit], ["done", null]);
    assert.deepEqual(openIdeas(shop.context.store, shop.projectId), []);
    assert.match(shop.repo.git("show", "millwright/work:tasks/1/report.md"), /Answer queries/);
    assert.throws(() => shop.do("undo", { id, reason: "No." }), /is finished, so it cannot/);
  });

  it("takes no more than five questions at a time", async () => {
    const shop = await open();
    const six = ["A?", "B?", "C?", "D?", "E?", "F?"];
    shop.agents.cast.interviewer = inTurn(
      () => replies("Many.", ...six),
      () => replies("Fewer.", "A?"),
    );
    const id = shop.add("Search", undefined, { workflow: "conversation" });
    await shop.settle();
    const [entry, ...rest] = shop.task(id).proceedings.entries;
    assert.deepEqual([entry.conclusions[0].fields, rest], [{ questions: ["A?"] }, []]);
  });

  it("answers what the operator wrote while the model was at work", async () => {
    const shop = await open();
    const first = held(() => replies("First."));
    shop.agents.cast.interviewer = inTurn(first, () => replies("Second."));
    const id = shop.add("Search", undefined, { workflow: "conversation" });
    await shop.start();
    await first.reached;
    shop.do("say", { id, text: "One more thing." });
    first.release();
    await shop.settle();
    assert.equal(shop.turns(id, "interviewer").length, 2);
    assert.match(shop.turns(id, "interviewer")[1].prompt, /First\.[^]*One more thing/);
  });

  it("files the plan as the operator edited it, and never on a vote for the old words", async () => {
    const shop = await open();
    shop.agents.cast.planner = search;
    const id = shop.add("Search", undefined, { workflow: "specification" });
    await shop.settle();
    shop.do("say", { id, text: "Smaller, please." });
    await shop.settle();
    assert.match(shop.turns(id, "planner")[1].prompt, /Show results[^]*Smaller, please/);
    shop.do("amend", { id, body: "Only in English." });
    await shop.settle();
    assert.match(shop.turns(id, "planner")[2].prompt, /Only in English/);
    const [stale] = shop.ballots();

    const written = (await shop.cli("plan", `${id}`)).stdout;
    const edit = (text) => shop.machine.cli(shop.repo.path, ["plan", `${id}`, "--file", "-"], text);
    const refused = await edit(written.replace("size: small", "size: tiny"));
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, /Line \d+: size: expected small[^]*\nNext:/);
    const edited = written.replace(/## Finish[^]*/, "").replace("Index names", "Index titles");
    assert.equal((await edit(`\uFEFF${edited.replaceAll("\n", "\r\n")}`)).code, 0);

    assert.throws(() => shop.do("vote", { ballot: stale.id, option: "approve" }), /not open/);
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    const listed = JSON.parse((await shop.cli("list", "--json")).stdout);
    assert.deepEqual(
      listed.map(({ title }) => title),
      ["Search", "Index titles", "Answer queries"],
    );
  });

  it("asks a planner again whose plan could not be filed, and files nothing on a rejection", async () => {
    const shop = await open();
    shop.agents.cast.planner = inTurn(
      () => plans("Search", [{ title: "Early", after: [2] }, { title: "Late" }]),
      () => gives({ title: "Search", summary: "Nothing.", tasks: [] }),
      search,
    );
    const id = shop.add("Search", undefined, { workflow: "specification" });
    await shop.settle();
    assert.match(shop.turns(id, "planner")[1].prompt, /no task above this one is number 2/);
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "reject" });
    assert.equal(shop.task(id).state, "cancelled");
    assert.throws(() => shop.task(id + 1), /no task #2/);
  });

  it("imports a checklist once, with its phases as dependencies", async () => {
    const shop = await open();
    const list =
      "# Gifts\n\n## First\n- [x] Done before\n- [ ] Wrap\n- [ ] Label\n\n## Then\n- [ ] Send\n";
    shop.machine.repo("notes").write({ "gifts.md": list });
    const file = join(shop.machine.root, "notes", "gifts.md");
    const filed = JSON.parse((await shop.cli("import", file, "--json")).stdout);
    assert.deepEqual(
      filed.map(({ title, after, stream }) => [title, after, stream]),
      [
        ["Wrap", [], "gifts"],
        ["Label", [], "gifts"],
        ["Send", [1, 2], "gifts"],
      ],
    );
    shop.machine.repo("notes").write({ "gifts.md": `\uFEFF${list.replaceAll("\n", "\r\n")}` });
    assert.match((await shop.cli("import", file)).stdout, /already filed, from #1/);
    assert.deepEqual(JSON.parse((await shop.cli("import", file, "--json")).stdout), filed);
  });

  it("files only what is new in a checklist that has moved on", async () => {
    const shop = await open();
    const imported = (plan: string) => shop.do("importPlan", { plan, name: "todo" });
    assert.deepEqual(imported("  - [ ] Wrap\n  - [ ] Label\n  - [ ] Weigh").taskIds, [1, 2, 3]);
    shop.do("cancel", { id: 3 });
    const { said } = imported("- [x] Wrap\n- [ ] Label\n- [ ] Weigh\n## Then\n- [ ] Send");
    assert.match(
      said,
      /Filed 2 tasks as the stream "todo": #4, #5\. The rest were filed before: #2/,
    );
    assert.deepEqual(shop.task(5).after, [2, 4]);
    assert.throws(() => imported("\n\n- [ ] Wrap\n  - size: vast"), /Line 4: size/);
  });

  it("puts on the ballot, and before a board, the plan that approval would file", async () => {
    const shop = await open();
    shop.repo.write({
      ".millwright/workflows/checked.yaml": `description: Plan, and have it questioned
phases:
  plan: { role: planner, then: question }
  question: { role: interviewer, then: approve }
  approve: { ask: File it?, then: { approve: file-tasks, reject: cancel } }
`,
    });
    const last = { title: "Index", allow: ["dependency:fuse"], criteria: ["run: make index"] };
    const chores = Array.from({ length: 12 }, (_, at) => ({ title: `Chore ${at}` }));
    shop.agents.cast.planner = () => plans("Search", [...chores, last]);
    shop.agents.cast.interviewer = () => replies("It is sound.");
    shop.add("Search", undefined, { workflow: "checked" });
    await shop.settle();
    const { stdout } = await shop.cli("ballots");
    assert.match(stdout, /It is sound[^]*may cross dependency:fuse[^]*running: make index/);
    const board = shop.do("convene", { ballot: 1 }).taskId;
    assert.match(shop.task(board).body, /A shopper finds it sooner/);

    shop.do("cancel", { id: board });
    assert.equal(shop.do("convene", { ballot: 1 }).taskId, board);
    assert.equal(shop.task(board).state, "queued");
  });

  it("refines a task with its notes and permissions, and again after a rejection", async () => {
    const shop = await open();
    const id = shop.add("Improve search", undefined, { allow: ["dependency:fuse"] });
    shop.do("say", { id, text: "Names only." });
    const talk = shop.do("refine", { id }).taskId;
    assert.match(shop.task(talk).body, /Names only/);
    assert.deepEqual(shop.task(talk).allow, ["dependency:fuse"]);
    shop.do("cancel", { id: talk });
    shop.do("retry", { id });
    shop.do("refine", { id });
    assert.deepEqual(shop.states(id, talk), ["cancelled", "queued"]);
  });

  it("says that a task is vague at no cost, holds nothing, and offers to refine it", async () => {
    const shop = await open();
    const vague = await shop.cli("add", "Make checkout better", "--json");
    assert.equal(JSON.parse(vague.stdout).state, "queued");
    assert.match(vague.stderr, /too vague to check\. "better"[^]*millwright refine 1/);
    assert.equal((await shop.cli("add", "Round totals to 2 decimals")).stderr, "");
    assert.equal((await shop.cli("add", "Improve things", "--workflow", "panel")).stderr, "");
    shop.do("cancel", { id: 3 });
    shop.do("depend", { id: 2, after: [1] });

    shop.agents.cast.interviewer = () => replies("Which step?");
    shop.agents.cast.planner = () => plans("Checkout", [{ title: "Keep the cart" }]);
    assert.match((await shop.cli("refine", "1")).stdout, /you talk it over in #4/);
    await shop.settle();
    assert.match((await shop.cli("show", "4")).stdout, /talk, puppet-1\n {2}Which step\?/);
    assert.match(shop.task(2).reason, /#1/);
    await shop.cli("choose", "4", "specify");
    await shop.settle();
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await shop.settle();
    assert.deepEqual(shop.states(1, 2, 5), ["cancelled", "done", "done"]);
    assert.deepEqual(shop.repo.subjects()[0], "Round totals to 2 decimals");
  });
});
