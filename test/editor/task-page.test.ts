import assert from "node:assert/strict";
import manifest from "../../package.json";
import { nextActions } from "../../src/vscode/queue/actions";
import { approve, done, inTurn, revise, writes } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";

const TITLE = "Count to three";
const FINDING = "Three is missing. <img src=x> [see](command:workbench.action.closeWindow)";

describe("a task's page", function () {
  this.timeout(180_000);
  const rig = useScriptedEditor();

  it("names each action as its button does", () => {
    const { commands, menus } = manifest.contributes;
    for (const [name, title] of Object.entries(nextActions)) {
      const isIt = ({ command }: { command: string }) => command === `millwright.${name}`;
      assert.equal(commands.find(isIt)?.title, title);
      assert.ok(menus["editor/title"].find(isIt)?.when.endsWith(`millwright.next.${name}`), name);
    }
  });

  it("tells the story of each round, and offers the one action that matters", async () => {
    const repo = rig.project("story", { land: { approval: "ask" } });
    const rounds = inTurn(
      writes({ "a.txt": "BROKEN\n" }),
      writes({ "a.txt": "one\ntwo\nfour\n" }),
      writes({ "a.txt": "one\ntwo\nthree\n" }, done("Adds the third number to the list.")),
    );
    rig.script(TITLE, rounds, { reviewer: inTurn(() => revise(FINDING), approve) });
    await rig.cli(repo, "add", TITLE, "--criterion", "exists: a.txt");
    await rig.cli(repo, "run", "--until-idle");
    const ui = await rig.show(repo);
    await ui.run("Millwright: Show Task");
    await ui.answer(/Choose a task/);
    const page = ui.document;
    await ui.sees(page.locator("h2"), TITLE);
    await ui.run("Notifications: Clear All Notifications");
    const standing = page.locator(".standing");
    await ui.sees(standing, /Ready to land.*Approve Landing/s);
    await ui.sees(page.locator(".marked .passed"), /Met: exists: a\.txt/);
    assert.deepEqual(await page.locator("h4").allInnerTexts(), [
      "Round 3 $0.30",
      "Round 2 $0.30",
      "Round 1 $0.25",
    ]);
    const [third, second, first] = await page.locator(".timeline").allInnerTexts();
    assert.match(third, /Building round 3 puppet-1.*Sized.*Passed \d+ gates.*Passed: review/s);
    assert.ok(second.includes(`Failed: review\na.txt:1: ${FINDING}`), second);
    assert.match(first, /\$0\.25.*Failed: checks/s);
    assert.equal(await page.locator("body").locator("a, img").count(), 0);
    await ui.photographThemes("task-page");
    await ui.page.setViewportSize({ width: 1280, height: 1500 });
    await page.getByText("What the builder was told").click();
    assert.match(await page.locator(".timeline pre").innerText(), /BROKEN/);
    await ui.screenshot("task-page-whole");

    const button = (name: string) => ui.editor.getByRole("button", { name });
    await button("Approve Landing").click();
    await ui.sees(standing, /Landed as.*Show Changes/s);
    assert.deepEqual(repo.subjects(), [TITLE, "Start"]);
    await button("Approve Landing").waitFor({ state: "detached" });
    await button("Show Changes").click();
    await ui.sees(ui.editor.locator(".multiDiffEditor"), "three");
  });

  it("is still current when its tab comes back from behind another", async () => {
    const repo = rig.project("behind", { land: { approval: "ask" } });
    rig.script("Look away", writes({ b: "b" }));
    await rig.cli(repo, "add", "Look away");
    await rig.cli(repo, "run", "--until-idle");
    const ui = await rig.show(repo);
    await ui.run("Millwright: Show Task");
    await ui.answer(/Choose a task/);
    await ui.sees(ui.frontPage.locator(".standing"), "Ready to land");
    await ui.act(ui.row("Look away"), "Approve Landing");
    await ui.sees(ui.frontPage.locator(".standing"), "Landed as");

    await ui.run("Millwright: Show Ballots");
    await ui.sees(ui.editor.locator(".tab.active"), "Ballots");
    await ui.sees(ui.frontPage.locator("h1"), "Nothing to decide");
    await ui.editor.getByRole("tab", { name: /^Task/ }).click();
    await ui.sees(ui.frontPage.locator(".standing"), "Landed as");
  });
});
