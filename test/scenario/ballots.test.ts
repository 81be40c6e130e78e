import assert from "node:assert/strict";
import { CHORE_NUMBERS_AFTER } from "../../src/core/tasks/numbers";
import {
  approve,
  done,
  escalate,
  gives,
  held,
  inTurn,
  revise,
  writes,
} from "../support/scripted-agents";
import { shops } from "../support/shop";

const manifest = (...names: string[]) => ({
  "package.json": `${JSON.stringify({ name: "shop", private: true, dependencies: Object.fromEntries(names.map((name) => [name, "1.0.0"])) }, null, 1)}\n`,
});
const PROJECT = { files: { "a.txt": "one\n", ...manifest() } };
const needs =
  (...names: string[]) =>
  (turn) =>
    writes({ ...manifest(...names), [`task-${turn.task}.txt`]: "x\n" })(turn);
const decides = (question: string, choice = "Round up.") =>
  gives({ status: "done", summary: "Did it.", decisions: [{ question, choice }] });
const option = (label: string, asBuilt?: boolean) => ({
  label,
  tradeoff: `${label} has a price.`,
  asBuilt,
});
const advises = (colour: string, ...options: object[]) => ({
  roles: { architect: () => gives({ colour, question: "Which way?", options }) },
});
const ids = ({ options }) => options.map(({ id }) => id);

describe("ballots", () => {
  const open = shops();
  const vote = (shop, choice: string) =>
    shop.do("vote", { ballot: shop.ballots()[0].id, option: choice });

  it("stops at a new dependency whatever the architect says, then installs it and resumes at no round's cost", async () => {
    const install = "cp package.json package-lock.json; echo stray > a.txt";
    const shop = await open({ ...PROJECT, config: { install } });
    const id = shop.add(
      "Pad",
      needs("left-pad"),
      advises("green", option("Do without"), option("Add it")),
    );
    const dependent = shop.add("Later", undefined, { after: [id] });
    const other = shop.add("Other");
    await shop.settle();
    assert.deepEqual(shop.states(id, dependent, other), ["waiting", "waiting", "done"]);
    assert.equal(shop.turns(other, "architect").length, 0);
    const [ballot] = shop.ballots();
    assert.deepEqual([ballot.colour, ballot.task, ids(ballot)], ["red", id, ["approve", "reject"]]);
    // The architect did not say which option is the change, so neither may stand for "approve".
    assert.equal(ballot.options[0].label, "Allow it");
    assert.match(ballot.advice[0], /^Do without/);

    vote(shop, "approve");
    assert.throws(
      () => shop.do("vote", { ballot: ballot.id, option: "reject" }),
      /not open\. You chose: Allow it/,
    );
    await shop.settle();
    assert.deepEqual(shop.states(id, dependent), ["done", "done"]);
    assert.deepEqual([shop.task(id).rounds, shop.turns(id).map(({ round }) => round)], [1, [1, 1]]);
    assert.match(shop.repo.read("package-lock.json"), /left-pad/);
    assert.equal(shop.repo.read("a.txt"), "one\n");
    assert.match(
      shop.repo.git("show", `millwright/work:ledger/${ballot.id}.md`),
      /You chose: Allow it/,
    );
  });

  it("never asks the same question twice, whether it was allowed, refused or permitted in advance", async () => {
    const shop = await open(PROJECT);
    const first = shop.add("First", inTurn(needs("left-pad"), needs()));
    await shop.settle();
    vote(shop, "reject");
    await shop.settle();
    assert.equal(shop.task(first).state, "done");
    assert.match(shop.turns(first)[1].prompt, /This was refused:\n.*left-pad/);

    const again = shop.add("Again", inTurn(needs("left-pad"), needs()));
    await shop.settle();
    assert.match(shop.turns(again)[1].prompt, /The operator has refused these/);
    const permitted = shop.add("Permitted", needs("left-pad"), { allow: ["dependency:left-pad"] });
    await shop.settle();
    assert.deepEqual([shop.states(again, permitted), shop.ballots()], [["done", "done"], []]);
    assert.equal(shop.agents.turns.filter(({ role }) => role === "architect").length, 1);
  });

  it("rolls a stream's questions into one ballot, which a click on the narrower cannot answer", async () => {
    const shop = await open(PROJECT);
    const imports = (name) => (turn) =>
      writes({ [`use-${turn.task}.js`]: `require("${name}");\n` })(turn);
    const first = shop.add("First", imports("left-pad"), { stream: "pads" });
    await shop.settle();
    const [narrow] = shop.ballots();
    const second = shop.add("Second", imports("right-pad"), { stream: "pads" });
    await shop.settle();
    const lone = shop.add("Lone", imports("left-pad"));
    await shop.settle();

    const [wide, ...rest] = shop.ballots();
    assert.deepEqual([wide.tasks.map(({ id }) => id), rest], [[first, second, lone], []]);
    assert.match(wide.question, /left-pad, right-pad/);
    assert.equal(shop.task(first).next, `Vote on ballot ${wide.id}.`);
    assert.throws(() => shop.do("vote", { ballot: narrow.id, option: "approve" }), /Rolled up/);

    shop.do("cancel", { id: lone });
    vote(shop, "approve");
    await shop.settle();
    assert.deepEqual(shop.states(first, second, lone), ["done", "done", "cancelled"]);
  });

  it("installs nothing while another of the task's packages is still to be asked about", async () => {
    const shop = await open({
      ...PROJECT,
      config: { install: "cp package.json package-lock.json" },
    });
    const first = shop.add("First", needs("left-pad"));
    await shop.settle();
    const both = shop.add("Both", needs("left-pad", "right-pad"));
    await shop.settle();
    assert.deepEqual(
      shop.ballots().map(({ tasks }) => tasks.length),
      [2],
    );
    shop.do("cancel", { id: first });
    vote(shop, "approve");
    await shop.settle();
    assert.match(shop.ballots()[0].question, /right-pad/);
    assert.doesNotMatch(JSON.stringify(shop.task(both).history), /Installing/);
  });

  it("runs a failed install again on what the builder mends", async () => {
    const install = "test -f mended.txt && cp package.json package-lock.json";
    const shop = await open({ ...PROJECT, config: { install } });
    const builder = inTurn(needs("left-pad"), writes({ "mended.txt": "x\n" }));
    const id = shop.add("Pad", builder, { allow: ["dependency:left-pad"] });
    await shop.settle();
    assert.match(shop.turns(id)[1].prompt, /The install command exited with code 1/);
    assert.match(shop.repo.read("package-lock.json"), /left-pad/);
  });

  it("keeps a decision whose round was sent back, and its veto through a cancel and a retry", async () => {
    const shop = await open({ config: { land: { approval: "ask" } } });
    const builder = inTurn(writes({ "b.txt": "1\n" }, decides("How?")), writes({ "b.txt": "2\n" }));
    const id = shop.add("Round", builder, { review: inTurn(() => revise("No."), approve) });
    await shop.settle();
    shop.do("cancel", { id });
    assert.deepEqual(shop.ballots(), []);
    shop.do("retry", { id });
    await shop.settle();
    assert.deepEqual(
      shop.ballots().map(({ question }) => question),
      ['Land "Round" on main?', "How? Round up."],
    );
  });

  it("takes an answer in words for this task alone, and allows the choice to no other", async () => {
    const shop = await open();
    const add = (title) =>
      shop.add(
        title,
        writes({ [`${title}.txt`]: "x\n" }, decides("How?")),
        advises("red", option("Cut"), option("Ask")),
      );
    const first = add("first");
    await shop.settle();
    vote(shop, "approve");
    await shop.settle();
    const second = add("second");
    await shop.settle();
    assert.deepEqual(shop.states(first, second), ["done", "waiting"]);
  });

  it("resumes a builder that stopped for a permission once the task is given it", async () => {
    const shop = await open({ config: { protect: { frozen: ["a.txt"] } } });
    const id = shop.add(
      "Edit",
      inTurn(() => escalate("I need protected:a.txt."), writes({ "a.txt": "two\n" })),
    );
    await shop.settle();
    shop.do("amend", { id, allow: ["protected:a.txt"] });
    await shop.settle();
    assert.equal(shop.repo.read("a.txt"), "two\n");
  });

  it("withdraws a ballot whose change has moved", async () => {
    const shop = await open(PROJECT);
    const id = shop.add("Pad", inTurn(needs("left-pad"), needs("right-pad")));
    await shop.settle();
    const [stale] = shop.ballots();
    shop.do("say", { id, text: "Pad on the right." });
    await shop.settle();
    assert.throws(() => shop.do("vote", { ballot: stale.id, option: "approve" }), /Withdrawn/);
    assert.match(shop.ballots()[0].question, /right-pad/);
  });

  it("logs green, goes ahead on one yellow, and stops where the architect raises to red", async () => {
    const shop = await open();
    const add = (title, more = {}) =>
      shop.add(title, writes({ [`${title}.txt`]: "x\n" }, decides(`${title}?`)), more);
    const green = add("green", advises("green"));
    const unadvised = add("unadvised");
    const red = add(
      "red",
      advises("red", option("Use a file", false), option("Keep the table", true)),
    );
    await shop.settle();

    assert.deepEqual(shop.states(green, unadvised, red), ["done", "done", "waiting"]);
    assert.deepEqual(
      shop.task(green).decisions.map(({ colour }) => colour),
      ["green"],
    );
    const [raised, yellow] = shop.ballots();
    assert.deepEqual(
      [yellow.colour, yellow.task, yellow.question],
      ["yellow", unadvised, "unadvised? Round up."],
    );
    assert.deepEqual(
      raised.options.map(({ id, label, isRecommended }) => [id, label, isRecommended]),
      [
        ["approve", "Keep the table", false],
        ["reject", "Use a file", true],
      ],
    );
    vote(shop, "approve");
    await shop.settle();
    assert.equal(shop.task(red).state, "done");
    assert.deepEqual(
      shop.task(red).sessions.map(({ role }) => role),
      ["builder", "reviewer", "architect"],
    );
  });

  it("has the builder follow a yellow recommendation, and folds later decisions into the same ballot", async () => {
    const shop = await open();
    const builder = inTurn(
      writes({ "b.txt": "up\n" }, decides("How?")),
      writes({ "b.txt": "down\n" }, decides("And then?")),
    );
    const architect = inTurn(
      advises("yellow", option("Round down", false), option("Round up", true)).roles.architect,
      advises("yellow").roles.architect,
    );
    const id = shop.add("Round", builder, { roles: { architect } });
    await shop.settle();
    assert.equal(shop.repo.read("b.txt"), "down\n");
    assert.match(shop.turns(id)[1].prompt, /Go ahead with this: Round down/);
    assert.deepEqual(
      shop.ballots().map(({ colour, facts }) => [colour, facts.length]),
      [["yellow", 2]],
    );
  });

  it("makes a yellow final when its window closes, and lands the lasting ones a day at a time", async () => {
    const shop = await open({ config: { ballots: { vetoWindow: "2h" } } });
    for (const [title, lasting] of [
      ["Cents", true],
      ["Names", false],
      ["Dates", true],
    ]) {
      const architect = () =>
        gives({ colour: "yellow", question: `Keep ${title} [so](x)?`, lasting });
      shop.add(title, writes({ [`${title}.txt`]: "x\n" }, decides(title)), {
        roles: { architect },
      });
    }
    await shop.settle();
    const [{ id: ballot }] = shop.ballots();
    await shop.stop();
    shop.clockOffsetMs = 27 * 3_600_000;
    assert.deepEqual(shop.ballots(), []);
    assert.throws(() => shop.do("veto", { ballot, reason: "No." }), {
      because: /window has closed/,
      next: /undo/,
    });

    await shop.settle();
    assert.equal(shop.repo.subjects()[0], "Record 2 decisions");
    const records = shop.repo
      .git("ls-tree", "-r", "--name-only", "main", "docs/decisions")
      .split("\n");
    assert.deepEqual(records.map((path) => /keep-(\w+)/.exec(path)[1]).sort(), ["cents", "dates"]);
    assert.match(
      shop.repo.read(records[0]),
      /^# Keep \w+ \\\[so\\\]\(x\)\?\n[^]*Final: Keep it as built/,
    );
    assert.deepEqual(shop.task(CHORE_NUMBERS_AFTER + 1).sessions, []);
  });

  it("sends a stopped builder on once, and asks the operator the second time", async () => {
    const shop = await open();
    const builder = inTurn(
      writes({ "b.txt": "half\n" }, escalate("Blue or green?")),
      () => escalate("Which blue?"),
      () => done(),
    );
    const id = shop.add("Paint", builder, advises("yellow", option("Blue"), option("Green")));
    await shop.settle();
    assert.match(shop.turns(id)[1].prompt, /Go ahead with this: Blue/);
    assert.match(shop.task(id).reason, /stopped to ask: Which blue/);
    assert.deepEqual(
      shop.ballots().map(({ colour }) => colour),
      ["red", "yellow"],
    );
    assert.match(shop.repo.git("show", "millwright/work:tasks/1/escalation-2.md"), /Which blue/);

    vote(shop, "second");
    await shop.settle();
    assert.match(shop.turns(id)[2].prompt, /The answer is: Green/);
    assert.equal(shop.repo.read("b.txt"), "half\n");
  });

  it("takes a builder that stops for a dependency straight to that question", async () => {
    const shop = await open(PROJECT);
    const id = shop.add(
      "Pad",
      inTurn(writes(manifest("left-pad"), escalate("I need left-pad.")), () => done()),
    );
    await shop.settle();
    assert.deepEqual(
      shop.ballots()[0].facts.map(({ kind }) => kind),
      ["dependency", "escalation"],
    );
    vote(shop, "approve");
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 1]);
  });

  it("freezes a stream at its third red decision, and lets other work go on", async () => {
    const shop = await open();
    const stream = { stream: "vague" };
    const asking = [1, 2, 3].map((n) =>
      shop.add(
        `Ask ${n}`,
        inTurn(() => escalate(`What is ${n}?`), writes({ [`${n}.txt`]: "x\n" })),
        stream,
      ),
    );
    await shop.settle();
    const [frozen, other] = [shop.add("Frozen", undefined, stream), shop.add("Other")];
    await shop.settle();
    assert.deepEqual(shop.states(frozen, other), ["waiting", "done"]);
    assert.match(
      shop.task(frozen).reason,
      /"vague" has raised 3 red decisions.*specification is the likely cause/,
    );
    assert.deepEqual(ids(shop.ballots()[0]), ["refine", "resume"]);
    const dependent = shop.add("Dependent", undefined, { ...stream, after: [frozen] });
    await shop.settle();

    vote(shop, "refine");
    await shop.settle();
    assert.equal(shop.turns(frozen).length, 0);
    shop.do("amend", { id: frozen, body: "Write a file." });
    for (const { id } of shop.ballots()) shop.do("vote", { ballot: id, option: "approve" });
    await shop.settle();
    assert.deepEqual(shop.states(frozen, ...asking), ["done", "done", "done", "done"]);
    assert.match(shop.task(dependent).reason, /held while you reword/);
  });

  it("does not raise a question that was answered while the architect weighed it", async () => {
    const shop = await open(PROJECT);
    const architect = held(advises("red").roles.architect);
    const slow = shop.add("Slow", needs("left-pad"), { roles: { architect } });
    await shop.start();
    await architect.reached;
    const quick = shop.add("Quick", needs("left-pad"));
    await shop.until(() => shop.ballots().length > 0);
    vote(shop, "approve");
    architect.release();
    await shop.settle();
    assert.deepEqual([shop.states(slow, quick), shop.ballots()], [["done", "done"], []]);
    assert.match(shop.task(slow).decisions[0].question, /^It follows decision 1\./);
  });
});
