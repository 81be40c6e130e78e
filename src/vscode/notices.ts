// Everything that Millwright says unasked.
import * as vscode from "vscode";
import { numbered } from "../core/dispatch";
import { digest } from "../system/fingerprint";
import type { TaskRef } from "./project";
import { inlineActions } from "./queue/actions";
import { inert, QUITTING_STOPS_THE_QUEUE } from "./text";
import type { Workspace } from "./workspace";

/** One cause, such as a red trunk, stops several tasks within a moment of each other. */
const GATHER_MS = 1000;
const MOST_REMEMBERED = 500;
const TOLD = "told";
const TOLD_ABOUT_QUITTING = "toldAboutQuitting";

const buttons = {
  showTask: "Show Task",
  showChanges: "Show Changes",
  approve: "Approve",
  say: "Send Message",
  setBudget: "Set Budget",
  fixTrunk: "Mark as Fixing Trunk",
};

/** The same words after another round are about new work, and so are news. */
function occasion({ project, task }: TaskRef): string {
  return digest([project.key, task.id, task.rounds, task.reason]);
}

async function announceOne(ref: TaskRef): Promise<void> {
  const { id, title, reason, ballot } = ref.task;
  const offered = [ballot ? "showChanges" : "showTask", ...inlineActions(ref.task)];
  const choices = Object.entries(buttons)
    .filter(([command]) => offered.includes(command))
    .map(([command, title]) => ({ command, title }));
  const text = `#${id} "${inert(title, 80)}" needs you. ${inert(reason ?? "", 300)}`;
  const choice = await (ballot
    ? vscode.window.showInformationMessage(text, ...choices)
    : vscode.window.showWarningMessage(text, ...choices));
  if (choice) await vscode.commands.executeCommand(`millwright.${choice.command}`, ref);
}

async function announceMany(refs: TaskRef[]): Promise<void> {
  const tasks = refs.map(({ task }) => task);
  const [reason, otherReason] = new Set(tasks.map((task) => task.reason));
  const shared = reason && !otherReason ? ` ${inert(reason, 300)}` : "";
  const text = `${tasks.length} tasks need you: ${numbered(tasks)}.${shared}`;
  if (await vscode.window.showWarningMessage(text, "Show Queue")) {
    await vscode.commands.executeCommand("millwright.queue.focus");
  }
}

export class Notices implements vscode.Disposable {
  readonly #subscription: vscode.Disposable;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly memory: Pick<vscode.ExtensionContext, "workspaceState" | "globalState">,
  ) {
    this.#subscription = workspace.onDidChange(() => {
      if (this.#untold().length > 0) this.#timer ??= setTimeout(() => this.#announce(), GATHER_MS);
    });
  }

  /** Once ever, when the operator first has work that they might walk away from. */
  mentionQuitting(): void {
    const { globalState } = this.memory;
    if (globalState.get(TOLD_ABOUT_QUITTING)) return;
    void globalState.update(TOLD_ABOUT_QUITTING, true);
    void vscode.window.showInformationMessage(
      `Your task is queued. ${QUITTING_STOPS_THE_QUEUE} An agent already at work carries on.`,
      "Got It",
    );
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#subscription.dispose();
  }

  get #told(): string[] {
    return this.memory.workspaceState.get<string[]>(TOLD, []);
  }

  #untold(): TaskRef[] {
    const told = new Set(this.#told);
    return this.workspace.tasks.filter(
      (ref) => ref.task.group === "needsYou" && !told.has(occasion(ref)),
    );
  }

  #announce(): void {
    this.#timer = undefined;
    const untold = this.#untold();
    const [first] = untold;
    if (!first) return;
    const told = [...this.#told.slice(-MOST_REMEMBERED), ...untold.map(occasion)];
    void this.memory.workspaceState.update(TOLD, told);
    void (untold.length === 1 ? announceOne(first) : announceMany(untold));
  }
}
