import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { proposal } from "../support/learning";
import { needs } from "../support/needs";
import { claudeBinary, type ModelRequest, type ScriptedModel } from "../support/scripted-model";
import { startScriptedModel, type Step } from "../support/scripted-model";
import { useEditor } from "./editor";

const TITLE = "Greet by name";
const FINDING = "An empty name gives a bare comma.";

const write = (code: string): Step => ({
  text: "I will add greet.js.",
  tool: "Bash",
  input: { command: `echo '${code}' > greet.js`, description: "Write it" },
});
const report = (input: object): Step => ({ tool: "StructuredOutput", input });
const built = {
  status: "done",
  summary: "Add greet().",
  decisions: [],
  notVerified: ["Other scripts."],
};
const done = report(built);
const answered = report({ ...built, answers: [{ finding: 1, answer: "It has a default now." }] });

describe("a first task, in the packaged extension with the real Claude Code", function () {
  this.timeout(420_000);
  const rig = useEditor({
    installsVsix: true,
    env: () => ({ MADE_UP_KEY: "made-up-key-for-tests" }),
  });
  let model: ScriptedModel | undefined;
  let letBuilderFinish = () => {};
  const mayFinish = new Promise<void>((resolve) => (letBuilderFinish = resolve));
  after(() => model?.close());

  /** A list of steps for each process, in the order that they start. */
  const sessions: Step[][] = [
    [write("exports.greet = (name) => `Hello, ${name}`;"), { text: "Noted." }, done],
    [report({ verdict: "REVISE", findings: [{ path: "greet.js", line: 1, problem: FINDING }] })],
    [write('exports.greet = (name) => `Hello, ${name || "friend"}`;'), answered],
    [report({ verdict: "APPROVED", findings: [] })],
    [report({ summary: "An edge was missed.", proposals: [proposal("Test empty input")] })],
  ];
  const started = () => [...new Set(model?.requests.map(({ session }) => session))];
  const respond = async ({ session, turn }: ModelRequest) => {
    const at = started().indexOf(session);
    if (at === 0 && turn === 1) await mayFinish;
    return sessions[at][turn] ?? done;
  };

  it("is set up, added, watched through a reload, revised once, and landed", async function () {
    needs(this, "sandbox");
    model = await startScriptedModel(respond);
    const channel = { runner: "claude", path: claudeBinary, baseUrl: model.url };
    rig.machine.settings({ channels: { claude: { ...channel, keyEnv: "MADE_UP_KEY" } } });
    const repo = rig.machine.repo("café shop", {
      "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
      ".gitignore": ".env\n",
    });
    repo.write({ ".env": "SECRET=1\n" });
    const ui = await rig.editor.open({ folder: repo.path });
    const { keyboard } = ui.page;

    await ui.showQueue();
    await ui.sees(ui.sideBar, "Set Up This Project");
    await ui.screenshot("welcome");
    await ui.run("Millwright: Set Up This Project");
    await ui.sees(ui.picker, "npm test");
    await ui.screenshot("set-up");
    await ui.answer("Press Enter to accept");
    await ui.sees(ui.picker, "Copy .env");
    await ui.screenshot("set-up-permissions");
    await ui.answer(/Tick what you allow/);
    await ui.sees(ui.editor, "npm test");
    assert.doesNotMatch(repo.read(".millwright/config.yaml"), /^copy:/m);
    assert.match(
      readFileSync(join(rig.machine.homeRoot, "settings.yaml"), "utf8"),
      /hosts: \[ ?\S/,
    );

    await ui.sees(ui.sideBar, "The queue is empty");
    await ui.run("Millwright: Add Task");
    await ui.picker.getByPlaceholder(/What should be done/).fill(TITLE);
    await ui.screenshot("add-task");
    await keyboard.press("Enter");
    await ui.sees(ui.toasts, "Work goes on in the background");
    await ui.sees(ui.terminal, "I will add greet.js.");
    await ui.sees(ui.row(TITLE), "Building");
    assert.equal(await ui.page.locator(".xterm.focus").count(), 0, "the terminal took the focus");

    await ui.reload();
    // The editor may have filled the empty panel with a shell, which then stays in front.
    await ui.sees(ui.page.locator(".part.panel"), "#1 Building");
    await ui.row(TITLE).click();
    await ui.sees(ui.terminal, "I will add greet.js.");
    await ui.terminal.click({ force: true });
    await keyboard.type("source stray-command\n");
    await keyboard.press("Control+c");
    await keyboard.press("Control+r");
    await ui.sees(ui.terminal, "Enter sends");
    await keyboard.type("Keep it to one line.\n");
    await ui.sees(ui.terminal, "You: Keep it to one line.");
    await ui.screenshot("terminal");
    letBuilderFinish();

    await ui.sees(ui.row("Test empty input"), "proposed after #1");
    await ui.sees(ui.row(TITLE), "2 rounds");
    assert.deepEqual(repo.subjects(), [TITLE, "Start"]);
    assert.match(repo.read("greet.js"), /friend/);
    assert.equal(started().length, sessions.length, "one agent for each session, reload or not");
    const sent = model.requests.map(({ raw }) => raw).join();
    assert.ok(sent.includes("Keep it to one line.") && sent.includes(FINDING));
    assert.ok(!sent.includes("stray-command"));

    await ui.row(TITLE).click();
    await ui.sees(ui.editor.locator(".multiDiffEditor"), /greet\.js.*friend/s);
    await ui.screenshot("diff");
    await ui.act(ui.row(TITLE), "Show Task");
    await ui.sees(ui.document.locator("body"), /Not verified.*Other scripts.*Failed.*bare comma/s);
    await ui.screenshot("task-page");
  });
});
