import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectAt } from "../../src/engine/api/commands/projects";
import { workflowGraph } from "../../src/engine/api/views/workflow";
import { nextSignal } from "../../src/system/signal";
import { gives, held, inTurn, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

const reader = (more = "") =>
  `---\nactivity: Reading\naccess: read\noutput: conclusion\n${more}---\n\nRead it.\n`;
const partOf = ({ prompt }) => /## Your part of it\n\n(.*)/.exec(prompt)[1];
const assigns = (...specialists: string[]) =>
  gives({
    summary: "Split.",
    items: specialists.map((specialist, at) => ({ title: `Part ${at + 1}`, specialist })),
  });
const finds = (turn) => gives({ summary: `Found by ${turn.role}.`, findings: [] });

describe("a project's own workflow", () => {
  const open = shops();

  it("needs only project files, with a branch, criteria, a bounded loop and a ballot", async () => {
    const shop = await open();
    shop.repo.write({
      ".millwright/roles/triager.md": reader("fields:\n  cause: { type: string }\n"),
      ".millwright/workflows/triage.yaml": `description: Look before fixing
phases:
  look:
    role: triager
    criteria: ["present: a.txt in conclusion-1.md"]
    visits: 2
    then: { unclear: look, real: permit, harmless: report }
  permit:
    ask: Fix it?
    then: { fix: mend, leave: cancel }
  mend:
    role: builder
    gates: [review]
    then: land
`,
    });
    const says = (outcome, cause = "It is in a.txt.") =>
      gives({ summary: "Seen.", cause, outcome });
    const start = (title, triager) =>
      shop.add(title, undefined, { workflow: "triage", roles: { triager } });
    const real = start(
      "Crash",
      inTurn(
        () => says("real", "No idea."),
        () => says("real"),
      ),
    );
    const harmless = start("Noise", () => says("harmless"));
    const endless = start("Riddle", () => says("unclear"));
    await shop.settle();

    assert.deepEqual(shop.states(real, harmless, endless), ["waiting", "done", "waiting"]);
    assert.match(shop.turns(real, "triager")[1].prompt, /Feedback[^]*present: a\.txt/);
    assert.equal(shop.turns(endless, "triager").length, 2);
    assert.match(shop.task(endless).reason, /through "look" 2 times/);
    assert.match(
      (await shop.cli("workflow", `${real}`)).stdout,
      /most it could cost[^]*\$10\.00[^]*\npermit[^]*fix → mend\n.*\n {2}▶ #1 [^]*\nmend/,
    );
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "fix" });
    await shop.settle();
    assert.match(shop.turns(real)[0].prompt, /Cause: It is in a\.txt/);
    assert.doesNotMatch(shop.turns(real)[0].prompt, /No idea/);
    assert.deepEqual(shop.repo.subjects(), ["Crash", "Start"]);
  });

  it("thinks again when a task that its role cancelled is retried", async () => {
    const shop = await open();
    shop.repo.write({
      ".millwright/roles/sifter.md": reader(),
      ".millwright/workflows/sift.yaml":
        "description: Sift\nphases:\n  sift: { role: sifter, then: { keep: report, drop: cancel } }\n",
    });
    const says = (outcome) => () => gives({ summary: "Seen.", outcome });
    shop.agents.cast.sifter = inTurn(says("drop"), says("keep"));
    const id = shop.add("Noise", undefined, { workflow: "sift" });
    await shop.settle();
    assert.equal(shop.task(id).state, "cancelled");
    shop.do("retry", { id });
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("asks for items that the operator is to approve, and lists them on the ballot", async () => {
    const shop = await open();
    shop.repo.write({
      ".millwright/roles/looker.md": reader(),
      ".millwright/workflows/split.yaml": `description: Split, then build
phases:
  split: { role: looker, then: permit }
  permit: { ask: Build these?, then: { build: build, leave: cancel } }
  build: { each: true, role: builder, then: land }
`,
    });
    shop.agents.cast.looker = () => gives({ summary: "Split.", items: [{ title: "Basket" }] });
    const id = shop.add("Shop", undefined, { workflow: "split" });
    await shop.settle();
    assert.match(shop.turns(id, "looker")[0].prompt, /Hand on the parts/);
    assert.deepEqual(
      shop.ballots()[0].facts.map(({ text }) => text),
      ["Split.", "Basket"],
    );
  });

  it("refuses files that could only fail or loop once paid for", async () => {
    const shop = await open();
    const refuses = (role: string, phases: string, fault: RegExp) => {
      shop.repo.write({
        ".millwright/roles/looker.md": reader(role),
        ".millwright/workflows/own.yaml": `description: Own\nphases:\n${phases}`,
      });
      assert.throws(() => shop.add("Try", undefined, { workflow: "own" }), fault);
    };
    const plain = "  a: { role: looker, then: report }\n";
    refuses("fields:\n  plan: { type: array }\n", plain, /looker\.md:6.*engine uses this name/);
    refuses("warnings:\n  risky: Take care.\n", plain, /looker\.md:6.*not one of its fields/);
    const builds =
      "  a: { role: builder, then: b }\n  b: { each: true, role: looker, then: report }\n";
    refuses("", builds, /own\.yaml:3.*can hand on items/);
    const loop = `  a: { each: true, role: looker, then: b }
  b: { each: true, role: looker, visits: 2, then: c }
  c: { all: true, role: looker, then: { again: a, enough: report } }
`;
    refuses("", loop, /own\.yaml:5.*no bound/);
  });

  it("lets one item reach its third phase while another is in its first", async () => {
    const shop = await open();
    shop.repo.write({
      ".millwright/roles/looker.md": reader(),
      ".millwright/workflows/port.yaml": `description: Port each part
phases:
  read: { each: true, role: looker, then: design }
  design: { each: true, role: looker, then: port }
  port: { each: true, role: builder, then: land }
`,
    });
    const slow = held(() => gives({ summary: "Slow was read." }));
    const third = held(writes({ "quick.txt": "ported\n" }));
    shop.agents.cast.looker = (turn) =>
      partOf(turn) === "slow" && turn.round === 1
        ? slow(turn)
        : gives({ summary: `On ${partOf(turn)}.` });
    shop.agents.cast.builder = (turn) =>
      (partOf(turn) === "quick" ? third : writes({ "slow.txt": "ported\n" }))(turn);
    const id = shop.add("Port", undefined, { workflow: "port", items: ["slow", "quick"] });
    await shop.start();
    const [, builder] = await Promise.all([slow.reached, third.reached]);

    assert.deepEqual(
      workflowGraph(shop.context, shop.projectId, id).positions.map(({ node, state }) => [
        node,
        state,
      ]),
      [
        ["read", "waiting"],
        ["read", "running"],
        ["port", "running"],
      ],
    );
    assert.match(builder.prompt, /On quick/);
    third.release();
    await shop.until(() => shop.task(3).state === "done");
    slow.release();
    await shop.settle();
    assert.deepEqual(shop.repo.subjects(), ["Port: slow", "Port: quick", "Start"]);
    assert.equal(shop.task(id).state, "done");
  });
});

describe("departments and surveys", () => {
  const open = shops();
  const research = { workflow: "research" };

  it("runs the chief's specialists apart, and hands back their conclusions", async () => {
    const shop = await open();
    const chief = inTurn(
      () => assigns("code-researcher", "docs-researcher"),
      () => gives({ summary: "No answer." }),
      () => gives({ summary: "They are rounded half up." }),
    );
    Object.assign(shop.agents.cast, { chief, "code-researcher": finds, "docs-researcher": finds });
    const id = shop.add("How are totals rounded?", undefined, {
      ...research,
      criteria: ["present: rounded in conclusion-1.md"],
    });
    await shop.settle();

    assert.deepEqual(shop.states(id, 2, 3), ["done", "done", "done"]);
    assert.match(shop.turns(id, "chief")[0].prompt, /at least 2[^]*- dependency-researcher/);
    assert.doesNotMatch(shop.turns(3, "docs-researcher")[0].prompt, /Part 1|Found by/);
    assert.match(shop.turns(id, "chief")[1].prompt, /Found by code-[^]*Found by docs-/);
    assert.equal(shop.task(id).costUsd.toFixed(2), "0.25");
    assert.deepEqual([shop.task(id).rounds, shop.task(id).criteriaResults[0].met], [3, true]);
    assert.throws(
      () => shop.add("Why?", undefined, { ...research, criteria: ["run: true"] }),
      /changes no code/,
    );
    assert.deepEqual(shop.context.store.sessions.open(), []);
    assert.match(
      (await shop.cli("scorecard")).stdout,
      /1 report is ready; nothing needs you[^]*#1 How are totals rounded\? \(report\)/,
    );
  });

  it("fails a chief that works alone, or uses too few, too many or unlisted specialists", async () => {
    const shop = await open();
    const [code, docs] = ["code-researcher", "docs-researcher"];
    const chiefs = [
      [() => gives({ summary: "I did it all myself." }), /0 specialists, under its floor of 2/],
      [() => assigns(code, code), /1 specialist, under its floor/],
      [() => assigns(code, docs, code, docs, code), /5 specialists, over its ceiling of 4/],
      [() => assigns(code, docs, "builder"), /"Part 3" was assigned to none of the specialists/],
    ] as const;
    const ids = chiefs.map(([chief], at) =>
      shop.add(`Question ${at}`, undefined, { ...research, roles: { chief } }),
    );
    await shop.settle();
    for (const [at, id] of ids.entries()) {
      assert.equal(shop.task(id).state, "failed");
      assert.match(shop.task(id).reason, chiefs[at][1]);
    }
    assert.deepEqual(new Set(shop.agents.turns.map(({ role }) => role)), new Set(["chief"]));
  });

  for (const [limit, reason] of [
    ["budget", /cost \$8\.55, past its limit of \$8\.00/],
    ["time", /worked past the run's limit/],
  ] as const)
    it(`tears a run down when it passes its ${limit}, and starts it afresh on a retry`, async () => {
      const shop = await open();
      const stuck = held(finds);
      const dear = async (turn) => {
        await stuck.reached;
        if (limit === "time") shop.clockOffsetMs = 61 * 60_000;
        return { result: { ...finds(turn).result, costUsd: limit === "budget" ? 8.5 : 0.05 } };
      };
      Object.assign(shop.agents.cast, {
        chief: () => assigns("code-researcher", "docs-researcher"),
        "code-researcher": inTurn(stuck, finds),
        "docs-researcher": inTurn(dear, finds),
      });
      const id = shop.add("Why?", undefined, { ...research, budgetUsd: 50 });
      await shop.settle();
      await shop.until(() => shop.context.store.sessions.open().length === 0);
      assert.deepEqual(shop.states(id, 2), ["failed", "cancelled"]);
      assert.match(shop.task(id).reason, reason);

      shop.do("retry", { id });
      await shop.settle();
      assert.deepEqual(shop.states(id, 4, 5), ["done", "done", "done"]);
      assert.equal(
        shop
          .turns(id, "chief")
          .at(-1)
          .prompt.match(/Found by/g).length,
        2,
      );
    });

  it("goes on with a cancelled run, and pays for no finished item twice", async () => {
    const shop = await open();
    const surveys = (turn) => gives({ summary: `On ${partOf(turn)}.`, entries: [] });
    const slow = held(surveys);
    const web = inTurn(slow, surveys);
    shop.agents.cast.surveyor = (turn) => (partOf(turn) === "web" ? web : surveys)(turn);
    shop.agents.cast.reconciler = () =>
      gives({ summary: "Alike.", contradictions: [], hasSensitive: false });
    const id = shop.add("Ports", undefined, { workflow: "survey", items: ["api", "web"] });
    shop.do("say", { id, text: "TCP only." });
    await shop.start();
    assert.match((await slow.reached).prompt, /TCP only/);
    await shop.until(() => shop.task(2).state === "done");

    await shop.stop();
    shop.do("cancel", { id });
    const { store, executor, home } = shop.context;
    const [session] = store.sessions.open();
    while (!(await executor.poll(session.id))) await nextSignal(home.signals);
    assert.throws(() => shop.do("retry", { id: 3 }), { next: "Retry #1 instead." });
    shop.do("retry", { id });
    await shop.settle();
    assert.deepEqual(shop.states(id, 2, 3), ["done", "done", "done"]);
    assert.equal(shop.agents.turns.filter(({ role }) => role === "surveyor").length, 3);
    assert.deepEqual(shop.turns(id, "reconciler")[0].prompt.match(/On \w+\./g), [
      "On api.",
      "On web.",
    ]);
  });

  it("says how to name items when a survey has none", async () => {
    const shop = await open();
    const id = shop.add("Ports", undefined, { workflow: "survey" });
    await shop.settle();
    assert.match((await shop.cli("show", `${id}`)).stdout, /no items[^]*"--item"/);
  });

  it("surveys folders and another project, and lists what contradicts", async () => {
    const shop = await open({ files: { "api/port.txt": "80\n", "web/port.txt": "8080\n" } });
    const other = shop.machine.repo("admin", { "port.txt": "9000\n" });
    other.configure({ checks: { test: "true" } });
    await projectAt(shop.context, other.path);
    shop.agents.cast.surveyor = (turn) => {
      const source = join(partOf(turn).replace(/^project:.*/, ""), "port.txt");
      const claim = `The port is ${readFileSync(join(turn.cwd, source), "utf8").trim()}.`;
      return gives({
        summary: "One.",
        entries: [{ claim, source, confidence: "high", sensitive: false }],
      });
    };
    const contradictions = [{ about: "The port", one: "80", other: "8080" }];
    shop.agents.cast.reconciler = () =>
      gives({ summary: "They differ.", contradictions, hasSensitive: true });
    const folders = shop.add("Ports", undefined, { workflow: "survey" });
    await shop.settle();
    assert.match(shop.turns(folders, "reconciler")[0].prompt, /port is 80\.[^]*port is 8080\./);
    const { entries, warnings } = shop.task(folders).proceedings;
    assert.deepEqual(
      entries.map(({ item }) => item?.title),
      ["api/", "web/", undefined],
    );
    assert.deepEqual(entries[2].conclusions[0].fields.contradictions, contradictions);
    assert.match(warnings[0], /credentials or personal data/);

    const flags = ["--workflow", "survey", "--item", "api", "--item", "project:admin", "--json"];
    const { id } = JSON.parse((await shop.cli("add", "More ports", ...flags)).stdout);
    await shop.settle();
    assert.match(shop.turns(id, "reconciler")[0].prompt, /port is 80\.[^]*port is 9000\./);
    assert.equal((await shop.cli("add", "Ports", "--item", "api")).code, 2);
  });
});
