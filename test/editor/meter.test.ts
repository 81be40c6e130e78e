import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { claudeBinary, type ScriptedModel, startScriptedModel } from "../support/scripted-model";
import { windowHeaders, work } from "../support/scripted-work";
import { useEditor } from "./editor";

describe("the meter and channels, in the packaged extension", function () {
  this.timeout(180_000);
  const rig = useEditor({ installsVsix: true });
  let model: ScriptedModel | undefined;
  after(() => model?.close());

  it("warns of a filling window, and a channel added with a stored key takes the work that waits", async () => {
    const resetsAtMs = Date.now() + 2 * 3_600_000;
    model = await startScriptedModel((request) => {
      const isPlan = request.headers.authorization === "Bearer made-up-sign-in";
      return { ...work(request), headers: isPlan ? windowHeaders(0.82, resetsAtMs) : {} };
    });
    const plan = {
      runner: "claude",
      path: claudeBinary,
      baseUrl: model.url,
      env: { CLAUDE_CODE_OAUTH_TOKEN: "made-up-sign-in" },
    };
    rig.machine.settings({ concurrency: 1, sandbox: { mode: "off" }, channels: { plan } });
    const repo = rig.machine.repo("shop", { "a.txt": "one\n" });
    repo.configure({ checks: { test: "true" } });
    for (const title of ["Export orders as CSV", "Print a receipt"])
      await rig.machine.cli(repo.path, ["add", title]);
    const ui = await rig.editor.open({ folder: repo.path });
    await ui.showQueue();

    await ui.sees(ui.row("Print a receipt"), "Resumes at");
    await ui.sees(ui.status, /1 queued · 5-hour 82%, resets in (2h|1h 5\dm)/);
    assert.match(await ui.status.getAttribute("class"), /warning-kind/);
    await ui.sees(
      await ui.hoverStatus(),
      /plan, billed to your Claude subscription[^]*7-day: 10% used[^]*Today: \$0\.01 API-price equivalent/,
    );
    await ui.screenshot("meter");

    await ui.run("Millwright: Add Channel");
    await ui.sees(ui.picker, "Ollama Cloud");
    await ui.screenshot("add-channel");
    await ui.choose("Another Anthropic-compatible endpoint");
    await ui.answer("The endpoint's address", model.url);
    await ui.choose("In the editor");
    await ui.answer("Paste the key", "made-up-stored-key");
    await ui.answer(/The model's id/, "open-1");
    await ui.answer(/Dollars per million/, "10 100");
    await ui.choose("Small tasks, and medium ones");
    await ui.sees(
      ui.toasts,
      'Added the channel "endpoint", billed to the key stored in the editor',
    );

    await ui.sees(ui.row("Print a receipt"), /est\. \$0\.04 \+ \$0\.01 API-price equivalent/);
    await ui.screenshot("channel-added");
    assert.ok(
      model.requests.some(
        ({ headers, body }) =>
          body.model === "open-1" && headers.authorization === "Bearer made-up-stored-key",
      ),
    );
    assert.throws(() => execFileSync("grep", ["-r", "made-up-stored-key", rig.machine.homeRoot]), {
      status: 1,
    });
  });
});
