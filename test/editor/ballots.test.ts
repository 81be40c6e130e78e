import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { gives, inTurn, writes } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";
import type { Workbench } from "./workbench";

const FILES = {
  "a.txt": "one\n",
  "src/shop.js": "exports.open = true;\n",
  "package.json": '{ "name": "shop", "private": true }\n',
};
const ROUNDING = "Should tax be rounded on each line, or once on the total?";
const STORAGE = "Should receipts be printed by a package of their own?";
const EXPORTS = "Should exports be a new top-level service?";

const option = (label: string, tradeoff: string, more = {}) => ({ label, tradeoff, ...more });
const advises = (colour: string, question: string, ...options: object[]) => ({
  architect: () => gives({ colour, question, options }),
});
const newPackage = (name: string) =>
  writes({ [`${name}/package.json`]: `{ "name": "${name}", "private": true }\n` });

describe("ballots, vetoes and debts in the packaged extension", function () {
  this.timeout(240_000);
  const rig = useScriptedEditor();
  const cardOf = (ui: Workbench, question: string) =>
    ui.document.getByRole("article", { name: question });

  function scriptTax(marks = {}) {
    const decisions = [{ question: "Where is tax rounded?", choice: "On each line." }];
    rig.script(
      "Add sales tax",
      writes({ "tax.txt": "per line\n" }, gives({ status: "done", summary: "Tax.", decisions })),
      advises(
        "yellow",
        ROUNDING,
        option("Round each line", "Lines add up on paper. A total may be a cent off.", marks),
        option("Round the total", "The total is exact. Lines may not seem to add up."),
      ),
    );
  }

  function scriptPackage(title: string, name: string, question: string) {
    const built = { asBuilt: true, reversible: false };
    rig.script(
      title,
      newPackage(name),
      advises(
        "red",
        question,
        option(
          `Add the ${name} package`,
          "It can ship on its own, and needs its own releases.",
          built,
        ),
        option("Keep it in src", "Nothing new to release. The shop grows by one module."),
      ),
    );
  }

  it("vetoes a landed change with a click, and the revert reaches trunk", async () => {
    const repo = rig.project("vetoed", { ballots: { vetoWindow: "50m" } }, FILES);
    scriptTax({ asBuilt: true });
    await rig.cli(repo, "add", "Add sales tax");
    await rig.cli(repo, "run", "--until-idle");
    const [{ id }] = await rig.tasks(repo);
    assert.equal(repo.read("tax.txt"), "per line\n");
    const ui = await rig.show(repo);
    const card = cardOf(ui, ROUNDING);
    const reason = card.getByRole("textbox");

    await ui.sees(ui.page.locator(".activitybar .badge"), "1");
    await ui.sees(ui.row("Add sales tax"), "open to veto");
    await ui.row("Ballots").click();
    const left = await card.getByRole("timer").innerText();
    assert.match(left, /^4\dm \d+s left to veto$/);
    await card.getByRole("timer").filter({ hasNotText: left }).waitFor();

    await reason.click();
    await ui.page.keyboard.type("Rule 2 says ");
    await rig.cli(repo, "add", "Show tax on receipts", "--after", String(id));
    await ui.sees(card, /Affects 1 later task.*Show tax on receipts has landed\. It depends on #/);
    await ui.page.keyboard.type("once.");
    await card.getByRole("link", { name: `Changes of #${id}` }).click();
    await ui.sees(ui.editor.locator(".multiDiffEditor"), /tax\.txt.*per.line/s);
    await ui.run("Millwright: Show Ballots");
    assert.equal(await reason.inputValue(), "Rule 2 says once.");
    const notices = ui.toasts.or(ui.page.locator('[id="status.notifications"] .codicon-bell-dot'));
    assert.equal(await notices.count(), 0, "a yellow ballot was announced");

    await card.getByRole("button", { name: "Veto and switch to: Round the total" }).click();
    await ui.sees(card, `reverts #${id} through the merge queue`);
    await ui.sees(ui.document.locator("h1"), "Nothing to decide");
    await ui.sees(ui.row("Rework #"), "1 round");
    await ui.screenshot("ballots-vetoed");
    assert.equal(repo.subjects()[1], `Revert #${id}: Add sales tax`);
    assert.equal(existsSync(join(repo.path, "tax.txt")), false);
    assert.match(rig.prompts("Rework #")[0], /Rule 2 says once\.\nInstead: Round the total/);
  });

  it("shows the diff of a file that runs by itself as text, above the buttons", async () => {
    const repo = rig.project("hooked", {}, FILES);
    const scripts = { postinstall: `node -e "${"fetchIcons(); ".repeat(12)}"` };
    const manifest = JSON.stringify({ name: "shop", private: true, scripts }, null, 2);
    rig.script(
      "Fetch icons",
      writes({ "package.json": `${manifest}\n`, ".envrc": "# <img src=x>\n" }),
    );
    await rig.cli(repo, "add", "Fetch icons");
    await rig.cli(repo, "run", "--until-idle");
    const ui = await rig.show(repo);
    await ui.run("Millwright: Show Ballots");
    await ui.sees(cardOf(ui, ".envrc"), /\+# <img src=x>.*"postinstall".*Allow them/s);
    assert.deepEqual(await ui.accessibilityFaults(), []);
    await ui.screenshot("ballots-diff");
  });

  it("offers set-up a secret on a ballot, and takes its value into the secret storage", async () => {
    const setup = 'test "${#NPM_TOKEN}" = 17 || { echo "npm error code E401"; exit 1; }';
    const files = { ...FILES, ".npmrc": "//npm.example.invalid/:_authToken=${NPM_TOKEN}\n" };
    const repo = rig.project("private", { setup }, files);
    await rig.cli(repo, "add", "Use the registry");
    const ui = await rig.show(repo);
    await ui.sees(ui.row("Use the registry"), "Needs access");
    await ui.run("Millwright: Show Ballots");
    const card = cardOf(ui, "Set-up wants to use the secret NPM_TOKEN");
    await card.locator("button[aria-disabled=false]").first().waitFor();
    await ui.screenshot("ballots-access");
    await card.getByRole("button", { name: "Allow" }).click();
    await ui.sees(ui.sideBar, "the engine does not have it");

    await ui.run("Millwright: Store a Secret for Set-up");
    await ui.sees(ui.picker, "The variable that set-up reads");
    await ui.picker.locator("input.input").press("Enter");
    await ui.sees(ui.picker, "The Value of NPM_TOKEN");
    const box = ui.picker.locator("input[type=password]");
    await box.fill("made-up-token-123");
    await box.press("Enter");
    await ui.sees(ui.toasts, "Set-up now gets NPM_TOKEN.");
    await ui.sees(ui.row("Use the registry"), "1 round");
  });

  it("answers a red ballot, whose task lands, and never the card that takes its place", async () => {
    const repo = rig.project("asked", {}, FILES);
    const QUESTIONS = [STORAGE, EXPORTS, "Should the till be a package?", "And the scales?"];
    const TITLES = ["Print receipts", "Export orders", "Open the till", "Weigh fruit"];
    for (const [at, name] of ["receipts", "exports", "till", "scales"].entries())
      scriptPackage(TITLES[at], name, QUESTIONS[at]);
    scriptTax();
    await rig.cli(repo, "add", "Add sales tax");
    const [tax] = await rig.tasks(repo);
    await rig.cli(repo, "add", "Show tax on receipts", "--after", String(tax.id));
    await rig.cli(repo, "add", TITLES[0]);
    await rig.cli(repo, "run", "--until-idle");
    const ui = await rig.show(repo);
    const { keyboard, mouse } = ui.page;
    const cards = QUESTIONS.map((question) => cardOf(ui, question));
    const openOnes = async () => JSON.parse(await rig.cli(repo, "ballots", "--json"));
    const steady = (at: number) => cards[at].locator("button[aria-disabled=false]").first();

    await ui.toasts
      .filter({ hasText: STORAGE })
      .getByRole("button", { name: "Show Ballot" })
      .click();
    await ui.sees(ui.row(TITLES[0]), "Needs a decision");
    await ui.offers(ui.row(TITLES[0]), ["Show Ballots", "Show Changes"]);
    // Its architect did not say which option was built, so the card must.
    const built = cardOf(ui, ROUNDING).getByText("Where is tax rounded? On each line.");
    await built.waitFor({ state: "visible" });
    await steady(0).waitFor();
    assert.deepEqual(await ui.document.locator(".primary span").allInnerTexts(), [
      "Add the receipts package",
    ]);
    await ui.page.mouse.move(0, 0);
    await ui.photograph("ballots-dark");
    await ui.wear("light");
    await ui.photograph("ballots-light");
    await ui.run("View: Close Primary Side Bar");
    await ui.photograph("ballots-light-narrow", 400, 1100);
    await ui.wear("high-contrast");
    await ui.photograph("ballots-high-contrast-narrow", 400, 1100);
    await ui.photograph("ballots-high-contrast");
    await ui.wear("high-contrast-light");
    await ui.photograph("ballots-high-contrast-light");
    await ui.wear("dark");
    await ui.photograph("ballots-dark-narrow", 400, 1100);
    await ui.page.setViewportSize({ width: 1280, height: 800 });

    for (const at of [1, 2, 3]) {
      await rig.cli(repo, "add", TITLES[at]);
      await cards[at].waitFor();
    }
    await steady(0).click();
    await ui.sees(cards[0], "Add the receipts package. Your answer applies to");
    // The second click of a double click, however late it comes.
    await steady(1).hover();
    await mouse.down({ clickCount: 2 });
    await mouse.up({ clickCount: 2 });
    assert.equal((await openOnes()).length, 4);

    await keyboard.down("1");
    await ui.sees(cards[1], "Add the exports package. Your answer applies to");
    await steady(2).waitFor();
    await keyboard.down("1");
    await keyboard.up("1");
    const [till, ...others] = await openOnes();
    assert.deepEqual([till.question, others.length], [QUESTIONS[2], 2]);

    // The page hears nothing until it has answered, as when another window is a moment faster.
    await steady(2).evaluate((button) => {
      const news = MessageEvent.prototype;
      const hearing = Object.getOwnPropertyDescriptor(news, "data");
      Object.defineProperty(news, "data", { value: {}, configurable: true });
      button.addEventListener("click", () => Object.defineProperty(news, "data", hearing));
    });
    await rig.cli(repo, "vote", String(till.id), "approve");
    await steady(2).click();
    await ui.sees(cards[2].getByRole("alert"), /not taken.*You chose: Add the till package/);
    await ui.screenshot("ballots-answered");

    await ui.showQueue();
    for (const title of TITLES.slice(0, 3)) await ui.sees(ui.row(title), "1 round");
    assert.match(repo.read("receipts/package.json"), /receipts/);
    assert.equal(existsSync(join(repo.path, "scales")), false);
  });

  it("takes criteria, amends them, lists debts, and undoes a task after showing what rests on it", async () => {
    const repo = rig.project("amended");
    const findings = [
      "A clearer name would help.",
      "It repeats itself.",
      "It needs a comment.",
    ].map((problem) => ({ path: "b.txt", line: 1, problem, severity: "style" }));
    rig.script("Write b", inTurn(writes({ "b.txt": "bee\n" })), {
      reviewer: () => gives({ verdict: "APPROVED", findings }),
    });
    await rig.cli(repo, "pause");
    const ui = await rig.show(repo);
    const { keyboard } = ui.page;

    await ui.run("Millwright: Add Task");
    await ui.picker.getByPlaceholder(/What should be done/).fill("Write b");
    await ui.choose("Acceptance Criterion");
    await ui.picker.getByPlaceholder(/What must be true/).fill("present: bee");
    await ui.sees(ui.picker, "must say where");
    await ui.answer(/What must be true/, "present: bee in b.txt");
    await ui.sees(ui.picker, /Criterion 1.*present: bee in b\.txt/);
    await ui.answer(/What should be done/);

    await ui.run("Millwright: Edit Task");
    await ui.answer(/Choose a task/);
    await ui.editor.locator(".codelens-decoration").getByText("Save to the Task").waitFor();
    await keyboard.insertText("One word.");
    await ui.editor.locator(".view-line").filter({ hasText: "present:" }).click();
    await keyboard.press("End");
    await keyboard.insertText("\n- exists: b.txt");
    await ui.screenshot("ballots-amend");
    await keyboard.press("Control+Enter");
    await ui.editor.getByRole("tab", { name: /Edit Task/ }).waitFor({ state: "detached" });
    const [{ id, body, criteria }] = await rig.tasks(repo);
    assert.deepEqual([body, criteria], ["One word.", ["present: bee in b.txt", "exists: b.txt"]]);

    await rig.cli(repo, "add", "Build on b", "--after", String(id));
    await rig.cli(repo, "resume");
    await ui.sees(ui.row("Build on b"), "1 round");
    await ui.run("Millwright: Show Task");
    await ui.answer(/Choose a task/, "Write b");
    const page =
      /version 2.*Met.*b\.txt exists.*Not verified.*did not run.*Left to fix.*repeats itself/s;
    await ui.sees(ui.document.locator("body"), page);
    await ui.row("A clearer name").hover();
    await ui.screenshot("ballots-task-page");

    await ui.act(ui.row("A clearer name"), "Leave It Unfixed", { clickCount: 2, delay: 100 });
    await ui.sees(ui.sideBar.locator(".pane-header"), /Left to Fix\s*2$/);
    await rig.cli(repo, "pause");
    await rig.cli(repo, "undo", String(id), "--reason", "Too soon.");
    await ui.act(ui.row("Revert #"), "Cancel Task");
    await ui.sees(ui.row("Revert #"), "Cancelled");
    await rig.cli(repo, "resume");
    await ui.act(ui.row(`#${id} Write b`), "Undo Task");
    await ui.answer(/What was wrong/, "Not wanted.");
    const dialog = ui.page.locator(".monaco-dialog-box");
    await ui.sees(dialog, /Later work depends on it.*Build on b has landed/s);
    await ui.screenshot("ballots-undo");
    await dialog.getByRole("button", { name: "Revert Only" }).click();
    await ui.sees(ui.row("Revert #"), "1 round");
    await ui.sees(ui.row(`#${id} Write b`), "undone by #");
    assert.equal(existsSync(join(repo.path, "b.txt")), false);

    await ui.act(ui.row("It repeats itself"), "Make a Task to Fix It");
    await ui.sees(ui.row("Settle:"), "1 round");
    const left = JSON.parse(await rig.cli(repo, "debts", "--json")).map(({ text }) => text);
    assert.deepEqual(left, ["b.txt:1: It needs a comment."]);
  });
});
