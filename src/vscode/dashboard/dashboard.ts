import { homedir } from "node:os";
import { posix } from "node:path";
import * as vscode from "vscode";
import { obstacleText, Refusal } from "../../core/refusal";
import { budgetText, channelLines, type ChannelView, quotaOf } from "../../engine/api/views/quota";
import { reportCsv, reportOf, reportStamp } from "../../engine/api/views/report";
import type { HomeContext, StoreContext } from "../../engine/state/context";
import { errorText, Panel } from "../panels/panel";
import type { Homes } from "../state/homes";
import type { Log } from "../state/log";
import { inert } from "../state/text";
import {
  type ChannelCard,
  type ChannelCards,
  type Period,
  type Request,
  requestSchema,
  type Update,
} from "./messages";

function statusOf({ stopped, underPressure }: ChannelView): ChannelCard["status"] {
  if (stopped) return "Stopped";
  return underPressure ? "Near its limit" : null;
}

function cardOf(channel: ChannelView, nowMs: number): ChannelCard {
  const { name, account, windows } = channel;
  // The lines start with one for each window.
  const lines = channelLines(channel, nowMs);
  return {
    name,
    account,
    status: statusOf(channel),
    windows: windows.map(({ used }, at) => ({ used, text: lines[at] ?? "" })),
    notes: lines.slice(windows.length),
  };
}

/** Invalid settings give no cards, so that the rest of the dashboard is still shown. */
function channelCards(context: HomeContext): ChannelCards {
  try {
    const quota = quotaOf(context);
    const cards = quota.channels.map((channel) => cardOf(channel, context.now()));
    return { cards, note: budgetText(quota) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { cards: [], note: obstacleText(error) };
  }
}

/** Remembers what one loaded page was sent, so that only changes are sent. */
class Feed {
  readonly #told = new Map<Update["kind"], string>();

  constructor(private readonly period: Period) {}

  news(context: HomeContext): Update[] {
    const updates: Update[] = [];
    if (this.#isNew("report", reportStamp(context, this.period))) {
      updates.push({ kind: "report", report: reportOf(context, this.period) });
    }
    const channels = channelCards(context);
    if (this.#isNew("channels", JSON.stringify(channels))) {
      updates.push({ kind: "channels", channels });
    }
    return updates;
  }

  /** An error replaces the page's figures, so they must be sent again afterwards. */
  error(text: string): Update[] {
    this.#told.delete("report");
    return [{ kind: "fault", text }];
  }

  #isNew(kind: Update["kind"], stamp: string): boolean {
    const isNew = this.#told.get(kind) !== stamp;
    this.#told.set(kind, stamp);
    return isNew;
  }
}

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
