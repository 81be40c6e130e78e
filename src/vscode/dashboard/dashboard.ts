import * as vscode from "vscode";
import type { Line } from "../../engine/line";
import type { Homes } from "../homes";
import type { Log } from "../log";
import { faultText, Panel } from "../panels/panel";
import { exportCsv } from "./export";
import { Feed } from "./feed";
import { type Request, requestSchema, type Update } from "./messages";

/** The window's one dashboard tab. */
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
      updates = this.#feed?.fault(faultText(error));
    }
    for (const update of updates ?? []) this.#panel.post(update);
  }

  /** A demo's window shows the demo's own store. */
  #line(): Promise<Line> {
    return this.homes.lineFor(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath);
  }
}
