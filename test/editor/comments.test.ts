import assert from "node:assert/strict";
import { gives, inTurn, revise, writes } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";
import type { Workbench } from "./workbench";

const TITLE = "Count on";
const STYLE = "Use digits. ![](x.png) [see](command:workbench.action.closeWindow)";

const thread = (ui: Workbench, text: string) =>
  ui.editor.locator(".review-widget").filter({ hasText: text });

async function comment(ui: Workbench, line: string, text: string) {
  await ui.editor.locator(".editor.modified .view-line").filter({ hasText: line }).first().hover();
  await ui.editor.locator(".editor.modified .comment-range-glyph.line-hover").click();
  await write(ui, text);
}

async function write(ui: Workbench, text: string) {
  await ui.editor.locator(".review-widget .monaco-editor.focused").waitFor();
  await ui.page.keyboard.insertText(text);
  await ui.page.keyboard.press("Control+Enter");
  await ui.sees(thread(ui, text), "Not sent yet");
}

describe("comments on a task's diff", function () {
  this.timeout(300_000);
  const rig = useScriptedEditor();

  it("show the reviewer's findings, and take the operator's to the builder as one round", async () => {
    const repo = rig.project("comments", { land: { approval: "ask" } });
    const findings = [{ path: "a.txt", line: 3, problem: STYLE, severity: "style" }];
    const build = inTurn(
      writes({ "a.txt": "uno\ntwo\n" }),
      writes({ "a.txt": "one\ntwo\nthree\nfour\nfive\n" }),
      writes({ "a.txt": "one\ntwo\nthree\n" }),
    );
    const reviewer = inTurn(
      () => revise("That is Spanish."),
      () => gives({ verdict: "APPROVED", findings }),
    );
    rig.script(TITLE, build, { reviewer });
    await rig.cli(repo, "add", TITLE);
    await rig.cli(repo, "run", "--until-idle");
    const ui = await rig.show(repo);
    await ui.page.setViewportSize({ width: 1400, height: 1100 });
    await ui.row(TITLE).click();

    await ui.sees(thread(ui, STYLE), /Does not block.*Review of round 2/s);
    assert.equal(await thread(ui, STYLE).locator(".comment-body").locator("a, img").count(), 0);
    await ui.run("Comments: Focus on Comments View");
    await ui.sees(ui.page.locator(".comments-panel"), "That is Spanish.");
    await ui.screenshot("comments-findings");
    await ui.closePanel();

    await ui.editor.locator(".editor.modified .view-line").filter({ hasText: "five" }).click();
    await ui.run("Millwright: Comment on Line");
    await ui.answer("A comment on line 5", "Too far.");
    await ui.sees(thread(ui, "Too far."), "Not sent yet");
    await comment(ui, "four", "A slip.");
    await thread(ui, "A slip.").getByRole("button", { name: "Delete Comment" }).click();
    await comment(ui, "four", "Stop at three.");
    await thread(ui, STYLE).getByRole("button", { name: "Tell the builder…" }).click();
    await write(ui, "Words are fine.");
    await ui.screenshot("comments-unsent");
    assert.equal(rig.prompts(TITLE).length, 2, "nothing is sent until the operator says so");

    await ui.reload();
    await ui.sees(thread(ui, STYLE), "round 2");
    await ui.sees(thread(ui, "Words are fine."), "Not sent yet");
    assert.equal(await thread(ui, "Review of round 2").count(), 1);
    await thread(ui, "Words are fine.")
      .getByRole("button", { name: "Send Comments to Builder" })
      .click();
    await ui.sees(ui.toasts, "Sent 3 comments");
    await thread(ui, "Stop at three.").waitFor({ state: "detached" });
    await rig.cli(repo, "run", "--until-idle");
    const [, , prompt, another] = rig.prompts(TITLE);
    assert.match(
      prompt,
      /2\. a\.txt:4, which reads "four": Stop at three\.\n +3\. a\.txt:5.*Too far/,
    );
    assert.match(prompt, /1\. a\.txt:3.*Words are fine\.\s+\(In reply to the finding "Use digits/);
    assert.doesNotMatch(prompt, /A slip/);
    assert.equal(another, undefined);
  });

  it("lands only the task that was clicked, as it was shown, and never past a comment", async () => {
    const repo = rig.project("approvals", { land: { approval: "ask" } });
    rig.script("Paint", inTurn(writes({ "a.txt": "red\n" }), writes({ "a.txt": "blue\n" })));
    for (const title of ["Paint", "Sand", "Wax"]) await rig.cli(repo, "add", title);
    await rig.cli(repo, "run", "--until-idle");
    const ui = await rig.show(repo);
    const dialog = ui.page.locator(".monaco-dialog-box");
    const outlined = ui.frontPage.locator("article[aria-current=true]");

    await ui.row("Paint").click();
    await ui.editor.locator(".editor.modified .view-line").filter({ hasText: "red" }).click();
    await ui.run("Millwright: Comment on Line");
    await ui.answer("A comment on line 1", "Blue, please.");
    await ui.sees(thread(ui, "Blue, please."), "Not sent yet");
    await ui.act(ui.row("Paint"), "Approve Landing");
    await ui.sees(dialog, "has 1 comment that you have not sent");
    await ui.screenshot("approve-unsent");
    await dialog.getByRole("button", { name: "Send Comments to Builder" }).click();
    await ui.toasts.getByRole("button", { name: "Approve" }).click();
    await ui.sees(ui.toasts, "has changed since you opened its diff");
    const label = ui.editor.locator(".editor.modified .view-line span[class*=ced-]").first();
    assert.match(
      await label.evaluate((one) => getComputedStyle(one, "::before").content),
      /Outdated/,
    );
    await ui.screenshot("diff-outdated");
    await ui.act(ui.row("Paint"), "Show Changes");
    await ui.sees(ui.editor.locator(".editor.modified"), "blue");
    assert.equal(await ui.editor.getByRole("tab", { name: /Paint/ }).count(), 1);

    await ui.row("Paint").hover();
    const button = await ui.row("Paint").getByRole("button", { name: "Approve" }).boundingBox();
    await ui.page.mouse.dblclick(button.x + 8, button.y + 8, { delay: 130 });
    await ui.sees(ui.row("Paint"), "2 rounds");
    const states = (await rig.tasks(repo)).map(({ state }) => state);
    assert.deepEqual([states, repo.read("a.txt")], [["done", "waiting", "waiting"], "blue\n"]);

    // First the page is opened by the click, and then it is in sight with the focus on another card.
    for (const title of ["Wax", "Sand", "Wax"]) {
      await ui.row(title).click({ button: "right" });
      await ui.page.getByRole("menuitem", { name: "Show Ballots" }).click({ delay: 200 });
      await ui.sees(outlined.filter({ has: ui.frontPage.locator("[aria-disabled=false]") }), title);
      await outlined.locator("h2").click();
    }
  });

  it("show a fault that no test noticed on its line, and a row and a page say unproven", async () => {
    const test = 'require("node:test")("loads", () => require("../cart"));\n';
    const files = { "cart.js": "exports.sum = (a, b) => a + b;\n", "test/cart.test.js": test };
    const repo = rig.project("unproven", { checks: { test: "node --test" } }, files);
    const shipping = "exports.shipping = (total) => total >= 50;\n";
    rig.script("Ship", writes({ "cart.js": files["cart.js"] + shipping }));
    await rig.cli(repo, "add", "Ship");
    await rig.cli(repo, "run", "--until-idle");
    const ui = await rig.show(repo);
    await ui.sees(ui.row("Ship"), "unproven");
    await ui.act(ui.row("Ship"), "Show Task");
    await ui.sees(ui.document.locator("body"), "Unproven. It comes with no test.");
    await ui.screenshot("proof-page");
    await ui.act(ui.row("Ship"), "Show Changes");
    await ui.sees(thread(ui, "`>=` became `>` and no test noticed."), "Proof of round 2");
    await ui.screenshot("proof-comment");
  });
});
