import assert from "node:assert/strict";
import { lesson, proposal, reflects } from "../support/learning";
import { gives } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";

describe("memory, proposals and jobs in the packaged extension", function () {
  this.timeout(300_000);
  const rig = useScriptedEditor();

  it("shows a lesson, takes an edit of it to the next builder, and flags a broken job", async () => {
    const repo = rig.project("learner", { retrospectives: "always" });
    const notes = [lesson("Prices are in cents", { tags: ["product"] })];
    rig.cast({
      retrospector: () => reflects({ notes, proposals: [proposal("Ban floats in prices")] }),
      librarian: ({ prompt }) =>
        gives({
          summary: "Left it.",
          ambiguous: [{ from: /inbox\/\d+\.md/.exec(prompt)[0], why: "Which day?" }],
          questions: [],
        }),
      reporter: () => gives({ summary: "All is well." }),
    });
    await rig.cli(repo, "add", "Add a discount");
    const ui = await rig.show(repo);
    await ui.sees(ui.row("Ban floats"), "proposed after #1");
    await ui.closePanel();

    await ui.sideBar.getByRole("button", { name: "Memory Section" }).click();
    await ui.row("Prices are in cents").click();
    await ui.sees(ui.editor, /Source:\sa\.txt:1\s\[confirmed\sat/);
    const typeAtEnd = async (text: string) => {
      await ui.editor.locator(".view-lines").click();
      await ui.page.keyboard.press("Control+End");
      await ui.page.keyboard.insertText(text);
      await ui.page.keyboard.press("Control+S");
    };
    await typeAtEnd("Round once, at the end.\n\nTags: vibe");
    await ui.sees(ui.toasts, 'There is no tag "vibe"');
    await ui.page.keyboard.press("Shift+Home");
    await ui.page.keyboard.insertText("Tags: testing");
    await ui.page.keyboard.press("Control+S");
    await ui.sees(ui.row("Prices are in cents"), "product · testing");

    await ui.act(ui.row("proposed after #1"), "Make a Task of an Idea");
    await ui.sees(ui.row(/^#2 Ban floats in prices/), "1 round");
    assert.match(rig.prompts("# Task 2")[0], /Prices are in cents\..*Round once, at the end/);

    await ui.run("Millwright: Add Note to Inbox");
    await ui.answer("What should builders know?", "We never deploy on that day");
    await ui.sees(ui.row("We never deploy"), "needs you");

    const job = { project: "learner", task: "Audit the prices", cron: "0 3 1 1 *" };
    rig.settings({
      jobs: { audit: { ...job, role: "reporter" }, tidy: { ...job, skill: "tidy" } },
    });
    await ui.sees(ui.toasts, 'The job "tidy" is broken');
    await ui.act(ui.row(/^audit/), "Run Job Now");
    await ui.sees(ui.sideBar, /Last: .*, #\d+ done/);
    await ui.closePanel();
    await ui.screenshot("learning");
  });
});
