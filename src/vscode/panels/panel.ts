import type * as vscode from "vscode";
import { messageOf, Refusal } from "../../core/refusal";
import type { Log } from "../state/log";
import { newPanel, onRestored, Tab, type TabSpec } from "./tab";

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
