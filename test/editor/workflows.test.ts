import assert from "node:assert/strict";
import { argues, plans, proposes } from "../support/planning";
import { gives, held, inTurn, type Script } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";

const PROBLEM = "The price list takes four seconds to open";
const APPROACHES = [
  "Cache each price until the catalogue changes.",
  "Send the list a page at a time, and fetch the next page as the shopper scrolls towards it.",
  "Work the prices out when the catalogue is saved.",
];
const FILES = {
  "a.txt": "one\n",
  "billing/rates.txt": "20\n",
  "docs/tax.md": "Tax is 19%.\n",
  "plan.md": "# Receipts\n\n- [x] Choose a printer\n- [ ] Print a receipt\n- [ ] Email a receipt\n",
  "till/keys.txt": "none\n",
};

const model = (id: string, lineage: string) => ({ channel: "puppet", id, lineage });
const finds =
  (claim: string, source: string, sensitive: boolean): Script =>
  () =>
    gives({
      summary: "It states the rate once.",
      entries: [{ claim, source, confidence: "high", sensitive }],
    });

describe("workflows in the packaged extension", function () {
  this.timeout(300_000);
  const rig = useScriptedEditor({
    ash: model("ash-1", "north"),
    birch: model("birch-2", "south"),
    cedar: model("cedar-3", "south"),
  });

  it("shows where a panel stands in its graph, then its proposals side by side", async () => {
    const scores = [6, 9, 4].map((score, at) => ({
      proposal: at + 1,
      score,
      why: "Checked against the code.",
    }));
    const [first, ...others] = APPROACHES.map((summary) => () => proposes(summary));
    const proposing = held(first);
    rig.cast({
      convener: () => gives({ summary: "Shoppers leave before the list has opened." }),
      proposer: inTurn(proposing, ...others),
      picker: () =>
        gives({ summary: "Page the list.", scores, pick: 2, allAgree: false, outcome: "decided" }),
    });
    const ui = await rig.show(rig.project("panel"));
    const page = ui.frontPage;

    await ui.run("Millwright: Start Workflow");
    await ui.choose("Put a problem to several models");
    await ui.answer(/What should be done/, PROBLEM);
    await ui.sees(page.getByRole("status"), "Proposing");
    await ui.run("Notifications: Clear All Notifications");
    await ui.closePanel();
    await page.getByRole("link", { name: "Show Workflow" }).click();
    await ui.sees(ui.editor.locator(".tab.active"), "Workflow of #1");
    await ui.sees(page.locator('[aria-current="step"]'), /^propose.*up to 5 models.*Proposing/);
    await ui.sees(page.locator("main > header"), /It can cost \$\d+\.00 at most/);
    await ui.photographThemes("workflow");

    proposing.release();
    await ui.sees(page.locator("main > header"), "Finished");
    await page.getByRole("link", { name: PROBLEM }).click();
    await ui.sees(page.getByRole("status"), "enters the decision ledger");
    await ui.sees(page.getByRole("region").first(), "Page the list.");
    await ui.sees(page.getByRole("alert"), "Only 2 lineages took part");
    await ui.sees(page.getByRole("row"), /^29Checked/);
    const cards = await page.getByRole("article").all();
    const boxes = await Promise.all(cards.map((card) => card.boundingBox()));
    assert.deepEqual(
      boxes.map((box) => box?.y),
      APPROACHES.map(() => boxes[0]?.y),
    );
    await ui.sees(cards[1], `No. 2birch-2 · south${APPROACHES[1]}`);
    await ui.photographThemes("panel");

    for (const name of ["conversation", "feature"]) {
      await ui.run("Millwright: Show Workflow");
      await ui.answer("Choose a workflow or a task", name);
      await ui.sees(page.locator("h1"), name);
      await ui.screenshot(`workflow-${name}`);
    }
    await ui.sees(
      page.getByRole("region", { name: "build" }),
      /Gates, up to 3 rounds: .*Tests not weakened/,
    );
    await ui.sees(page.locator(".retry"), "a gate fails");

    await ui.reload();
    await ui.sees(page.locator("h1"), "feature");
    await ui.row(/^#1 /).click();
    await ui.sees(page.locator("h1"), PROBLEM);
    assert.equal(await ui.editor.getByRole("tab", { name: /^#1 / }).count(), 1);
  });

  it("leads from a plan's ballot to the plan, and to a board whose dissent is shown", async () => {
    rig.cast({
      planner: () =>
        plans("Receipts", [{ title: "Print a receipt", allow: ["dependency:pdfkit"] }]),
      director: inTurn(
        () => argues("Nobody has asked for paper."),
        () => argues("The format will be ours to keep.", "only with conditions"),
        () => argues("Shoppers want one.", "no objection"),
        () => argues("A printer fails silently."),
      ),
    });
    const repo = rig.project("board");
    await rig.cli(repo, "add", "Give receipts", "--workflow", "specification");
    const ui = await rig.show(repo);
    const page = ui.frontPage;
    const link = (name: string) => page.getByRole("link", { name });

    await ui.toasts
      .filter({ hasText: "File this plan?" })
      .getByRole("button", { name: "Show Discussion" })
      .waitFor();
    await ui.run("Notifications: Clear All Notifications");
    await ui.row("Ballots").click();
    await page.getByText("Task 1 may cross dependency:pdfkit.").waitFor();
    await link("Read or Edit the Plan").click();
    await ui.sees(page.getByRole("article", { name: "Print a receipt" }), "dependency:pdfkit");
    await ui.row("Ballots").click();
    await link("Hear the Case Against").click();
    await ui.closePanel();
    await ui.screenshot("ballot-plan");
    await ui.answer(/Which do you lean to/);
    await ui.sees(page.locator("h1"), 'The case against "Approve"');
    await ui.sees(page.getByRole("article", { name: "Operations" }), "A printer fails silently.");
    assert.deepEqual(await page.locator("article .inline dd").allInnerTexts(), [
      "against",
      "only with conditions",
      "no objection",
      "against",
    ]);
    await ui.closePanel();
    await ui.screenshot("board");

    await ui.row("Ballots").click();
    await page.locator("button.primary[aria-disabled=false]").click();
    await ui.sees(page.getByRole("status"), "Filed 1 task");
    await ui.sees(ui.row("Print a receipt"), "1 round");
  });

  it("surveys the chosen folders, imports a checklist, drops an idea, and offers to refine a vague task", async () => {
    const surveying = held(finds("Tax is 19%.", "docs/tax.md:1", false));
    const contradictions = [
      {
        about: "The rate of tax",
        one: "20%, in billing/rates.txt:1",
        other: "19%, in docs/tax.md:1",
      },
    ];
    const billing = finds("Tax is 20% on every line.", "billing/rates.txt:1", true);
    rig.cast({
      surveyor: (turn) => (turn.prompt.includes("billing/") ? billing : surveying)(turn),
      reconciler: () =>
        gives({ summary: "The docs lag behind the code.", contradictions, hasSensitive: true }),
    });
    const repo = rig.project("survey", {}, FILES);
    const ui = await rig.show(repo);
    const page = ui.frontPage;

    await ui.run("Millwright: Add Task");
    await ui.choose("Another Workflow");
    await ui.choose("Survey folders or projects");
    await ui.choose("Items…");
    for (const folder of ["billing/", "docs/"]) await ui.choose(folder);
    await ui.picker.getByRole("button", { name: "OK" }).click();
    await ui.sees(ui.picker, "billing/, docs/");
    await ui.screenshot("start-survey");
    await ui.answer(/What should be done/, "What is the rate of tax?");
    await ui.sees(ui.row(/^#\d+ docs\//), /item of #\d+ · Surveying/);
    await ui.sees(page.getByRole("row"), /Tax is 20%.*rates\.txt:1highYes/);
    await ui.sees(page.getByRole("list", { name: "Related tasks" }), /docs\/ Surveying/);
    await ui.screenshot("survey-at-work");
    surveying.release();
    await ui.sees(page.getByRole("row"), /The rate of tax20%.*19%/);
    await ui.sees(page.getByRole("alert"), "credentials or personal data");
    await ui.closePanel();
    await ui.screenshot("survey");
    assert.equal(await ui.row("till/").count(), 0);

    await ui.run("Millwright: Pause Queue");
    await ui.run("Millwright: Import Plan");
    await ui.choose("plan.md");
    await ui.sees(ui.picker, /Import 2 tasks from plan\.md, read as a to-do list/);
    await ui.sees(ui.picker, /Choose a printer.*It is done/);
    await ui.sees(ui.picker, "2 Selected");
    await ui.screenshot("import-plan");
    await ui.picker.getByRole("button", { name: "OK" }).click();
    await ui.row("Email a receipt").waitFor();

    await ui.run("Millwright: Note an Idea");
    await ui.answer("What is on your mind?", "Sell gift cards");
    await ui.act(ui.row("Sell gift cards"), "Drop Idea");
    await ui.page.getByRole("button", { name: "Drop", exact: true }).click();
    await ui.row("Sell gift cards").waitFor({ state: "detached" });

    await ui.addTask("Make the till nicer");
    await ui.sees(ui.toasts, "too vague to check");
    await ui.screenshot("intake");
    await ui.toasts.getByRole("button", { name: "Talk It Over" }).click();
    await ui.sees(page.locator("h1"), "Make the till nicer");
    await ui.sees(page.getByRole("status"), "The queue is paused.");
    const tasks = (await rig.tasks(repo)).slice(-4);
    assert.deepEqual(
      tasks.map(({ title, workflow, state }) => [title, workflow, state]),
      [
        ["Print a receipt", "feature", "queued"],
        ["Email a receipt", "feature", "queued"],
        ["Make the till nicer", "feature", "cancelled"],
        ["Make the till nicer", "conversation", "queued"],
      ],
    );
  });
});
