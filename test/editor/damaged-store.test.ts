import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { useEditor } from "./editor";

describe("a damaged store in the editor", function () {
  this.timeout(180_000);
  const rig = useEditor({ installsVsix: true });

  it("is named, and one button goes back to its copy", async () => {
    const repo = rig.machine.repo("shop", { ".millwright/config.yaml": "checks: none\n" });
    for (const args of [["pause"], ["add", "Oil the hinge"], ["run", "--until-idle"]])
      assert.equal((await rig.machine.cli(repo.path, args)).code, 0);
    const state = join(rig.machine.homeRoot, "state");
    writeFileSync(join(state, "millwright.sqlite"), "junk".repeat(1024));

    const ui = await rig.editor.open({ folder: repo.path });
    await ui.sees(ui.toasts, /millwright\.sqlite is damaged/);
    await ui.showQueue();
    await ui.sees(ui.sideBar, "Restore the Store");
    await ui.toasts.getByRole("button", { name: "Restore", exact: true }).click();
    const dialog = ui.page.locator(".monaco-dialog-box");
    await ui.sees(dialog, "back to its copy");
    await dialog.getByRole("button", { name: "Reload Window" }).click();
    await ui.sees(ui.sideBar, "Oil the hinge");
    assert.ok(readdirSync(state).some((name) => name.startsWith("replaced-")));
  });
});
