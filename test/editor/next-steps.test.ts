import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { held, writes } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";

describe("the next step, in the packaged extension", function () {
  this.timeout(180_000);
  const rig = useScriptedEditor();
  const settings = () => parse(readFileSync(join(rig.machine.homeRoot, "settings.yaml"), "utf8"));

  it("raises a spent budget from the status bar, follows the work, and shows a clashing file", async () => {
    rig.settings({ concurrency: 1, budget: { dailyUsd: 0 } });
    const repo = rig.project("spent");
    const [first, second] = [
      held(writes({ "b.txt": "b\n" })),
      held(writes({ "a.txt": "theirs\n" })),
    ];
    rig.script("First", first);
    rig.script("Second", second);
    await rig.cli(repo, "add", "First");
    await rig.cli(repo, "add", "Second", "--after", "1");
    const ui = await rig.show(repo);
    await ui.toasts
      .filter({ hasText: "budget of $0.00 is spent" })
      .getByRole("button", { name: "Raise Budget" })
      .waitFor();
    await ui.offers(ui.row("First"), ["Raise Budget", "Cancel Task"]);
    assert.equal(
      await ui.sideBar.locator(".pane-header:visible").count(),
      0,
      "No empty view shows",
    );
    await ui.screenshot("budget-spent");
    const raise = ui.page.locator(".part.statusbar").getByRole("button", { name: /Raise Budget/ });
    await raise.click();
    await ui.answer("Dollars a day", "$20");
    await raise.waitFor({ state: "hidden" });
    assert.deepEqual(settings().budget, { dailyUsd: 20 });

    const panel = ui.page.locator(".part.panel");
    await first.reached;
    await ui.sees(panel, "#1 Building");
    first.release();
    await second.reached;
    await ui.sees(panel.filter({ hasNotText: "#1 " }), "#2 Building");
    assert.equal(await panel.locator(":focus").count(), 0);

    repo.write({ "a.txt": "mine, unsaved to git\n" });
    second.release();
    await ui.toasts.getByRole("button", { name: "Show Your File" }).click();
    await ui.sees(ui.editor.locator(".view-line"), /mine,.unsaved/);
  });

  it("adds a job, and asks again for a timetable that cannot be read", async () => {
    rig.settings();
    const repo = rig.project("scheduled");
    const ui = await rig.show(repo);
    await ui.run("Millwright: Add Job");
    await ui.answer("What should be done each time?", "Update the: dependencies");
    await ui.answer("Choose a workflow", "feature");
    await ui.choose("At other times");
    await ui.answer("30 2 * * 1-5", "nightly");
    await ui.sees(ui.toasts, "cron");
    await ui.answer("30 2 * * 1-5", "0 3 1 1 *");
    await ui.row("update-the-dependencies").waitFor();
    const job = { project: repo.path, task: "Update the: dependencies", workflow: "feature" };
    assert.deepEqual(settings().jobs, { "update-the-dependencies": { ...job, cron: "0 3 1 1 *" } });
  });
});
