import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import type * as z from "zod/mini";
import { messageOf, Refusal } from "../../core/refusal";
import { showError } from "../state/apply-command";
import type { Log } from "../state/log";

/** The shell of the page that is built from `webview-ui/NAME`. Only its own script may run. */
function pageHtml(
  webview: vscode.Webview,
  assets: vscode.Uri,
  { name, title }: { name: string; title: string },
): string {
  const asset = (ending: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, `${name}.${ending}`)).toString();
  const nonce = randomBytes(16).toString("hex");
  const policy = `default-src 'none'; img-src data:; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Millwright ${title}</title>
    <link rel="stylesheet" href="${asset("css")}">
  </head>
  <body>
    <div id="root"></div>
    <script nonce="${nonce}" src="${asset("js")}"></script>
  </body>
</html>`;
}

/** Pages poll, since a window with no project gets no engine ticks. */
const POLL_MS = 2000;

export type TabSpec<Request> = {
  /** Its folder in webview-ui. package.json must activate on `onWebviewPanel:millwright.NAME`. */
  name: string;
  title: string;
  /** A codicon's name. */
  icon: string;
  requestSchema: z.ZodMiniType<Request>;
  /** What it throws is shown to the operator. */
  answer(request: Request): unknown;
  /** Called every few seconds while the page can be seen. It must not throw. */
  refresh(): unknown;
  onClose?(): void;
};

export function newPanel(
  { name, title }: { name: string; title: string },
  preserveFocus = false,
): vscode.WebviewPanel {
  const where = { viewColumn: vscode.ViewColumn.Active, preserveFocus };
  return vscode.window.createWebviewPanel(`millwright.${name}`, title, where, {
    enableFindWidget: true,
  });
}

export async function closeTabs(
  matches: (tab: vscode.Tab) => boolean,
  preserveFocus?: boolean,
): Promise<void> {
  const { tabGroups } = vscode.window;
  const tabs = tabGroups.all.flatMap((group) => group.tabs.filter(matches));
  await tabGroups.close(tabs, preserveFocus);
}

/** Hands over each tab of this page that the editor brings back after a reload. */
export function onRestored(
  name: string,
  adopt: (panel: vscode.WebviewPanel, state: unknown) => void,
): vscode.Disposable {
  return vscode.window.registerWebviewPanelSerializer(`millwright.${name}`, {
    deserializeWebviewPanel: async (panel, state) => adopt(panel, state),
  });
}

export class Tab<Request, Update> implements vscode.Disposable {
  #timer: NodeJS.Timeout | undefined;

  constructor(
    readonly panel: vscode.WebviewPanel,
    private readonly log: Log,
    extensionUri: vscode.Uri,
    private readonly spec: TabSpec<Request>,
  ) {
    const assets = vscode.Uri.joinPath(extensionUri, "dist", "webview");
    panel.iconPath = new vscode.ThemeIcon(spec.icon);
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.onDidReceiveMessage((message: unknown) => this.#receive(message));
    panel.onDidChangeViewState(() => this.#watchIfVisible());
    panel.onDidDispose(() => {
      this.dispose();
      spec.onClose?.();
    });
    panel.webview.html = pageHtml(panel.webview, assets, spec);
    this.#watchIfVisible();
  }

  /** A hidden page misses the update, and requests everything again when it is shown. */
  post(update: Update): void {
    void this.panel.webview.postMessage(update);
  }

  /** Leaves the tab open, for the editor to restore after a reload. */
  dispose(): void {
    clearInterval(this.#timer);
  }

  #watchIfVisible(): void {
    clearInterval(this.#timer);
    if (this.panel.visible) this.#timer = setInterval(() => this.spec.refresh(), POLL_MS);
  }

  async #receive(message: unknown): Promise<void> {
    try {
      await this.spec.answer(this.spec.requestSchema.parse(message));
    } catch (error) {
      await showError({ log: this.log }, error);
    }
  }
}

/** The text that a page shows instead of its content after an error. */
export function errorText(error: unknown): string {
  const next = error instanceof Refusal ? error.next : 'Run "Millwright: Show Log" for details.';
  return `${messageOf(error)} ${next}`;
}

/** The window's one tab for a page. The editor restores it after a reload. */
export class Panel<Request, Update> implements vscode.Disposable {
  readonly #serializer: vscode.Disposable;
  #tab: Tab<Request, Update> | undefined;

  constructor(
    private readonly log: Log,
    private readonly extensionUri: vscode.Uri,
    private readonly spec: TabSpec<Request>,
  ) {
    this.#serializer = onRestored(spec.name, (panel) => this.#adopt(panel));
  }

  get isVisible(): boolean {
    return this.#tab?.panel.visible === true;
  }

  show(): void {
    if (this.#tab) this.#tab.panel.reveal();
    else this.#adopt(newPanel(this.spec));
  }

  post(update: Update): void {
    this.#tab?.post(update);
  }

  dispose(): void {
    this.#tab?.dispose();
    this.#serializer.dispose();
  }

  #adopt(panel: vscode.WebviewPanel): void {
    // A tab in the background is restored only when it is shown, and another may be open by then.
    const replaced = this.#tab;
    this.#tab = new Tab(panel, this.log, this.extensionUri, {
      ...this.spec,
      onClose: () => {
        if (this.#tab?.panel !== panel) return;
        this.#tab = undefined;
        this.spec.onClose?.();
      },
    });
    replaced?.panel.dispose();
  }
}
