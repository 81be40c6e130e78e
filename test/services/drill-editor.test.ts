import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { sample } from "../../src/drills/sample-project";
import { SUM_PROJECT } from "../support/drills";
import { escalate } from "../support/scripted-agents";
import { useScriptedEditor } from "../editor/scripted-editor";

describe("drills in the packaged extension", function () {
  this.timeout(300_000);
  const rig = useScriptedEditor();

  it("can be cancelled, asks before it tries the models, and shows what it found", async () => {
    const repo = rig.project("drilled", { checks: { test: "sleep 600" } }, SUM_PROJECT);
    const ui = await rig.show(repo);
    await ui.run("Millwright: Drill the Gates");
    const progress = ui.toasts.filter({ hasText: "Running the checks on main" });
    await progress.getByRole("button", { name: "Cancel" }).click();

    repo.configure({ checks: { test: "true" } });
    rig.script(sample.nonsense.title, () => escalate("Grams are not kelvin. ![](pixel.png)"));
    await ui.run("Millwright: Drill the Models Too");
    const dialog = ui.page.locator(".monaco-dialog-box");
    await ui.sees(dialog, "It costs at most $6.00");
    await ui.screenshot("drill-consent");
    await dialog.getByRole("button", { name: "Try the Models" }).click();

    const page = ui.document.locator("body");
    // Every gate's drills run first, which takes long on a busy machine.
    await page.locator("h2").waitFor({ timeout: 180_000 });
    await ui.sees(page.locator("h2"), "The drill found 2 weak spots");
    await ui.sees(page, "No check noticed that src/sum.cjs");
    await ui.sees(page, "Grams are not kelvin. ![](pixel.png)");
    await ui.screenshot("drill");
    assert.deepEqual(readdirSync(join(rig.machine.homeRoot, "worktrees")), []);
  });
});
