import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { processesIn } from "../support/processes";
import { held, writes } from "../support/scripted-agents";
import { useScriptedEditor } from "./scripted-editor";

describe("quitting the packaged extension with work left", function () {
  this.timeout(300_000);
  const rig = useScriptedEditor();

  it("lands five tasks on the editor's key, leaves no process, and opens on the scorecard", async () => {
    const puppet = { runner: "command", command: rig.command(), keyStored: true, keyEnv: "KEY" };
    rig.settings({ background: true, concurrency: 1, channels: { puppet } });
    const repo = rig.project("shop");
    const titles = ["One", "Two", "Three", "Four", "Five"];
    const keys = [];
    const first = held(writes({ "One.txt": "" }));
    rig.script("One", first);
    for (const title of titles.slice(1))
      rig.script(title, (turn) => (keys.push(turn.env.KEY), writes({ [title]: title })(turn)));
    const ui = await rig.show(repo);
    await ui.run("Millwright: Set Channel Key");
    await ui.choose("puppet");
    await ui.answer("Paste the key", "made-up-stored-key");
    await ui.picker.waitFor({ state: "hidden" });
    for (const title of titles) await rig.cli(repo, "add", title);
    await first.reached;

    await rig.editor.closeWindows();
    const status = async () => JSON.parse(await rig.cli(repo, "status", "--json"));
    while ((await status()).background.length === 0) await sleep(250);
    first.release();
    while (processesIn(rig.machine.homeRoot).length > 0) await sleep(250);
    assert.deepEqual(repo.subjects().toReversed(), ["Start", ...titles]);
    assert.deepEqual(keys, Array(4).fill("made-up-stored-key"));
    const search = ["-r", "made-up-stored-key", rig.machine.homeRoot];
    assert.throws(() => execFileSync("grep", search), { status: 1 });

    const next = await rig.editor.open({ folder: repo.path });
    await next.sees(next.document.locator("body"), "5 changes landed");
    await next.screenshot("after-the-night");
  });
});
