import assert from "node:assert/strict";
import { join } from "node:path";
import { escalate, held, inTurn, writes } from "../support/scripted-agents";
import { writeFiles } from "../support/machine";
import { useScriptedEditor } from "./scripted-editor";

describe("the queue in the packaged extension", function () {
  this.timeout(180_000);
  const rig = useScriptedEditor();

  it("holds a landing for a click, and keeps hostile text as text", async () => {
    const title = "$(zap) [x](command:workbench.action.closeWindow) **b** <img src=x>";
    const repo = rig.project("held", { land: { approval: "ask" } });
    const escalates = () => escalate(`![](pixel.png) ${title}`);
    rig.script(title, inTurn(escalates, writes({ b: "b" })));
    const ui = await rig.show(repo);
    const markup = "a[href*=command], a[data-href], .codicon-zap, img";

    await ui.addTask(title);
    const toast = ui.toasts.filter({ hasText: "needs you" });
    await ui.sees(toast, /\$.?\(zap\) \[x\].?\(command:/);
    assert.equal(await toast.locator(markup).count(), 0);
    await toast.getByRole("button", { name: "Show Ballot" }).click();
    await ui.sees(ui.document.locator("article h2"), title);
    assert.equal(await ui.document.locator("body").locator("a[href*=command], img").count(), 0);
    await ui.document.getByRole("link", { name: title }).click();
    await ui.sees(ui.editor.getByRole("tab"), "Task 1");
    await ui.editor.getByRole("tab", { name: /Ballots/ }).click({ button: "middle" });
    await ui.sees(ui.document.locator("h2"), "History");
    await ui.sees(ui.document.locator("h1"), title);
    assert.equal(await ui.document.locator("a:not([href='#']), img").count(), 0);

    const hover = await ui.tooltip(ui.row(title), "Next:");
    await ui.sees(hover, title);
    assert.equal(await hover.locator(markup).count(), 0);
    await ui.screenshot("escalated");

    await ui.run("Millwright: Send Message");
    await ui.sees(ui.picker, "(zap)");
    assert.equal(await ui.picker.locator(markup).count(), 0);
    await ui.answer(/Choose a task/);
    await ui.answer("A message for the builder", "Go ahead.");

    await ui.document.getByRole("button", { name: "Approve" }).waitFor();
    await ui.sees(ui.status, "1 needs you");
    await ui.sees(ui.document.locator("body"), "You said: Go ahead.");
    assert.deepEqual(repo.subjects(), ["Start"]);
    const actions = ["Show Changes", "Approve Landing", "Reject Landing"];
    await ui.offers(ui.row(title), actions);
    await ui.screenshot("held");
    await ui.act(ui.row(title), "Approve Landing");
    await ui.sees(ui.row(title), "2 rounds");
    assert.deepEqual(repo.subjects(), [title, "Start"]);
  });

  it("shows a slow set-up as it runs, and replays a check", async () => {
    const go = join(rig.machine.root, "go");
    const setup = `echo fetching the world; until [ -e '${go}' ]; do sleep 0.1; done`;
    const repo = rig.project("slow", { setup, checks: { test: "echo 484 tests pass" } });
    rig.script("Wait for it", writes({ b: "b" }));
    const ui = await rig.show(repo);
    await ui.addTask("Wait for it");
    await ui.sees(ui.row("Wait for it"), "Setting up");
    await ui.act(ui.row("Wait for it"), "Show Terminal");
    await ui.sees(ui.terminal, "fetching the world");
    await ui.screenshot("set-up-terminal");

    writeFiles(rig.machine.root, { go: "" });
    await ui.sees(ui.row("Wait for it"), "1 round");
    await ui.run("Millwright: Show Terminal");
    await ui.answer(/Choose a task/);
    await ui.answer(/Choose a session/, "Checking");
    await ui.sees(ui.terminal, "484 tests pass");
  });

  it("tells of a red trunk in one notice, shows why without hovering, and offers the fix", async () => {
    const repo = rig.project("red", {}, { "a.txt": "BROKEN\n" });
    rig.script("Mend it", writes({ "a.txt": "mended\n" }));
    await rig.cli(repo, "add", "Mend it");
    await rig.cli(repo, "add", "Something else");
    const ui = await rig.show(repo);

    await ui.sees(ui.toasts, "2 tasks need you");
    await ui.sees(ui.page.locator(".activitybar .badge"), "2");
    await ui.sees(ui.sideBar.locator(".label-description"), /trunk|main/);
    await ui.screenshot("red-trunk");
    await ui.act(ui.row("Mend it"), "Mark as Fixing Trunk");
    await ui.sees(ui.row("Something else"), "1 round");
    assert.deepEqual(repo.subjects(), ["Something else", "Mend it", "Start"]);

    // The editor restores a diff before any extension has started.
    await ui.row("Mend it").click();
    await ui.sees(ui.editor, /BROKEN.*mended/s);
    await ui.reload();
    await ui.sees(ui.editor, /BROKEN.*mended/s);
  });

  it("leads from a mistyped check to its line, and tells a paused task from a new one", async () => {
    const repo = rig.project("mistyped");
    const config = (test: string) =>
      repo.write({
        ".millwright/config.yaml": `retrospectives: "off"\nchecks:\n  test: ${test}\n`,
      });
    config("npm run tset");
    repo.commit("Add scripts", { "package.json": JSON.stringify({ scripts: { test: "true" } }) });
    const build = held(writes({ "b.txt": "b\n" }));
    rig.script("Half", build);
    await rig.cli(repo, "add", "Half");
    const ui = await rig.show(repo);

    await ui.sees(ui.toasts, "cannot run here");
    const buttons = ui.toasts.locator(".monaco-text-button");
    assert.deepEqual(await buttons.allInnerTexts(), ["Open Config", "Show Task"]);
    await buttons.first().click();
    await ui.sees(ui.page.locator(".part.statusbar"), "Ln 3, Col 3");

    config("'true'");
    await build.reached;
    await rig.cli(repo, "pause");
    await rig.cli(repo, "add", "Fresh");
    build.release();
    await ui.sees(ui.row("Half"), "Part done, round 1");
    await ui.row("Half").locator(".codicon-debug-pause").waitFor();
    await ui.row("Fresh").locator(".codicon-circle-large-outline").waitFor();

    config('"true');
    await ui.sees(ui.sideBar, "The config has an error");
    await ui.run("View: Close All Editors");
    await ui.run("Millwright: Add Task");
    await ui.sees(ui.toasts, "is not closed");
    await buttons.first().click();
    await ui.sees(ui.page.locator(".part.statusbar"), "Ln 3, Col 9");
  });

  it("only detaches when a terminal is closed, and leaves it closed", async () => {
    const repo = rig.project("watched");
    const [first, second] = [held(writes({ b: "b" })), held(writes({ c: "c" }))];
    rig.script("First", first);
    rig.script("Second", second);
    const ui = await rig.show(repo);
    await ui.addTask("First");
    await ui.sees(ui.terminal, "First");
    await ui.run("Terminal: Kill All Terminals");
    await ui.terminal.waitFor({ state: "detached" });

    await ui.addTask("Second");
    await ui.sees(ui.row("Second"), "Building");
    await ui.row("Second").click();
    await ui.sees(ui.terminal, "Second");
    assert.equal(
      await ui.page.locator(".terminal-tabs-entry:visible").count(),
      0,
      "a second terminal",
    );

    second.release();
    first.release();
    await ui.sees(ui.row("First"), "1 round");
    await ui.sees(ui.row("Second"), "1 round");
    assert.equal(repo.subjects().length, 3);
  });

  it("adds from a selection and from a description, losing no text to a refusal", async () => {
    const repo = rig.project("written");
    await rig.cli(repo, "pause");
    const ui = await rig.show(repo);
    const { keyboard } = ui.page;

    await keyboard.press("Control+p");
    await ui.picker.locator("input.input").fill("a.txt");
    await ui.choose("a.txt");
    await ui.editor.getByText("two").dblclick({ position: { x: 5, y: 5 } });
    await ui.run("Millwright: Add Task from Selection");
    await ui.picker.getByPlaceholder(/What should be done/).fill("Spell it out");
    await ui.choose("Priority");
    await ui.sees(ui.picker, "Higher goes first");
    await ui.picker.locator("input.input").fill("3");
    await keyboard.press("Enter");
    await ui.choose("Add as bugfix");
    await ui.sees(ui.row("Spell it out"), "priority 3");

    await ui.run("Millwright: Add Task from Markdown Description");
    const submit = ui.editor.locator(".codelens-decoration").getByText("Add to Queue");
    await submit.waitFor();
    await keyboard.insertText(`${"long ".repeat(70)}\n\nEvery word matters.`);
    await submit.click();
    await ui.answer(/What should be done/);
    await ui.sees(ui.toasts, "over the limit of 300 characters");
    await ui.sees(ui.editor, "Every word matters.");
    await ui.screenshot("draft");
    await ui.picker.getByPlaceholder(/What should be done/).fill("A short title");
    await ui.choose("Dependencies");
    await ui.choose("Spell it out");
    await ui.answer(/must land first/);
    await ui.answer(/What should be done/);
    await ui.sees(ui.row("A short title"), "after #");
    await ui.editor.getByRole("tab", { name: /New Task/ }).waitFor({ state: "detached" });
    await ui.act(ui.row("A short title"), "Move to Front");
    await ui.sees(ui.row("A short title"), "priority 4");

    const [selected, described] = await rig.tasks(repo);
    assert.equal(selected.workflow, "bugfix");
    assert.equal(selected.body, "In a.txt, line 2:\n\n```plaintext\ntwo\n```");
    assert.equal(described.body, "Every word matters.");
    assert.deepEqual(described.after, [selected.id]);
  });

  it("shows each project of a workspace, and a config typo made outside the editor", async () => {
    const [api, site] = [rig.project("api"), rig.project("site")];
    const folders = [api, site].map(({ path }) => ({ path }));
    writeFiles(rig.machine.root, { "both.code-workspace": JSON.stringify({ folders }) });
    const ui = await rig.editor.open({ workspace: join(rig.machine.root, "both.code-workspace") });
    await ui.reloadUntilFoldersLoad();
    await ui.status.waitFor();
    await ui.showQueue();

    await ui.act(ui.row("site"), "Pause Queue");
    await ui.run("Millwright: Add Task");
    await ui.sees(ui.picker, site.path);
    await ui.choose("site");
    await ui.answer(/What should be done/, "Only here");
    await ui.sees(ui.status, "paused, 1 queued");
    assert.deepEqual(await rig.tasks(api), []);
    await ui.run("Millwright: Set Size");
    await ui.answer(/Choose a task/);
    await ui.answer(/#\d+ is /, "large");
    await ui.sees(ui.page.locator(".part.statusbar"), "is large");
    await ui.run("Millwright: Set Budget");
    await ui.answer(/Choose a task/);
    await ui.answer(/Dollars that it may spend/, "2.5");
    await ui.sees(ui.page.locator(".part.statusbar"), "may spend $2.50");
    await ui.act(ui.row("Only here"), "Cancel Task");
    await ui.sees(ui.row("Only here"), "Cancelled");

    api.write({ ".millwright/config.yaml": "checks: none\ntrnk: main\n" });
    await ui.sees(ui.row("api"), "Config error");
    await ui.page.keyboard.press("Control+Shift+m");
    await ui.sees(ui.page.locator(".markers-panel"), /Did you mean "trunk".*Ln 2, Col 1/s);
    await ui.screenshot("workspace");
    api.write({ ".millwright/config.yaml": "checks: none\n\ntrunk: mian\n" });
    await ui.sees(ui.page.locator(".markers-panel"), /mian.*Ln 3/s);
    api.configure({ checks: "none" });
    await ui.sees(ui.page.locator(".markers-panel"), "No problems have been detected");
  });
});
