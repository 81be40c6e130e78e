import assert from "node:assert/strict";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { openSqlite } from "../../src/system/sqlite";
import { needs } from "../support/needs";
import { useEditor } from "./editor";

describe("a newcomer to the packaged extension", function () {
  this.timeout(180_000);
  const rig = useEditor({ installsVsix: true });

  it("is led from a bare folder to set-up, with no engine started", async () => {
    const folder = join(rig.machine.root, "bare");
    mkdirSync(folder);
    const ui = await rig.editor.open({ folder });
    await ui.showQueue();
    await ui.sees(ui.sideBar, "not a git repository");

    const repo = rig.machine.repo("bare");
    await ui.sideBar.getByText("look again").click();
    await ui.sees(ui.sideBar, "no commits yet");
    repo.commit("Start", { "a.txt": "one\n" });
    await ui.run("Millwright: Look for Projects Again");
    await ui.sees(ui.sideBar, "Set Up This Project");
    assert.equal(existsSync(rig.machine.homeRoot), false);
  });

  it("is asked with a button for the file that the checks lack in a worktree", async function () {
    needs(this, "sandbox");
    const repo = rig.machine.repo("shop", {
      "package.json": JSON.stringify({ scripts: { test: "cat prices.csv" } }),
      ".github/workflows/ci.yml": "on: push\njobs: { ci: { steps: [run: ./check-links.sh] } }",
      ".gitignore": "prices.csv\n",
    });
    repo.write({ "prices.csv": "tea,3\n" });
    const ui = await rig.editor.open({ folder: repo.path });
    await ui.showQueue();
    await ui.sees(ui.sideBar, "Set Up This Project");
    await ui.run("Millwright: Set Up This Project");
    await ui.sees(ui.picker, "check-links.sh");
    await ui.screenshot("set-up-left-out");
    await ui.answer("Press Enter to accept");
    await ui.answer(/Tick what you allow/);

    await ui.sees(ui.toasts, "Your checkout has ignored files (prices.csv)");
    await ui.screenshot("rehearsal-question");
    await ui.toasts.getByRole("button", { name: "Choose…" }).click();
    await ui.sees(ui.picker, "Try again");
    await ui.screenshot("rehearsal-answers");
    await ui.choose("Copy prices.csv into each worktree");
    await ui.sees(ui.toasts, "Set-up and the checks pass in a worktree");
    assert.match(repo.read(".millwright/config.yaml"), /^copy: \[ ?prices\.csv/m);
  });

  it("opens the demo from an empty window and answers its red ballot and vetoes its yellow", async () => {
    const ui = await rig.editor.open({ ew: "true" });
    await ui.showQueue();
    await ui.sees(ui.sideBar, "Open a git repository");
    await ui.sideBar.getByText("Open the demo").click();

    await ui.sees(ui.sideBar, "the agents are scripts");
    await ui.sees(ui.terminal, "No model is called");
    await ui.screenshot("demo-dark");
    await ui.page.emulateMedia({ colorScheme: "light" });
    await ui.sees(ui.row("Show prices"), "1 round");
    await ui.screenshot("demo-light");
    await ui.sees(ui.row("percentage"), "2 rounds");
    await ui.sees(ui.row("Fix the total"), "2 rounds");
    await ui.row("1 to answer").click();
    await ui.page.emulateMedia({ colorScheme: "dark" });
    await ui.sees(ui.document.locator("h1"), "1 decision needs you");
    await ui.document.locator("button[aria-disabled=false]").first().waitFor();
    await ui.screenshot("demo-ballots");
    await ui.document.getByRole("button", { name: "Make a new package" }).click();
    await ui.sees(ui.document.getByRole("status"), "Your answer applies to #4");
    await ui.document.getByRole("button", { name: "Veto and switch to: Show $12.00" }).click();
    for (const title of ["Give loyalty points", "Revert #1", "Rework #1"])
      await ui.sees(ui.row(title), "1 round");
    // Of all those sessions, the last keeps its terminal.
    await ui.page.locator(".terminal-tabs-entry:visible").nth(1).waitFor({ state: "detached" });

    await ui.run("Millwright: Run Doctor");
    await ui.sees(ui.document.locator("h2"), "Ready to run");
    await ui.screenshot("doctor");
  });

  it("is told to update when a newer Millwright wrote the store", async () => {
    const repo = rig.machine.repo("newer", { ".millwright/config.yaml": "checks: none\n" });
    assert.equal((await rig.machine.cli(repo.path, ["list"])).code, 0);
    const store = openSqlite(join(rig.machine.homeRoot, "state", "millwright.sqlite"), 1000);
    store.exec("PRAGMA user_version = 9999");
    store.close();

    const ui = await rig.editor.open({ folder: repo.path });
    await ui.sees(ui.status, "stopped");
    await ui.showQueue();
    await ui.sees(ui.sideBar, "Update the extension");
    await ui.run("Millwright: Add Task");
    await ui.sees(ui.toasts, /A newer Millwright wrote this store.*Update Millwright/);
  });
});
