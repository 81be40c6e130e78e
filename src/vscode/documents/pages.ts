import * as vscode from "vscode";
import * as z from "zod";
import { diagnose } from "../../engine/views/doctor";
import { foldedGaps } from "../../engine/views/gaps";
import { showTask } from "../../engine/views/tasks";
import type { Homes } from "../homes";
import type { Project, TaskName } from "../project";
import type { Workspace } from "../workspace";
import { doctorPage } from "./doctor-page";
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
    const { line, id } = await this.workspace.projectWithKey(address.project);
    return taskPage(showTask(line, id, address.task), foldedGaps(line, address.task));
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

  #refreshTasks(): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === SCHEME && "task" in addressOf(uri)) this.#change.fire(uri);
    }
  }
}
