import * as vscode from "vscode";
import * as z from "zod";
import { gapsOfTask } from "../../engine/api/views/evidence";
import { showTask } from "../../engine/api/views/tasks";
import { timelineOf } from "../../engine/api/views/timeline";
import { type NextAction, nextActionOf, nextActions } from "../queue/actions";
import { setContext } from "../state/context-keys";
import type { TaskName, TaskRef } from "../state/project";
import type { Workspace } from "../state/workspace";
import { taskPage } from "./task-page";

const SCHEME = "millwright";
const PREVIEW = "vscode.markdown.preview.editor";

const addressSchema = z.union([
  z.object({ project: z.string(), task: z.number() }),
  z.object({ doctor: z.string() }),
  z.object({ drill: z.string() }),
]);

type Address = z.infer<typeof addressSchema>;
type ReportAddress = Exclude<Address, { task: number }>;

/** The text of a report tab after a reload. */
function notKept(address: ReportAddress): string {
  const command = "drill" in address ? "Drill the Gates" : "Run Doctor";
  return `These results are not kept. Run **Millwright: ${command}** again.`;
}

function uriOf(name: string, address: Address): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: JSON.stringify(address) });
}

function addressOf(uri: vscode.Uri): Address {
  return addressSchema.parse(JSON.parse(uri.query));
}

/**
 * The preview updates a visible page in place, but reverts to its first render once the tab has
 * been hidden. This forces a full refresh when a changed page is shown again.
 */
function keepPreviewsCurrent(scheme: string): vscode.Disposable {
  const patched = new Set<string>();
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document: { uri } }) => {
      if (uri.scheme === scheme) patched.add(uri.toString());
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => {
      for (const { input, isActive } of [...opened, ...changed]) {
        const isShown = isActive && input instanceof vscode.TabInputCustom;
        if (isShown && patched.delete(input.uri.toString()))
          void vscode.commands.executeCommand("markdown.preview.refresh");
      }
    }),
  );
}

/** Read-only pages, drawn by the editor's Markdown preview. A task's page keeps itself current. */
export class Pages implements vscode.TextDocumentContentProvider, vscode.Disposable {
  readonly #change = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.#change.event;
  readonly #subscription: vscode.Disposable;
  readonly #reports = new Map<string, string>();
  /** Each task page's primary action, by the page's path. */
  readonly #offers = new Map<string, NextAction | undefined>();

  constructor(private readonly workspace: Workspace) {
    this.#subscription = vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      workspace.onDidChange(() => this.#refreshTasks()),
      workspace.onDidRecord(() => this.#refreshTasks()),
      keepPreviewsCurrent(SCHEME),
    );
  }

  showTask({ project, task }: TaskName, preserveFocus = false): Promise<void> {
    const uri = uriOf(`Task ${task.id}`, { project: project.key, task: task.id });
    return this.#show(uri, preserveFocus);
  }

  showReport(name: string, address: ReportAddress, markdown: string): Promise<void> {
    const uri = uriOf(name, address);
    this.#reports.set(uri.query, markdown);
    this.#change.fire(uri);
    return this.#show(uri, false);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const address = addressOf(uri);
    if (!("task" in address)) return this.#reports.get(uri.query) ?? notKept(address);
    const project = await this.workspace.projectWithKey(address.project);
    const { context, id } = project;
    this.#offerActions(uri);
    return taskPage({
      task: showTask(context, id, address.task),
      ref: project.task(address.task),
      gaps: gapsOfTask(context.store, address.task),
      rounds: timelineOf(context.store, address.task),
    });
  }

  /** The task whose page this is. A button on the page's tab is given only the address. */
  taskAt(uri: vscode.Uri): TaskRef | undefined {
    const address = uri.scheme === SCHEME ? addressOf(uri) : undefined;
    return address && "task" in address ? this.workspace.taskAt(address) : undefined;
  }

  dispose(): void {
    this.#subscription.dispose();
  }

  async #show(uri: vscode.Uri, preserveFocus: boolean): Promise<void> {
    // The preview follows changes only to a document that is marked as Markdown.
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.languages.setTextDocumentLanguage(document, "markdown");
    const options = { preview: true, preserveFocus };
    await vscode.commands.executeCommand("vscode.openWith", uri, PREVIEW, options);
  }

  /** Publishes each page's primary action to the `when` clauses in package.json. */
  #offerActions(drawn: vscode.Uri): void {
    const ref = this.taskAt(drawn);
    this.#offers.set(drawn.path, ref && nextActionOf(ref));
    for (const name of Object.keys(nextActions)) {
      const paths = [...this.#offers].filter(([, own]) => own === name).map(([path]) => path);
      setContext(`next.${name}`, paths);
    }
  }

  #refreshTasks(): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === SCHEME && "task" in addressOf(uri)) this.#change.fire(uri);
    }
  }
}
