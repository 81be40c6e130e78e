import * as vscode from "vscode";
import type { Line } from "../../engine/line";
import { showError } from "../commands/outcome";
import type { Homes } from "../homes";
import type { Log } from "../log";
import { exportCsv } from "./export";
import { Feed } from "./feed";
import { type Request, requestSchema, type Update } from "./messages";

const VIEW_TYPE = "millwright.dashboard";
/** A timer, since a window with no project has no engine beat to follow. */
const LOOK_EVERY_MS = 2000;

function pageHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const own = webview.cspSource;
  const policy = `default-src 'none'; style-src ${own}; script-src ${own}`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Millwright Dashboard</title>
    <link rel="stylesheet" href="${asset("dashboard.css")}">
  </head>
  <body>
    <div id="root"></div>
    <script src="${asset("dashboard.js")}"></script>
  </body>
</html>`;
}

/** The window's one dashboard tab. */
export class Dashboard implements vscode.Disposable {
  readonly #assets: vscode.Uri;
  readonly #serializer: vscode.Disposable;
  #panel: vscode.WebviewPanel | undefined;
  #feed: Feed | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly homes: Homes,
    private readonly log: Log,
    extensionUri: vscode.Uri,
  ) {
    this.#assets = vscode.Uri.joinPath(extensionUri, "dist", "webview");
    this.#serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (panel) => this.#adopt(panel),
    });
  }

  show(): void {
    if (this.#panel) return this.#panel.reveal();
    const column = vscode.ViewColumn.Active;
    const options = { enableFindWidget: true };
    this.#adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Dashboard", column, options));
  }

  /** The tab stays, for the editor to restore after a reload. */
  dispose(): void {
    clearInterval(this.#timer);
    this.#serializer.dispose();
  }

  #adopt(panel: vscode.WebviewPanel): void {
    // A tab in the background is restored only when it is shown, and another may be open by then.
    this.#panel?.dispose();
    this.#panel = panel;
    panel.iconPath = new vscode.ThemeIcon("graph");
    panel.webview.options = { enableScripts: true, localResourceRoots: [this.#assets] };
    panel.webview.onDidReceiveMessage((message: unknown) => this.#receive(message));
    panel.onDidChangeViewState(() => this.#watchIfVisible());
    panel.onDidDispose(() => {
      if (this.#panel !== panel) return;
      this.#panel = undefined;
      this.#watchIfVisible();
    });
    panel.webview.html = pageHtml(panel.webview, this.#assets);
    this.#watchIfVisible();
  }

  #watchIfVisible(): void {
    clearInterval(this.#timer);
    if (this.#panel?.visible) this.#timer = setInterval(() => void this.#refresh(), LOOK_EVERY_MS);
  }

  async #receive(message: unknown): Promise<void> {
    try {
      await this.#answer(requestSchema.parse(message));
    } catch (error) {
      await showError({ log: this.log }, error);
    }
  }

  async #answer(request: Request): Promise<unknown> {
    switch (request.kind) {
      case "show":
        this.#feed = new Feed(request.period);
        return this.#refresh();
      case "export":
        return exportCsv(await this.#line(), request.period);
      case "addTask":
        return vscode.commands.executeCommand("millwright.addTask");
    }
  }

  async #refresh(): Promise<void> {
    let updates: Update[] | undefined;
    try {
      const line = await this.#line();
      updates = this.#feed?.news(line);
    } catch (error) {
      this.log.fault(error);
      updates = this.#feed?.fault(error);
    }
    for (const update of updates ?? []) void this.#panel?.webview.postMessage(update);
  }

  /** A demo's window shows the demo's own store. */
  #line(): Promise<Line> {
    return this.homes.lineFor(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath);
  }
}
