import * as vscode from "vscode";
import { Refusal } from "../../core/refusal";
import { type FolderStatus, folderStatusOf } from "../../engine/api/views/config";
import { memoryStamp } from "../../engine/api/views/memory";
import type { Homes } from "./homes";
import type { Log } from "./log";
import { type BallotRef, type JobRef, Project, type TaskRef } from "./project";

/** Limits redraws, since a busy engine ticks many times a second. */
const REFRESH_GAP_MS = 80;
/** These appear when a folder becomes a repository, gets its first commit, or is set up. */
const MILESTONES = "**/{.git/HEAD,.git/logs/HEAD,.millwright/config.yaml}";

type Entry = { status: FolderStatus; project?: Project };

export type WindowContext = { workspace: Workspace; log: Log };

/** The window's folders and their projects. Everything on screen is drawn from it. */
export class Workspace implements vscode.Disposable {
  #entries = new Map<string, Entry>();
  #scanning: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #isDisposed = false;
  #memoryStamp = "";
  #refusal: Refusal | undefined;
  readonly #subscriptions: vscode.Disposable[];
  readonly #change = new vscode.EventEmitter<void>();
  readonly #memory = new vscode.EventEmitter<void>();
  readonly #news = new vscode.EventEmitter<void>();
  /** A queue, a config or a folder looks different. */
  readonly onDidChange = this.#change.event;
  readonly onDidChangeMemory = this.#memory.event;
  /** A task's history has grown. */
  readonly onDidRecord = this.#news.event;

  constructor(
    private readonly homes: Homes,
    private readonly log: Log,
  ) {
    const milestones = vscode.workspace.createFileSystemWatcher(MILESTONES, false, true, true);
    this.#subscriptions = [
      milestones,
      milestones.onDidCreate(() => this.scan()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.scan()),
      homes.onTick(() => (this.#timer ??= setTimeout(() => this.refresh(), REFRESH_GAP_MS))),
    ];
  }

  /** Why the store cannot be used. There are no projects meanwhile. */
  get refusal(): Refusal | undefined {
    return this.homes.refusal;
  }

  get projects(): Project[] {
    if (this.refusal) return [];
    return [...new Set([...this.#entries.values()].flatMap(({ project }) => project ?? []))];
  }

  get tasks(): TaskRef[] {
    return this.projects.flatMap(({ tasks }) => tasks);
  }

  get ballots(): BallotRef[] {
    return this.projects.flatMap(({ ballots }) => ballots);
  }

  /** A job that has lost its project is every project's, and is listed once. */
  get jobs(): JobRef[] {
    const refs = this.projects.flatMap((project) =>
      project.view.jobs.map((job) => ({ project, job })),
    );
    return [...new Map(refs.map((ref) => [ref.job.name, ref])).values()];
  }

  get folderStatuses(): FolderStatus[] {
    return [...this.#entries.values()].map(({ status }) => status);
  }

  projectIn(folder: vscode.WorkspaceFolder): Project | undefined {
    return this.#entries.get(folder.uri.fsPath)?.project;
  }

  /** `project` is a project's key. */
  taskAt({ project, task }: { project: string; task: number }): TaskRef | undefined {
    return this.projects.find(({ key }) => key === project)?.task(task);
  }

  /** Waits for the scan, since the editor may restore a document before the first one is over. */
  async projectWithKey(key: string): Promise<Project> {
    await this.#scanning;
    const project = this.projects.find((open) => open.key === key);
    if (project) return project;
    throw new Refusal("This task's project is not open in this window.", "Open its folder.");
  }

  /** Finds the folders' projects. It asks git only about folders that have none yet. */
  scan(): Promise<void> {
    this.#scanning = this.#scanning
      .then(() => this.#scanNow())
      .catch((error: unknown) => this.log.error(error));
    return this.#scanning;
  }

  refresh(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#isDisposed) return;
    try {
      const differences = this.projects.map((project) => project.refresh());
      if (differences.includes(true) || this.refusal !== this.#refusal) this.#change.fire();
      this.#refusal = this.refusal;

      const stamp = this.projects.map(({ context, id }) => memoryStamp(context.store, id)).join();
      if (stamp !== this.#memoryStamp) this.#memory.fire();
      this.#memoryStamp = stamp;

      const news = this.projects.flatMap((project) => project.news());
      for (const text of news) this.log.info(text);
      if (news.length > 0) this.#news.fire();
    } catch (error) {
      this.log.error(error);
    }
  }

  dispose(): void {
    this.#isDisposed = true;
    clearTimeout(this.#timer);
    for (const subscription of this.#subscriptions.splice(0)) subscription.dispose();
  }

  async #scanNow(): Promise<void> {
    const entries = new Map<string, Entry>();
    for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
      if (uri.scheme !== "file") continue;
      const known = this.#entries.get(uri.fsPath);
      const others = [...this.#entries.values(), ...entries.values()];
      entries.set(uri.fsPath, known?.project ? known : await this.#examine(uri.fsPath, others));
    }
    if (this.#isDisposed) return;
    this.#entries = entries;
    this.#change.fire();
    await this.homes.serve(this.projects.map(({ context }) => context));
  }

  async #examine(folder: string, others: Entry[]): Promise<Entry> {
    let status: FolderStatus = "noRepository";
    try {
      status = await folderStatusOf(folder, process.env);
      if (status !== "setUp") return { status };
      const project = await Project.open(await this.homes.contextFor(folder), folder);
      // Two folders of one repository are one project.
      return others.find((other) => other.project?.key === project.key) ?? { status, project };
    } catch (error) {
      this.log.error(error);
      return { status };
    }
  }
}
