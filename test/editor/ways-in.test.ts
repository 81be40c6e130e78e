import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { writeFiles } from "../support/machine";
import { needs } from "../support/needs";
import { useScriptedEditor } from "./scripted-editor";

describe("ways in, in the packaged extension", function () {
  this.timeout(180_000);
  const rig = useScriptedEditor();

  it("submits the branch from Source Control, and adds an installed agent as a channel", async function () {
    // The editor takes its PATH from a login shell.
    const profile = `export PATH="${dirname(needs(this, "opencode"))}:$PATH"\n`;
    writeFiles(rig.machine.env.HOME, { ".profile": profile });
    const repo = rig.project("written");
    repo.git("switch", "--quiet", "-c", "mine");
    const tip = repo.commit("Add b by hand", { "b.txt": "bee\n" });
    const ui = await rig.show(repo);
    await ui.page
      .locator(".activitybar")
      .getByRole("tab", { name: /^Source Control/ })
      .click();
    await ui.sideBar
      .locator(".pane-header, .composite.title")
      .filter({ hasText: /changes|source control/i })
      .last()
      .hover();
    await ui.sideBar.getByRole("button", { name: "Submit This Branch" }).click();
    await ui.sees(ui.picker, "Only Check It");
    await ui.screenshot("submit-branch");
    await ui.choose("Check It and Land It on main");
    await ui.sees(ui.row("Add b by hand"), "1 round");
    assert.deepEqual(
      [repo.subjects(), repo.git("rev-parse", "HEAD")],
      [["Add b by hand", "Start"], tip],
    );

    await ui.run("Millwright: Add Channel");
    await ui.sees(ui.picker, /opencode 1\.19\.5 answers/);
    await ui.screenshot("installed-agents");
    await ui.choose("opencode 1.19.5 answers");
    await ui.choose("In an environment variable");
    await ui.answer("The variable's name", "OPENROUTER_API_KEY");
    await ui.answer(/The model's id/, "openrouter/coder");
    await ui.choose("Review what my other channels build");
    await ui.sees(ui.toasts, 'Added the channel "opencode"');
    const { channels, routing } = parse(
      readFileSync(join(rig.machine.homeRoot, "settings.yaml"), "utf8"),
    );
    assert.deepEqual(channels.opencode, {
      runner: "acp",
      command: ["opencode", "acp"],
      keyEnv: "OPENROUTER_API_KEY",
    });
    assert.deepEqual(
      [routing.medium, routing.review],
      [
        ["puppet", "opencode"],
        ["puppet", "opencode"],
      ],
    );
  });
});
