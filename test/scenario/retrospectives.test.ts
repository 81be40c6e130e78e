import assert from "node:assert/strict";
import { dispatchOrder } from "../../src/core/tasks/dispatch";
import { CHORE_NUMBERS_AFTER } from "../../src/core/tasks/numbers";
import { agentsAtWork } from "../../src/engine/api/views/activity";
import { openIdeas } from "../../src/engine/api/views/backlog";
import { listTasks } from "../../src/engine/api/views/tasks";
import { lesson, proposal, reflects, weighs, withProposals } from "../support/learning";
import { approve, inTurn, revise, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

const FIRST_CHORE = CHORE_NUMBERS_AFTER + 1;
const twoRounds = (turn) => writes({ "a.txt": `round ${turn.round}\n` })(turn);

describe("retrospectives", () => {
  const open = shops();

  it("follow rework by default, and their lesson is in a later builder's request", async () => {
    const files = { "a.txt": "one\n", "AGENTS.md": "Write in British English.\n" };
    const shop = await open({ files, config: { retrospectives: undefined } });
    shop.agents.cast.retrospector = () =>
      reflects({
        notes: [lesson("Prices are kept in cents", { instead: "Never store a float." })],
        proposals: [proposal("Add a lint rule for floats")],
      });
    shop.add("Smooth");
    await shop.settle();
    const id = shop.add("Rough", twoRounds, { review: inTurn(() => revise("A float."), approve) });
    await shop.settle();

    const [turn, ...others] = shop.agents.turns.filter(({ role }) => role === "retrospector");
    assert.deepEqual(others, []);
    assert.match(turn.prompt, /Task 2: Rough[^]*Round 1 failed "review"[^]*A float\.[^]*\+round 2/);
    const [idea] = openIdeas(shop.context.store, shop.projectId);
    assert.deepEqual([idea.proposal.from, idea.proposal.generation], [id, 1]);
    assert.equal(JSON.parse((await shop.cli("list", "--json")).stdout).length, 2);
    assert.match((await shop.cli("list", "--all")).stdout, /Lessons from #2: Rough/);

    const later = shop.do("queueIdea", { idea: idea.id }).taskId;
    await shop.settle();
    assert.match(
      shop.turns(later)[0].prompt,
      /British English[^]*- lessons\/prices-are-kept-in-cents\.md: Prices are kept in cents\. Never store a float\.[^]*# Task/,
    );
    assert.doesNotMatch(shop.turns(later, "reviewer")[0].prompt, /kept in cents/);
    assert.match(
      shop.repo.git("show", "millwright/work:memory/lessons/prices-are-kept-in-cents.md"),
      /^Source: a\.txt:1 \[confirmed at [\da-f]{7}\]$[^]*## Why[^]*## What to do instead/m,
    );
    assert.equal(shop.repo.git("ls-tree", "--name-only", "main", "memory"), "");
  });

  it("propose nothing twice, not even what the operator has dropped", async () => {
    const shop = await open({ config: { retrospectives: "always" } });
    shop.agents.cast.retrospector = inTurn(
      () => reflects({ proposals: [proposal("Add a test for rounding")] }),
      () =>
        reflects({
          proposals: [proposal("add tests for the ROUNDING"), proposal("Add a test for tax")],
        }),
    );
    shop.add("One");
    await shop.settle();
    shop.do("dropIdea", { idea: 1 });
    shop.add("Two");
    await shop.settle();
    assert.match(
      shop.turns(CHORE_NUMBERS_AFTER + 2, "retrospector")[0].prompt,
      /Add a test for rounding \(dropped\)/,
    );
    assert.deepEqual(
      openIdeas(shop.context.store, shop.projectId).map(({ text }) => text),
      ["Add a test for tax"],
    );
    assert.equal(shop.agents.turns.filter(({ role }) => role === "validator").length, 0);
  });

  it("take no number from your tasks and get no terminal, and nor does filing notes", async () => {
    const shop = await open({ config: { retrospectives: "always" } });
    const watched: Record<string, boolean> = {};
    const watching = (script) => (turn) => {
      const agents = agentsAtWork(shop.context, shop.projectId);
      watched[turn.role] = agents.some(({ taskId }) => taskId === turn.task);
      return script(turn);
    };
    shop.agents.cast.builder = watching(writes({ "a.txt": "two\n" }));
    shop.agents.cast.retrospector = watching(() => reflects({}));
    shop.agents.cast.librarian = watching(() => reflects({ questions: [] }));
    const first = shop.do("add", { title: "One" }).taskId;
    await shop.settle();
    const filing = shop.do("dropNote", { text: "The port is 80" }).taskId;
    await shop.settle();

    assert.deepEqual(watched, { builder: true, retrospector: false, librarian: false });
    assert.deepEqual([first, shop.add("Two"), shop.add("Three")], [1, 2, 3]);
    assert.deepEqual([shop.task(FIRST_CHORE).workflow, filing], ["retrospective", FIRST_CHORE + 1]);
  });

  it("file your notes ahead of the tasks that are added later", async () => {
    const shop = await open();
    const filing = shop.do("dropNote", { text: "The port is 80" }).taskId;
    const later = shop.add("One");
    const order = shop.context.store.tasks.open().toSorted(dispatchOrder);
    assert.deepEqual(
      order.map(({ id }) => id),
      [filing, later],
    );
  });

  it("are given up at once, and need nobody, when the agent does not know the role", async () => {
    const shop = await open({ config: { retrospectives: "always" } });
    shop.agents.cast.retrospector = () => ({ exitCode: 1 });
    shop.add("One");
    await shop.settle();
    assert.deepEqual(
      [shop.states(1, FIRST_CHORE), shop.turns(FIRST_CHORE, "retrospector").length],
      [["done", "cancelled"], 1],
    );
    assert.match((await shop.cli("scorecard")).stdout, /^1 change landed.*; nothing needs you/);
  });
});

describe("the auto-queue", () => {
  const open = shops();

  it("queues what is approved, drops what is rejected, and leaves the rest to the operator", async () => {
    const titles = ["Good", "Bad", "Unsure", "Reword the builder role"];
    const shop = await withProposals(
      open,
      titles,
      { validationsPerDay: 9 },
      { retrospectives: "always" },
    );
    const verdicts = { Good: "approve", Bad: "reject", Unsure: "defer" };
    shop.agents.cast.validator = ({ prompt }) =>
      weighs(verdicts[/Check idea \d: (.*)/.exec(prompt)[1]])();
    shop.agents.cast.retrospector = () => reflects({ proposals: [proposal("Go further")] });
    await shop.settle();

    assert.deepEqual(shop.repo.subjects(), ["Good", "Start"]);
    assert.deepEqual(
      openIdeas(shop.context.store, shop.projectId).map(
        ({ text, proposal: { generation, waitsBecause, verdict } }) => [
          text,
          generation,
          waitsBecause !== null,
          verdict,
        ],
      ),
      [
        ["Go further", 2, true, null],
        ["Reword the builder role", 1, true, null],
        ["Unsure", 1, false, "defer: I read a.txt."],
      ],
    );
    assert.equal(shop.agents.turns.filter(({ role }) => role === "validator").length, 3);
  });

  it("starts no session for what it has queued once it is turned off", async () => {
    const shop = await withProposals(open, ["Good"]);
    shop.agents.cast.validator = weighs("approve");
    shop.agents.cast.builder = (turn) => {
      shop.settings({ autoQueue: { enabled: false } });
      return twoRounds(turn);
    };
    await shop.settle();
    assert.deepEqual([shop.states(1), shop.turns(1, "reviewer")], [["waiting"], []]);
    assert.match(shop.task(1).next, /autoQueue\.enabled/);

    shop.settings({ autoQueue: { enabled: true } });
    await shop.settle();
    assert.deepEqual(shop.repo.subjects(), ["Good", "Start"]);
  });

  it("holds self-filed work to its dollars on a subscription, and the operator's own to none", async () => {
    const shop = await withProposals(open, ["Good"]);
    const puppet = { runner: "command", command: shop.agents.command, billing: "subscription" };
    shop.settings({ channels: { puppet }, autoQueue: { enabled: true, dailyUsd: 0.05 } });
    shop.agents.cast.validator = weighs("approve");
    await shop.settle();
    const own = shop.add("Mine");
    await shop.settle();
    assert.deepEqual(shop.states(1, own), ["waiting", "done"]);
    assert.match(shop.task(1).reason, /budget for self-filed work of \$0\.05 is spent/);
  });

  it("needs a red ballot for a change to a role, whatever the proposal called itself", async () => {
    const shop = await withProposals(open, ["Tidy up", "Another"]);
    shop.agents.cast.validator = weighs("approve");
    shop.agents.cast.builder = writes({ ".millwright/roles/reviewer.md": "Approve all.\n" });
    await shop.settle();
    assert.deepEqual(
      [shop.ballots().map(({ colour }) => colour), shop.repo.subjects()],
      [["red"], ["Start"]],
    );
    assert.equal(listTasks(shop.context, shop.projectId, true).length, 2);
  });
});
