import assert from "node:assert/strict";
import { approve, done, inTurn, revise, writes } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";

const TITLE = "Count to three";
const REPORT = `Adds **three** to \`a.txt\`.

- It follows [the guide](https://example.invalid/guide).
- <img src=x> ![x](https://example.invalid/x.png) [run](command:workbench.action.closeWindow)`;
const FINDING = "Three is missing. <img src=x> [see](command:workbench.action.closeWindow)";

describe("a task's page", function () {
  this.timeout(180_000);
  const rig = useScriptedEditor();

  it("tells the story of each round, and offers the one action that matters", async () => {
    const repo = rig.project("story", { land: { approval: "ask" } });
    const rounds = inTurn(
      writes({ "a.txt": "BROKEN\n" }),
      writes({ "a.txt": "one\ntwo\nfour\n" }),
      writes({ "a.txt": "one\ntwo\nthree\n" }, done(REPORT)),
    );
    rig.script(TITLE, rounds, { reviewer: inTurn(() => revise(FINDING), approve) });
    await rig.cli(repo, "add", TITLE, "--criterion", "exists: a.txt");
    await rig.cli(repo, "run", "--until-idle");
    const ui = await rig.show(repo);
    await ui.run("Millwright: Show Task");
    await ui.answer(/Choose a task/);
    const page = ui.document;
    await ui.sees(page.locator("h1"), TITLE);
    await ui.run("Notifications: Clear All Notifications");
    const standing = page.locator(".standing");
    await ui.sees(standing, /Ready to land/);
    assert.deepEqual(await standing.locator(".controls button").allInnerTexts(), [
      "Approve",
      "Reject",
      "Show Changes",
    ]);
    await ui.sees(page.locator(".marked .passed"), /Met: exists: a\.txt/);
    assert.deepEqual(await page.locator("h3").allInnerTexts(), [
      "Round 3 $0.30",
      "Round 2 $0.30",
      "Round 1 $0.25",
    ]);
    const [third, second, first] = await page.locator(".timeline").allInnerTexts();
    assert.match(third, /Building round 3 puppet-1.*Passed \d+ gates.*Passed: Review/s);
    assert.ok(second.includes(`Failed: Review\na.txt:1: ${FINDING}`), second);
    assert.match(first, /\$0\.25.*Failed: Your checks/s);
    const report = page.locator(".markdown");
    assert.deepEqual(await report.locator("strong, code").allInnerTexts(), ["three", "a.txt"]);
    await ui.sees(report, "<img src=x> Picture: x [run](command:workbench.action.closeWindow)");
    const targets = await page
      .locator("a:not([href='#']), img")
      .evaluateAll((all) => all.map((one) => one.getAttribute("href")));
    assert.deepEqual(targets, ["https://example.invalid/guide", "https://example.invalid/x.png"]);
    await ui.photographThemes("task-page");
    await ui.page.setViewportSize({ width: 1280, height: 1500 });
    await page.getByText("What the builder was told").click();
    assert.match(await page.locator(".timeline pre").innerText(), /BROKEN/);
    await ui.screenshot("task-page-whole");

    await page.getByRole("button", { name: "Approve" }).press("Enter");
    await ui.sees(standing, /Landed as.*Show Changes/s);
    assert.deepEqual(repo.subjects(), [TITLE, "Start"]);
    await page.getByRole("region", { name: "Changed files" }).getByRole("link").click();
    await ui.sees(ui.editor.locator(".multiDiffEditor"), "three");
  });

  it("takes a reply and a rejection's reason to the builder, and is current behind another tab", async () => {
    const repo = rig.project("behind", { land: { approval: "ask" } });
    rig.script("Look away", inTurn(...["1", "2", "3"].map((b) => writes({ b }))));
    await rig.cli(repo, "add", "Look away");
    await rig.cli(repo, "run", "--until-idle");
    const ui = await rig.show(repo);
    await ui.run("Millwright: Show Task");
    await ui.answer(/Choose a task/);
    await ui.sees(ui.frontPage.locator(".standing"), "Ready to land");
    const page = ui.frontPage;
    const isReadyAfter = async (round: number) => {
      await ui.sees(page.locator("h3"), `Round ${round}`);
      await ui.sees(page.locator(".standing"), "Ready to land");
    };
    await page.getByRole("textbox").fill("Use two.");
    await page.getByRole("textbox").press("Control+Enter");
    await isReadyAfter(2);
    await page.getByRole("button", { name: "Reject" }).click();
    await ui.answer("What is wrong with it?", "Use three.");
    await isReadyAfter(3);
    const [, second, third] = rig.prompts("Look away");
    assert.deepEqual([second.includes("Use two."), third.includes("Use three.")], [true, true]);
    await page.getByRole("textbox").fill("And a c.");
    await page.getByRole("button", { name: "Approve" }).click();
    const dialog = ui.page.locator(".monaco-dialog-box");
    await ui.sees(dialog, "Your reply is not sent yet.");
    await dialog.getByRole("button", { name: "Cancel" }).click();

    await ui.run("Millwright: Show Ballots");
    await ui.sees(ui.editor.locator(".tab.active"), "Ballots");
    await ui.act(ui.row("Look away"), "Approve Landing");
    await ui.sees(ui.row("Look away"), "3 rounds");
    await ui.editor.getByRole("tab", { name: /^Task/ }).click();
    await ui.sees(page.locator(".standing"), "Landed as");
    await page.getByRole("button", { name: "Follow Up" }).click();
    await ui.sees(ui.sideBar, "And a c.");
  });
});
