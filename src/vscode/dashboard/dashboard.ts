import { homedir } from "node:os";
import { posix } from "node:path";
import * as vscode from "vscode";
import { reportCsv } from "../../engine/api/views/report";
import type { HomeContext, StoreContext } from "../../engine/state/context";
import { errorText, Panel } from "../panels/panel";
import type { Homes } from "../state/homes";
import type { Log } from "../state/log";
import { inert } from "../state/text";
import { Feed } from "./feed";
import { type Period, type Request, requestSchema, type Update } from "./messages";

/** Without it, Excel reads the file in the machine's legacy encoding. */
const BYTE_ORDER_MARK = "\ufeff";

async function exportCsv(context: StoreContext, period: Period): Promise<void> {
  const name = `millwright-${period === null ? "all-time" : `${period}-days`}.csv`;
  const file = await vscode.window.showSaveDialog({
    // Not the project's folder: the file names the tasks of every project, and might be committed.
    defaultUri: vscode.Uri.joinPath(vscode.Uri.file(homedir()), name),
    filters: { CSV: ["csv"] },
    title: "Export Tasks as CSV",
  });
  if (!file) return;
  const text = BYTE_ORDER_MARK + reportCsv(context, period);
  await vscode.workspace.fs.writeFile(file, Buffer.from(text));
  const message = inert(`Exported the tasks to ${posix.basename(file.path)}.`);
  if (await vscode.window.showInformationMessage(message, "Open")) {
    await vscode.window.showTextDocument(file);
  }
}

export class Dashboard implements vscode.Disposable {
  readonly #panel: Panel<Request, Update>;
  #feed: Feed | undefined;

  constructor(
    private readonly homes: Homes,
    private readonly log: Log,
    extensionUri: vscode.Uri,
  ) {
    this.#panel = new Panel(log, extensionUri, {
      name: "dashboard",
      title: "Dashboard",
      icon: "graph",
      requestSchema,
      answer: (request) => this.#answer(request),
      refresh: () => this.#refresh(),
    });
  }

  show(): void {
    this.#panel.show();
  }

  dispose(): void {
    this.#panel.dispose();
  }

  async #answer(request: Request): Promise<unknown> {
    switch (request.kind) {
      case "show":
        this.#feed = new Feed(request.period);
        return this.#refresh();
      case "export":
        return exportCsv(await this.#context(), request.period);
      case "addTask":
        return vscode.commands.executeCommand("millwright.addTask");
    }
  }

  async #refresh(): Promise<void> {
    let updates: Update[] | undefined;
    try {
      const context = await this.#context();
      updates = this.#feed?.news(context);
    } catch (error) {
      this.log.error(error);
      updates = this.#feed?.error(errorText(error));
    }
    for (const update of updates ?? []) this.#panel.post(update);
  }

  /** A demo's window shows the demo's own store. */
  #context(): Promise<HomeContext> {
    return this.homes.contextFor(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath);
  }
}
