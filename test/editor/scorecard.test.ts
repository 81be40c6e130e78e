import assert from "node:assert/strict";
import { forOperator } from "../../src/core/tasks/wait";
import { type HomeContext, openHomeContext } from "../../src/engine/state/context";
import { projectAt } from "../../src/engine/api/commands/projects";
import { installationAt } from "../../src/system/installation";
import { addPastBallot, addPastLanding, tally } from "../support/past-landings";
import { addPastTask } from "../support/past-work";
import { checkout } from "../support/machine";
import { useScriptedEditor } from "./scripted-editor";
import { THEMES, type Workbench } from "./workbench";

const HOUR_MS = 3_600_000;
const MARKUP = "Escape <img src=x> in product names";

const WORK = [
  ["checkout", "Keep the cart when a payment fails", "A declined card no longer empties the cart."],
  ["search", "Rank exact matches first", "A product whose name is the query now leads."],
  ["checkout", "Show tax before the last step", "The cart now has a line for estimated tax."],
  [null, "Resize photos on upload", "Photos are stored in three sizes, and lists use the least."],
  ["checkout", "Accept gift cards", "A gift card can pay for part of an order."],
  ["search", "Forgive one typo in a query", "Words of five letters or more may be one edit off."],
  ["accounts", "Let customers export their orders", "The account page has a CSV download."],
] as const;

const said = (...notVerified: string[]) => ({ notes: { notVerified } });

/** What the gates and the builder had to say of the task at this place in the night. */
function remarksOn(at: number) {
  const tests = tally("tests", at % 40 === 9 ? "removed" : "added", "keeps the cart", "adds tax");
  const ruby = `Boundaries were not checked in bin/seed-${at}.rb: the language is not covered.`;
  const crossings = {
    12: tally("dependencies", "added", "sharp"),
    30: tally("surface", "added", "giftCard", "redeem"),
    31: tally("surface", "changed", "cartTotal"),
    32: tally("surface", "removed", "legacyTax"),
  }[at];
  const none = ["dependencies", "surface"].flatMap((of) => tally(of, "added").tallies);
  const tallies = [...none, ...(crossings?.tallies ?? [])];
  const unchecked = ["A real payment provider was not called.", "Not tried in Safari."];
  return {
    notVerified: at % 9 === 0 ? [unchecked[at % 2]] : [],
    gates: {
      "weakened-tests": { notes: tests },
      boundaries: { notes: { tallies, notVerified: at % 70 === 5 ? [ruby] : [] } },
      checks: at < 14 ? said("The sandbox was off, for agents and checks alike.") : {},
      leaks: at === 3 ? said("Binary files were not searched for leaks: logo.png.") : {},
      review: {
        ...(at % 3 === 0 && said("The reviewer (middle-1) shares the builder's lineage.")),
        ...(at === 77 && { outcome: "waived" as const }),
      },
    },
  };
}

/** 200 landings, and more of everything else than the page has room for. */
function seedNight(context: HomeContext, projectId: number, commit: string) {
  const { store } = context;
  const ids = Array.from({ length: 200 }, (_, at) => {
    const [stream, title, summary] = WORK[at % WORK.length];
    return addPastLanding(context, projectId, {
      stream,
      title: at === 3 ? MARKUP : title,
      summary,
      commit,
      lines: at === 3 ? [412, 37] : [20 + ((at * 37) % 160), (at * 11) % 40],
      changedAtMs: context.now() - 10 * HOUR_MS + at * 60_000,
      sessions: [{ costUsd: 0.21 }, { costUsd: 0.62, billing: "subscription" }],
      ...remarksOn(at),
    });
  });
  const revert = addPastLanding(context, projectId, { title: "Revert", undoes: ids[4], commit });
  for (const [subject, tests] of [
    [`before-${ids[0]} recipe`, 1184],
    [`after-${revert} recipe`, 1562],
  ] as const)
    store.checkRuns.add({ projectId, purpose: "", subject, failure: null, tests, atMs: 0 });
  for (const text of ["src/cart.ts:41: Rounds twice", "The soft check lint fails", "Slow query"])
    store.backlog.add({
      projectId,
      kind: "debt",
      text,
      detail: "",
      fromTask: ids[77],
      atMs: context.now(),
    });

  const wait = forOperator({ because: "Its checks failed in all 3 rounds.", next: "Retry it." });
  const stuck = addPastTask(context, projectId, {
    title: "Split the orders table",
    state: "failed",
    wait,
  });
  const ballot = (more: object) => addPastBallot(context, projectId, { tasks: [stuck], ...more });
  for (const question of [
    "Add the package stripe, or call its API directly?",
    "Drop the v1 API?",
    "Keep carts in Redis?",
  ])
    ballot({ colour: "red", state: "open", question });
  for (const hours of [14, 16, 20])
    ballot({ colour: "yellow", state: "open", closesAtMs: context.now() + hours * HOUR_MS });
  ballot({ colour: "yellow", state: "vetoed", reason: "Not before the audit." });
  for (let count = 0; count < 11; count++) ballot({});
}

const overflowOf = (ui: Workbench) =>
  ui.document.locator("html").evaluate((root) => ({
    down: root.scrollHeight - root.clientHeight,
    across: root.scrollWidth - root.clientWidth,
  }));

describe("the scorecard in the packaged extension", function () {
  this.timeout(300_000);
  const rig = useScriptedEditor();
  let context: HomeContext;
  after(() => context?.close());

  it("fits a night of 200 tasks on one screen, opens its evidence, and stays until read", async () => {
    const repo = rig.project("shop");
    repo.commit("Change a line", { "a.txt": "one\nthree\n" });
    context = await openHomeContext(
      rig.machine.homeRoot,
      installationAt(checkout),
      rig.machine.env,
    );
    const { id } = await projectAt(context, repo.path);
    const lookedAtMs = context.now() - 11 * HOUR_MS;
    context.store.transaction(() => {
      seedNight(context, id, repo.git("rev-parse", "HEAD"));
      context.store.projects.update(id, { lookedAtMs });
    });

    const ui = await rig.show(repo);
    const page = ui.document;
    const verdict = page.getByRole("heading", { level: 1 });
    const dialog = page.getByRole("dialog");
    const tile = (label: string) => page.locator(".tile").filter({ hasText: label });
    await ui.row("#202").waitFor();
    const atMs = context.now();
    const readings = [{ window: "five_hour", used: 0.74, resetsAtMs: atMs + HOUR_MS, atMs }];
    context.store.channels.update("puppet", { readings });
    await ui.sideBar.hover();
    await ui.sideBar.getByRole("button", { name: "Show Scorecard" }).click();
    await ui.sees(verdict, "199 changes landed (1 despite a failed review) and 1 was taken back");
    await ui.sees(tile("Tests"), "1,184 → 1,562");
    await ui.sees(tile("Quota"), "74% used");
    await ui.sees(page.locator(".changes"), MARKUP);
    assert.equal(await page.locator("img").count(), 0);

    await ui.run("Notifications: Clear All Notifications");
    await ui.page.setViewportSize({ width: 1366, height: 768 });
    for (const theme of THEMES) {
      await ui.wear(theme);
      await ui.screenshot(`scorecard-${theme}`);
      assert.deepEqual(await ui.accessibilityFaults(), [], theme);
      assert.ok(await ui.sideBar.isVisible());
      assert.deepEqual(await overflowOf(ui), { down: 0, across: 0 });
    }
    await ui.page.setViewportSize({ width: 1366, height: 657 });
    await ui.run("Terminal: Create New Terminal");
    await ui.terminal.waitFor();
    await page.locator("html").evaluate(async (root) => {
      while (root.clientHeight > 450) await new Promise(requestAnimationFrame);
    });
    await ui.screenshot("scorecard-laptop");
    assert.deepEqual(await overflowOf(ui), { down: 0, across: 0 });
    await ui.closePanel();
    await ui.page.setViewportSize({ width: 720, height: 1300 });
    await page.locator("body").evaluate(async (body) => {
      while (body.clientWidth > 500) await new Promise(requestAnimationFrame);
    });
    for (const theme of THEMES) {
      await ui.wear(theme);
      await ui.screenshot(`scorecard-${theme}-narrow`);
      assert.equal((await overflowOf(ui)).across, 0);
    }
    await ui.page.setViewportSize({ width: 1280, height: 800 });

    await page.locator(".gaps").getByRole("button", { name: "1 more" }).press("Enter");
    await ui.sees(dialog, "The builder left");
    assert.equal(await dialog.getByText("Quick reviews").count(), 0);
    await ui.screenshot("scorecard-evidence");
    await dialog.getByRole("button", { name: /The builder left/ }).press("Enter");
    await ui.sees(dialog, /^The builder left.*Not tried in Safari/);
    await ui.page.keyboard.press("Escape");
    await dialog.waitFor({ state: "hidden" });

    await rig.cli(repo, "pause");
    await tile("Left to fix").press("Enter");
    await dialog.getByRole("button", { name: "Queue as Task" }).first().click();
    await ui.row("Settle: Slow query").waitFor();
    await ui.sees(tile("Left to fix"), "2 open in all");
    await dialog.getByRole("button", { name: "Close" }).click();

    const tab = ui.editor.locator(".tab.active");
    await page.getByRole("button", { name: "decisions went ahead" }).click();
    await ui.sees(tab, "Ballots");
    await ui.sees(page.locator("article[aria-current=true]"), "left to veto");
    await tab.click({ button: "middle" });
    await page.getByRole("button", { name: "taken back" }).click();
    await ui.sees(tab, "Task 5");
    await tab.click({ button: "middle" });
    await page.getByRole("button", { name: MARKUP }).click();
    await ui.sees(ui.editor.locator(".view-line"), "three");
    await ui.run("Millwright: Show Scorecard");
    await ui.sees(verdict, "199 changes landed");
    assert.ok(context.store.projects.get(id).lookedAtMs > lookedAtMs);
    await ui.reload();
    await ui.sees(verdict, "199 changes landed");

    await ui.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.getByRole("button", { name: "Copy as Markdown" }).click();
    await ui.page.evaluate(async () => {
      while (!(await navigator.clipboard.readText()).startsWith("# 199 changes landed"))
        await new Promise(requestAnimationFrame);
    });

    await page.getByRole("button", { name: "Mark as Read" }).click();
    await ui.sees(verdict, "Nothing new");
    await ui.screenshot("scorecard-nothing-new");
    addPastLanding(context, id, {
      title: "One more",
      summary: "It came in while the page was open.",
    });
    await ui.sees(verdict, "1 change landed");
    await ui.screenshot("scorecard-one");
    await ui.run("View: Close All Editors");
    await verdict.waitFor({ state: "hidden" });
    await ui.run("Millwright: Show Scorecard");
    await page.getByRole("button", { name: "Show Last 24 Hours" }).click();
    await ui.sees(verdict, "200 changes landed");
    await page.getByLabel("Stream").selectOption("accounts");
    await ui.sees(verdict, "28 changes landed");
  });
});
