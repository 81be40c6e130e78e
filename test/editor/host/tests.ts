import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";

/** Looks now and after each event, until `look` finds something. */
function until<T>(event: vscode.Event<unknown>, look: () => T | undefined | false) {
  return new Promise<T>((resolve) => {
    const check = () => {
      const found = look();
      if (!found) return;
      subscription.dispose();
      resolve(found);
    };
    const subscription = event(check);
    check();
  });
}

export function defineTests() {
  describe("inside the extension host", () => {
    const extension = vscode.extensions.getExtension("millwright.millwright")!;
    const root = vscode.workspace.workspaceFolders![0].uri.fsPath;
    before(() => extension.activate());

    it("registers exactly the commands that the manifest contributes", async () => {
      const contributed: { command: string }[] = extension.packageJSON.contributes.commands;
      // The editor adds some of its own under the view's name.
      const registered = (await vscode.commands.getCommands()).filter((name) =>
        /^millwright\.\w+$/.test(name),
      );
      assert.deepEqual(registered.sort(), contributed.map(({ command }) => command).sort());
    });

    it("opens a transient terminal that runs attach in the session's worktree", async () => {
      const terminal = await until(vscode.window.onDidOpenTerminal, () =>
        vscode.window.terminals.find(({ name }) => name.includes("Building")),
      );
      const options = terminal.creationOptions as vscode.TerminalOptions;
      assert.equal(options.shellPath, process.execPath);
      assert.match(String(options.shellArgs), /millwright\.js,attach,\d+,--session,\d+$/);
      assert.match(String(options.cwd), /worktrees.corner-shop/);
      assert.equal(options.isTransient, true);
    });

    it("puts a config's fault on its line, and clears it once mended", async () => {
      const file = join(root, ".millwright", "config.yaml");
      const sound = readFileSync(file, "utf8");
      const problems = () => vscode.languages.getDiagnostics(vscode.Uri.file(file));
      const { onDidChangeDiagnostics } = vscode.languages;

      writeFileSync(file, `# A comment.\nsetpu: make\n${sound}`);
      const { message, range } = await until(onDidChangeDiagnostics, () => problems()[0]);
      assert.match(message, /Did you mean "setup"/);
      assert.equal(range.start.line, 1);

      writeFileSync(file, sound);
      await until(onDidChangeDiagnostics, () => problems().length === 0);
    });

    it("opens the config, and the settings of the demo's own home", async () => {
      const opened = async (command: string) => {
        await vscode.commands.executeCommand(command);
        return vscode.window.activeTextEditor?.document.getText() ?? "";
      };
      assert.match(await opened("millwright.openConfig"), /^checks:/m);
      assert.match(await opened("millwright.openSettings"), /scripted-builder/);
    });

    it("keeps an unfinished description when it is closed and opened again", async () => {
      await vscode.commands.executeCommand("millwright.addTaskFromDescription");
      const editor = vscode.window.activeTextEditor!;
      await editor.edit((edit) => edit.insert(new vscode.Position(0, 2), "Half a thought"));
      await editor.document.save();
      await vscode.commands.executeCommand("workbench.action.closeAllEditors");

      await vscode.commands.executeCommand("millwright.addTaskFromDescription");
      assert.equal(vscode.window.activeTextEditor?.document.getText(), "# Half a thought");
    });
  });
}
