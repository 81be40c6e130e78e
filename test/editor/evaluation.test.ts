import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openHomeContext } from "../../src/engine/state/context";
import { installationAt } from "../../src/system/installation";
import { checkout } from "../support/machine";
import { CAST, commitHistory, CONFIG, modelsNamed, SHIPPING, START } from "../support/past-commits";
import { pastRun } from "../support/past-evaluation";
import { held } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";

describe("an evaluation in the packaged extension", function () {
  this.timeout(300_000);
  const rig = useScriptedEditor();

  it("asks first, goes on after a reload, opens an attempt beside the real change, and applies routes", async () => {
    rig.settings(modelsNamed("half", "replays"));
    const builder = held(CAST.builder);
    rig.cast({ ...CAST, builder });
    const repo = rig.project("evaluated", CONFIG, START);
    commitHistory(repo, [SHIPPING]);
    const ui = await rig.show(repo);
    await ui.run("Millwright: Evaluate on This Repository");
    await ui.choose("replays");
    await ui.picker.getByRole("button", { name: "OK" }).click();
    await ui.sees(ui.picker, "How many past commits");
    await ui.picker.locator("input.input").press("Enter");
    const dialog = ui.page.locator(".monaco-dialog-box");
    await ui.sees(
      dialog,
      "20 tasks for half, and 40 reviews for judge. That costs at most $406.00",
    );
    await ui.screenshot("evaluation-consent");
    await dialog.getByRole("button", { name: "Evaluate" }).click();

    const page = ui.document;
    await builder.reached;
    await ui.sees(page.getByRole("status"), /1 of 3: half builds .*Building.*Stop/);
    await ui.screenshot("evaluation-running");
    await ui.reload();
    builder.release();
    await page.getByRole("button", { name: "Evaluate Again" }).waitFor({ timeout: 120_000 });
    await page.getByRole("status").waitFor({ state: "hidden", timeout: 120_000 });
    await ui.sees(page.locator("h1"), "1 of 1 change would have landed wrong");
    assert.equal(rig.prompts(SHIPPING).length, 1);
    await page.getByRole("button", { name: "Wrong, would land" }).click();
    const groups = ui.editor.locator(".editor-group-container");
    await ui.sees(groups.first(), />=\s5000/);
    await ui.sees(groups.last(), /cents\s>\s5000/);
    await ui.screenshot("evaluation-diffs");

    const context = await openHomeContext(
      rig.machine.homeRoot,
      installationAt(checkout),
      rig.machine.env,
    );
    try {
      const run = pastRun({ half: ["1100000000", 0.4], replays: ["1111111110", 1.3] });
      run.routes.medium = ["half", "replays"];
      context.store.evaluations.update(1, { run });
      await ui.run("View: Close All Editors");
      await ui.run("Millwright: Show the Last Evaluation");
      await ui.sees(page.getByRole("rowheader"), "Case <b>0</b>");
      await ui.photograph("evaluation", 1280, 1300);
      await page.getByRole("button", { name: "Use These Routes" }).click();
      await ui.sees(page.locator(".routes"), "In use in this project: medium tasks go to replays");
      await ui.wear("light");
      await ui.photograph("evaluation-light-narrow", 760, 1300);
      await page.getByRole("button", { name: "Undo" }).click();
      await page.getByRole("button", { name: "Use These Routes" }).waitFor();
      assert.equal(context.store.projects.get(1).routes, null);

      // As a killed "millwright evaluate" leaves it.
      context.store.evaluations.update(1, { state: "running" });
      await ui.sees(page.getByRole("status"), "Its sessions may still be running");
      await ui.screenshot("evaluation-interrupted");
      await page.getByRole("button", { name: "Stop" }).click();
      await page.getByRole("button", { name: "Stop" }).waitFor({ state: "hidden" });
      while (context.store.evaluations.stateOf(1) !== "stopped") await sleep(50);
    } finally {
      context.close();
    }
  });
});
