import * as vscode from "vscode";
import type * as z from "zod/mini";
import { messageOf, Refusal } from "../../core/refusal";
import { showError } from "../commands/outcome";
import type { Log } from "../log";
import { pageHtml } from "./html";

/** A timer, since a window with no project has no engine beat to follow. */
const LOOK_EVERY_MS = 2000;

export type PanelSpec<Request> = {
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

/** What a page says in place of its content. */
export function faultText(error: unknown): string {
  const next = error instanceof Refusal ? error.next : 'Run "Millwright: Show Log" for details.';
  return `${messageOf(error)} ${next}`;
}

/** The window's one tab for a page. The editor restores it after a reload. */
export class Panel<Request, Update> implements vscode.Disposable {
  readonly #assets: vscode.Uri;
  readonly #viewType: string;
  readonly #serializer: vscode.Disposable;
  #panel: vscode.WebviewPanel | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly log: Log,
    extensionUri: vscode.Uri,
    private readonly spec: PanelSpec<Request>,
  ) {
    this.#assets = vscode.Uri.joinPath(extensionUri, "dist", "webview");
    this.#viewType = `millwright.${spec.name}`;
    this.#serializer = vscode.window.registerWebviewPanelSerializer(this.#viewType, {
      deserializeWebviewPanel: async (panel) => this.#adopt(panel),
    });
  }

  get isVisible(): boolean {
    return this.#panel?.visible === true;
  }

  show(): void {
    if (this.#panel) return this.#panel.reveal();
    const column = vscode.ViewColumn.Active;
    const options = { enableFindWidget: true };
    this.#adopt(vscode.window.createWebviewPanel(this.#viewType, this.spec.title, column, options));
  }

  /** A page that is hidden misses it, and asks afresh when it is shown. */
  post(update: Update): void {
    void this.#panel?.webview.postMessage(update);
  }

  /** The tab stays, for the editor to restore after a reload. */
  dispose(): void {
    clearInterval(this.#timer);
    this.#serializer.dispose();
  }

  #adopt(panel: vscode.WebviewPanel): void {
    // A tab in the background is restored only when it is shown, and another may be open by then.
    const replaced = this.#panel;
    this.#panel = panel;
    replaced?.dispose();
    panel.iconPath = new vscode.ThemeIcon(this.spec.icon);
    panel.webview.options = { enableScripts: true, localResourceRoots: [this.#assets] };
    panel.webview.onDidReceiveMessage((message: unknown) => this.#receive(message));
    panel.onDidChangeViewState(() => this.#watchIfVisible());
    panel.onDidDispose(() => {
      if (this.#panel !== panel) return;
      this.#panel = undefined;
      this.#watchIfVisible();
      this.spec.onClose?.();
    });
    panel.webview.html = pageHtml(panel.webview, this.#assets, this.spec);
    this.#watchIfVisible();
  }

  #watchIfVisible(): void {
    clearInterval(this.#timer);
    if (this.#panel?.visible) this.#timer = setInterval(() => this.spec.refresh(), LOOK_EVERY_MS);
  }

  async #receive(message: unknown): Promise<void> {
    try {
      await this.spec.answer(this.spec.requestSchema.parse(message));
    } catch (error) {
      await showError({ log: this.log }, error);
    }
  }
}
