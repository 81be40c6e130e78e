import * as vscode from "vscode";
import * as z from "zod";
import { diagnose } from "../../engine/views/doctor";
import { gapsOfTask } from "../../engine/views/gaps";
import { showTask } from "../../engine/views/tasks";
import { timelineOf } from "../../engine/views/timeline";
import type { Homes } from "../homes";
import type { Project, TaskName, TaskRef } from "../project";
import type { Workspace } from "../workspace";
import { doctorPage } from "./doctor-page";
import { type NextAction, nextActionOf, nextActions } from "./next-action";
import { taskPage } from "./task-page";

const SCHEME = "millwright";
const PREVIEW = "vscode.markdown.preview.editor";
const NO_DRILL = "A drill's results are not kept. Run **Millwright: Drill the Gates** again.";

const addressSchema = z.union([
  z.object({ project: z.string(), task: z.number() }),
  z.object({ doctor: z.string() }),
  z.object({ drill: z.string() }),
]);

type Address = z.infer<typeof addressSchema>;

function uriOf(name: string, address: Address): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: JSON.stringify(address) });
}

function addressOf(uri: vscode.Uri): Address {
  return addressSchema.parse(JSON.parse(uri.query));
}

/** Read-only pages, drawn by the editor's Markdown preview. A task's page keeps itself current. */
export class Pages implements vscode.TextDocumentContentProvider, vscode.Disposable {
  readonly #change = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.#change.event;
  readonly #subscription: vscode.Disposable;
  /** The latest of each project. */
  readonly #drills = new Map<string, string>();
  /** By the path of each task's page. */
  readonly #offers = new Map<string, NextAction | undefined>();

  constructor(
    private readonly workspace: Workspace,
    private readonly homes: Homes,
  ) {
    this.#subscription = vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      workspace.onDidChange(() => this.#refreshTasks()),
      workspace.onDidRecord(() => this.#refreshTasks()),
    );
  }

  showTask({ project, task }: TaskName, preserveFocus = false): Promise<void> {
    const uri = uriOf(`Task ${task.id}`, { project: project.key, task: task.id });
    return this.#show(uri, preserveFocus);
  }

  showDoctor(folder: string): Promise<void> {
    const uri = uriOf("Millwright Doctor", { doctor: folder });
    this.#change.fire(uri);
    return this.#show(uri, false);
  }

  showDrill({ key }: Project, page: string): Promise<void> {
    const uri = uriOf("Millwright Drill", { drill: key });
    this.#drills.set(key, page);
    this.#change.fire(uri);
    return this.#show(uri, false);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const address = addressOf(uri);
    if ("drill" in address) return this.#drills.get(address.drill) ?? NO_DRILL;
    if ("doctor" in address) {
      const line = await this.homes.lineFor(address.doctor);
      return doctorPage(await diagnose(line, address.doctor));
    }
    const project = await this.workspace.projectWithKey(address.project);
    const { line, id } = project;
    this.#offerActions(uri);
    return taskPage({
      task: showTask(line, id, address.task),
      ref: project.task(address.task),
      gaps: gapsOfTask(line, address.task),
      rounds: timelineOf(line, address.task),
    });
  }

  /** The task whose page this is. A button on the page's tab is given only the address. */
  taskAt(uri: vscode.Uri): TaskRef | undefined {
    const address = uri.scheme === SCHEME ? addressOf(uri) : undefined;
    if (!address || !("task" in address)) return undefined;
    return this.workspace.projects.find(({ key }) => key === address.project)?.task(address.task);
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

  /** Tells the `when` clauses in package.json which pages have which action first. */
  #offerActions(drawn: vscode.Uri): void {
    const ref = this.taskAt(drawn);
    const action = ref && nextActionOf(ref);
    if (this.#offers.get(drawn.path) === action) return;
    this.#offers.set(drawn.path, action);
    for (const name of Object.keys(nextActions)) {
      const paths = [...this.#offers].filter(([, own]) => own === name).map(([path]) => path);
      void vscode.commands.executeCommand("setContext", `millwright.next.${name}`, paths);
    }
  }

  #refreshTasks(): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === SCHEME && "task" in addressOf(uri)) this.#change.fire(uri);
    }
  }
}
