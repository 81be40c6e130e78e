import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { useScriptedEditor } from "../editor/scripted-editor";
import { startGitea } from "../support/forges/gitea";
import { needs } from "../support/needs";

describe("a forge in the packaged extension", function () {
  this.timeout(400_000);
  const rig = useScriptedEditor();
  let gitea: Awaited<ReturnType<typeof startGitea>>;
  before(async function () {
    gitea = await startGitea(needs(this, "gitea"));
  });
  after(() => gitea?.stop());

  it("connects to Gitea, imports an issue, and follows its pull request to the merge", async () => {
    const hosted = await gitea.create();
    const url = `http://127.0.0.1:${gitea.port}`;
    const repo = rig.project("team", { land: { via: "pull-request", ci: ["build"], poll: "1s" } });
    repo.git("remote", "add", "origin", `${url}/${hosted.path}.git`);
    repo.git("push", "--quiet", hosted.gitUrl, "main");
    await hosted.openIssue("writer", "Paint the door", "Any colour.", ["ready"]);
    await hosted.openIssue("reader", "Add my key", "", ["ready"]);
    const ui = await rig.show(repo);

    await ui.run("Millwright: Connect Forge");
    await ui.choose("Gitea");
    await ui.answer("The forge's address", url);
    await ui.answer(/Paste a token/, gitea.token);
    await ui.sees(ui.toasts, /Writes to .*shop-1 as owner/);
    assert.ok(
      !readFileSync(join(rig.machine.homeRoot, "settings.yaml"), "utf8").includes(gitea.token),
    );

    await ui.run("Millwright: Import Issues");
    await ui.answer(/Their numbers/, "ready");
    await ui.sees(ui.toasts, "Issue 2 was not imported");
    const row = ui.row("Paint the door");
    await ui.sees(row, "Pull request 3");
    await ui.sees(ui.sideBar, "CI has not reported: build");
    assert.ok((await ui.inlineActions(row)).includes("Open Pull Request"));
    await row.click();
    await ui.sees(ui.document.locator(".standing"), "CI has not reported: build");
    await ui.closePanel();
    await ui.screenshot("pull-request");

    await hosted.report((await hosted.pulls())[0].head, "build", "success");
    await ui.sees(row, "1 round");
    assert.equal((await hosted.pulls())[0].state, "merged");
  });
});
