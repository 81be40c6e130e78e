import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../support/needs";
import { writeFiles } from "../support/machine";
import { claudeBinary, type ModelRequest, type ScriptedModel } from "../support/scripted-model";
import { startScriptedModel, type Step } from "../support/scripted-model";
import { useEditor } from "./editor";
import type { Workbench } from "./workbench";

const TITLE = "Write two files";
const KEY = "made-up-key-for-the-take-over-test";
const SERVER = `require("http").createServer((_, reply) => reply.end(require("fs").readFileSync("mine.txt")))
  .listen(process.env.PORT, "localhost", () => console.log("Serving"));`;

const bash = (command: string, text: string): Step => ({ text, tool: "Bash", input: { command } });

const fromThePage = (ui: Workbench, name: string) =>
  ui.document.getByRole("link", { name }).click();

describe("taking over, in the packaged extension with the real Claude Code", function () {
  this.timeout(420_000);
  const rig = useEditor({ installsVsix: true, env: () => ({ MADE_UP_KEY: KEY }) });
  let model: ScriptedModel | undefined;
  after(() => model?.close());

  it("resumes the builder's conversation in its sandbox, through a reload, and lands", async function () {
    needs(this, "sandbox");
    const repo = rig.machine.repo("shop", { "serve.js": SERVER });
    const browser = { start: "node serve.js", paths: ["web/**"] };
    repo.configure({
      retrospectives: "off",
      checks: { test: "test ! -f half.txt -o -f mine.txt" },
      browser,
    });
    const outside = join(repo.path, "outside.txt");
    const mine = `echo "key=$ANTHROPIC_API_KEY" > mine.txt; touch '${outside}'`;

    let onHalf = () => {};
    const hasWrittenHalf = new Promise<void>((resolve) => (onHalf = resolve));
    const respond = ({ body, raw, turn }: ModelRequest): Step | Promise<Step> => {
      const tools = body.tools?.map(({ name }) => name) ?? [];
      if (tools.length === 0) return { text: "A title" };
      if (!tools.includes("Bash"))
        return { tool: "StructuredOutput", input: { verdict: "APPROVED", findings: [] } };
      if (!tools.includes("StructuredOutput"))
        return raw.includes("On to mine.")
          ? { text: "Mine is written." }
          : bash(mine, "On to mine.");
      if (turn === 0) return bash("echo half > half.txt", "I begin with half.");
      onHalf();
      return new Promise(() => {});
    };
    model = await startScriptedModel(respond);
    const channel = { runner: "claude", path: claudeBinary, baseUrl: model.url };
    rig.machine.settings({ channels: { claude: { ...channel, keyEnv: "MADE_UP_KEY" } } });
    // What an operator who has used Claude Code in this repository has already answered.
    const answered = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [repo.path]: { hasTrustDialogAccepted: true } },
    };
    writeFiles(rig.machine.root, { "user/.claude.json": JSON.stringify(answered) });
    await rig.machine.cli(repo.path, ["add", TITLE]);

    const ui = await rig.editor.open({ folder: repo.path });
    await ui.page.setViewportSize({ width: 1280, height: 1300 });
    await ui.showQueue();
    await ui.sees(ui.terminal, "I begin with half.");
    await hasWrittenHalf;
    await ui.run("Millwright: Take Over in Claude Code");
    await ui.answer(/Choose a task/);
    await ui.sees(ui.terminal, /I begin with half\..*don't ask/s);
    await ui.page.keyboard.type("Now write mine");
    await ui.sees(ui.terminal, "Now write mine");
    await ui.page.keyboard.press("Enter");
    await ui.sees(ui.terminal, "Mine is written.");
    const [headless] = model.requests;
    const typed = model.requests.findLast(({ raw }) => raw.includes("On to mine."));
    assert.equal(typed.session, headless.session);
    assert.match(typed.raw, /The operator has taken this task over/);
    assert.equal(existsSync(outside), false);
    await ui.row(TITLE).click();
    await ui.sees(ui.document.locator(".standing"), "Hand Back");
    await ui.screenshot("take-over");

    await ui.reload();
    await ui.sees(ui.document.locator(".standing"), "You have taken it over.");
    await fromThePage(ui, "Take Over in Claude Code");
    await ui.sees(ui.terminal, "Mine is written.");

    await fromThePage(ui, "Run App from Worktree");
    await ui.sees(ui.terminal, "Serving");
    const notice = await ui.toasts.filter({ hasText: "is starting on" }).innerText();
    const [address] = /http:\/\/localhost:\d+/.exec(notice);
    assert.equal(await (await fetch(address)).text(), "key=\n");
    await ui.screenshot("take-over-app");

    const opened = ui.page.context().waitForEvent("page");
    await fromThePage(ui, "Open Worktree in New Window");
    const window = await opened;
    await window.getByRole("treeitem", { name: "mine.txt" }).waitFor();
    await window.close();

    await ui.document.getByRole("button", { name: "Hand Back" }).click();
    await ui.answer("What did you change?", "Wrote mine.");
    await ui.sees(ui.document.locator(".standing"), "Landed as");
    await ui.sees(ui.document.locator(".timeline"), /Taken over in Claude Code.*cost unknown/);
    await ui.screenshot("take-over-landed");
    assert.deepEqual([repo.read("half.txt"), repo.read("mine.txt")], ["half\n", "key=\n"]);
    assert.deepEqual(repo.git("ls-files").split("\n"), ["half.txt", "mine.txt", "serve.js"]);
    await assert.rejects(fetch(address));
  });
});
