import assert from "node:assert/strict";
import { useScriptedEditor } from "./scripted-editor";

describe("arranging things in the packaged extension", function () {
  this.timeout(180_000);
  const rig = useScriptedEditor();

  it("reorders by drag, renames, acts on several rows, and filters", async () => {
    const repo = rig.project("arranged");
    await rig.cli(repo, "pause");
    for (const fruit of ["apple", "banana", "cherry", "damson"])
      await rig.cli(repo, "add", `Stock ${fruit}`);
    const ui = await rig.show(repo);
    const rows = ui.sideBar.getByRole("treeitem").filter({ hasText: /#\d/ });
    const shows = async (...ids: number[]) => {
      const shown = async () =>
        (await rows.allInnerTexts()).map((text) => parseInt(text.trim().slice(1)));
      for (let looks = 0; looks < 300 && String(await shown()) !== String(ids); looks++)
        await ui.page.waitForTimeout(100);
      assert.deepEqual(await shown(), ids);
    };

    await shows(1, 2, 3, 4);
    await ui.row("damson").dragTo(ui.row("banana"));
    await shows(1, 4, 2, 3);
    await ui.row("apple").dragTo(ui.row("cherry"));
    await shows(4, 2, 3, 1);

    await ui.run("Millwright: Rename Task");
    await ui.answer(/Choose a task/, "cherry");
    await ui.answer("Its new title", "Stock plums");
    await ui.row("#3 Stock plums").waitFor();

    for (const fruit of ["damson", "plums"]) await ui.row(fruit).click({ modifiers: ["Control"] });
    await ui.act(ui.row("plums"), "Cancel Task");
    await ui.row("Done").waitFor();
    const states = (await rig.tasks(repo)).map(({ state }) => state);
    assert.deepEqual(states, ["queued", "queued", "cancelled", "cancelled"]);

    await ui.run("Millwright: Filter Queue");
    await ui.answer(/Words of a title/, "PLUM cancelled");
    await shows(3);
    await ui.screenshot("filtered");
    await ui.sideBar.getByRole("treeitem").first().focus();
    await ui.page.keyboard.press("Control+f");
    await ui.picker.getByPlaceholder(/Words of a title/).fill("nothing like it");
    await shows();
    await ui.page.keyboard.press("Escape");
    await shows(3);
    await ui.run("Millwright: Clear Filter");
    await ui.row("banana").waitFor();

    await ui.run("Millwright: Add Task");
    await ui.picker.getByPlaceholder(/What should be done/).fill("Stock figs");
    await ui.choose("Priority");
    await ui.picker.getByRole("textbox", { name: /Priority/ }).fill("7");
    await ui.page.keyboard.press("Enter");
    await ui.choose("Dependencies");
    await ui.choose("Stock banana");
    await ui.picker.getByRole("button", { name: "OK" }).click();
    repo.git("branch", "feat/figs");
    await ui.choose("Branch");
    await ui.choose("feat/figs");
    await ui.choose("Write a Description");
    await ui.editor.locator(".codelens-decoration").getByText("Add to Queue").click();
    await ui.choose("Add as feature");
    await ui.sees(ui.row("Stock figs"), "after #2 · priority 7");
    assert.equal((await rig.tasks(repo)).at(-1).branch, "feat/figs");
  });

  it("completes the config and marks a fault before it is saved", async () => {
    const ui = await rig.show(rig.project("typed"));
    await ui.run("Millwright: Open Project Config");
    await ui.editor.locator(".view-lines").filter({ hasText: "retrospectives" }).click();
    const { keyboard } = ui.page;
    await keyboard.press("Control+End");
    await keyboard.type("checkT");
    await ui.sees(
      ui.page.locator(".suggest-widget .monaco-list-row"),
      /checkTimeout.*default "30m"/,
    );
    await ui.screenshot("completion");
    await keyboard.press("Tab");
    await keyboard.type("soon");
    await ui.run("View: Focus Problems");
    await ui.sees(ui.page.locator(".markers-panel"), "checkTimeout: expected a duration");
  });

  it("has its manual with it, follows a link there, and has no dead link on its details page", async () => {
    const ui = await rig.show(rig.project("manual"));
    await ui.run("Millwright: Open Manual");
    await ui.frontPage.getByRole("link", { name: "Glossary" }).click();
    await ui.sees(ui.frontPage.locator("h1"), /glossary/i);
    await ui.screenshot("manual");

    await ui.run("Extensions: Show Installed Extensions");
    await ui.sideBar
      .locator(".extension-list-item")
      .filter({ hasText: "Millwright" })
      .first()
      .click();
    await ui.sees(ui.frontPage.locator("body"), "Millwright: Open Manual");
    assert.equal(await ui.frontPage.locator("a:not([href='#']), img").count(), 0);
    await ui.screenshot("details");
  });

  it("ticks off its walkthrough on the way to a first landed task", async () => {
    const ui = await rig.show(rig.project("first"));
    await ui.run("Developer: Reset Welcome Page Walkthrough Progress");
    await ui.run("Millwright: Get Started");
    const step = (title: string) =>
      ui.editor.locator(".getting-started-step").filter({ hasText: title });
    await step("Set up your project").locator(".complete").waitFor();
    assert.equal(await step("Add a small task").locator(".complete").count(), 0);
    await step("Add a small task").click();
    await ui.screenshot("walkthrough");
    await step("Add a small task").getByRole("button", { name: "Add Task" }).click();
    // It resembles "Add as bugfix", and a bugfix would not land without a test.
    await ui.answer(/What should be done/, "Add b");
    for (const title of ["Add a small task", "Watch it land"])
      await step(title).locator(".complete").waitFor();
  });
});
