// The notifications that Millwright shows on its own.
import * as vscode from "vscode";
import { chooseBackground, goesOnInBackground, isBackgroundUnasked } from "../../install/handover";
import { numbered } from "../../core/tasks/dispatch";
import { numberedTitle } from "../../core/tasks/numbers";
import { digest } from "../../system/fingerprint";
import type { DiscussionTabs } from "../discussion/tabs";
import { actionTitles, allows, inlineActions } from "../queue/actions";
import type { BallotRef, JobRef, TaskRef, Project } from "../state/project";
import { inert, quittingText } from "../state/text";
import type { Workspace } from "../state/workspace";
import type { TaskPages } from "../task/pages";
import { Clicks } from "../trees/clicks";

/** Notices are batched, since one cause such as a red trunk can stop several tasks at once. */
const GATHER_MS = 1000;
const MAX_REMEMBERED = 500;
const KEEP_WORKING = "Keep Working After I Quit";
const TOLD = "told";
const TOLD_ABOUT_QUITTING = "toldAboutQuitting";

/** Actions that are not offered, since a notice gives too little context to choose them. */
const LEFT_OUT = ["retry", "reject", "cancel"];

/** What frees all the tasks that stop for one reason. */
const SHARED_REMEDIES = ["openConfig", "showClash", "raiseBudget"] as const;
const SHOW_QUEUE = "Show Queue";

type News = TaskRef | BallotRef | JobRef;

/** Identifies a notice, so that it is shown once. The same reason in a later round counts as new. */
function noticeKey(ref: News): string {
  if ("job" in ref) return digest([ref.job.name, ref.job.fault, ref.job.last?.at]);
  if ("ballot" in ref) return digest([ref.project.key, "ballot", ref.ballot.id]);
  // Every task that comes to wait for the daily budget would repeat it.
  if (ref.task.budget && ref.task.resumesAt) return digest([ref.task.reason, ref.task.resumesAt]);
  return digest([ref.project.key, ref.task.id, ref.task.rounds, ref.task.reason]);
}

/** Guards against double clicks: a clicked notice closes, and the next slides under the pointer. */
const clicks = new Clicks();

async function offer(text: string, commands: string[], about: object): Promise<void> {
  const choices = Object.entries(actionTitles)
    .filter(([command]) => commands.includes(command) && !LEFT_OUT.includes(command))
    .map(([command, title]) => ({ command, title }));
  const choice = await (commands.includes("approve") || commands.includes("showProceedings")
    ? vscode.window.showInformationMessage(text, ...choices)
    : vscode.window.showWarningMessage(text, ...choices));
  if (!choice) return;
  if (clicks.isRepeat("notices", "any", performance.now())) await offer(text, commands, about);
  else await vscode.commands.executeCommand(`millwright.${choice.command}`, about);
}

function announceOne(ref: TaskRef): Promise<void> {
  const { id, title, reason } = ref.task;
  const text = `${numberedTitle(id, `"${inert(title, 80)}"`)} needs you. ${inert(reason ?? "", 300)}`;
  const page = ref.task.choices.length > 0 ? "showProceedings" : "showTask";
  return offer(text, [page, ...inlineActions(ref)], ref);
}

/** A ballot that stops one task alone has that task's buttons too. */
function announceBallot(ref: BallotRef): Promise<void> {
  const { project, ballot } = ref;
  const [only, another] = project.tasks.filter(({ task }) => task.ballot?.id === ballot.id);
  const question = inert(ballot.question, 300);
  if (!only || another || ballot.topic === "alarm")
    return offer(`A decision needs you. ${question}`, ["showBallots"], ref);
  const { id, title } = only.task;
  const name = ["landing", "phase"].includes(ballot.topic)
    ? `#${id}`
    : numberedTitle(id, `"${inert(title, 80)}"`);
  return offer(`${name} needs you. ${question}`, inlineActions(only), only);
}

async function announceBallots(refs: BallotRef[]): Promise<void> {
  if (await vscode.window.showWarningMessage(`${refs.length} decisions need you.`, "Show Ballots"))
    await vscode.commands.executeCommand("millwright.showBallots", refs[0]);
}

async function announceMany(refs: TaskRef[]): Promise<void> {
  const tasks = refs.map(({ task }) => task);
  const [reason, otherReason] = new Set(tasks.map((task) => task.reason));
  const shared = reason && !otherReason ? ` ${inert(reason, 300)}` : "";
  const text = `${tasks.length} tasks need you: ${numbered(tasks)}.${shared}`;
  const [first] = shared ? refs : [];
  const remedy = first && SHARED_REMEDIES.find((action) => allows(first, action));
  const buttons = [...(remedy ? [actionTitles[remedy]] : []), SHOW_QUEUE];
  const answer = await vscode.window.showWarningMessage(text, ...buttons);
  if (answer === SHOW_QUEUE) await vscode.commands.executeCommand("millwright.queue.focus");
  else if (answer) await vscode.commands.executeCommand(`millwright.${remedy}`, first);
}

async function announceJob({ job: { name, fault } }: JobRef): Promise<void> {
  const text = inert(
    `The job "${name}" is broken, and will not run. ${fault?.because} ${fault?.next}`,
  );
  if (await vscode.window.showErrorMessage(text, "Open Settings"))
    await vscode.commands.executeCommand("millwright.openSettings");
}

export class Notices implements vscode.Disposable {
  readonly #subscription: vscode.Disposable;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly services: {
      workspace: Workspace;
      discussions: DiscussionTabs;
      pages: TaskPages;
    },
    private readonly memory: Pick<vscode.ExtensionContext, "workspaceState" | "globalState">,
  ) {
    this.#subscription = services.workspace.onDidChange(() => {
      if (this.#untold().length > 0) this.#timer ??= setTimeout(() => this.#announce(), GATHER_MS);
    });
  }

  /** Shown only once, when the operator first queues work that they might leave running. */
  async mentionQuitting({ context }: Project): Promise<void> {
    const { globalState } = this.memory;
    if (globalState.get(TOLD_ABOUT_QUITTING)) return;
    void globalState.update(TOLD_ABOUT_QUITTING, true);
    const text = `Your task is queued. ${quittingText(goesOnInBackground(context))}`;
    const offers = isBackgroundUnasked(context) ? [KEEP_WORKING] : [];
    const answer = await vscode.window.showInformationMessage(text, ...offers, "Got It");
    if (answer === KEEP_WORKING) chooseBackground(context, true);
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#subscription.dispose();
  }

  get #told(): string[] {
    return this.memory.workspaceState.get<string[]>(TOLD, []);
  }

  /** A yellow ballot is never announced, and a task on a red one is announced by its ballot. */
  #untold(): News[] {
    const told = new Set(this.#told);
    const { tasks, ballots, jobs } = this.services.workspace;
    return [
      ...tasks.filter(
        ({ task }) => task.group === "needsYou" && !task.ballot && task.topic !== "takenOver",
      ),
      ...tasks.filter(({ task }) => task.group === "queued" && task.budget === "budget.dailyUsd"),
      ...ballots.filter(({ ballot }) => ballot.colour === "red"),
      ...jobs.filter(({ job }) => job.fault),
    ].filter((ref) => !told.has(noticeKey(ref)));
  }

  /** A task's open page says what it needs, and a notice would cover its buttons. */
  #isInSight(ref: News): boolean {
    if ("job" in ref) return false;
    const ids = "ballot" in ref ? ref.ballot.tasks : [ref.task.id];
    const { discussions, pages } = this.services;
    const isShown = (id: number): boolean =>
      discussions.isVisible(ref.project, id) || pages.isVisible(ref.project, id);
    return ids.length > 0 && ids.every(isShown);
  }

  #announce(): void {
    this.#timer = undefined;
    const untold = this.#untold();
    const told = [...this.#told.slice(-MAX_REMEMBERED), ...untold.map(noticeKey)];
    void this.memory.workspaceState.update(TOLD, told);

    const unseen = untold.filter((ref) => !this.#isInSight(ref));
    const tasks = unseen.filter((ref) => "task" in ref);
    const ballots = unseen.filter((ref) => "ballot" in ref);
    for (const ref of unseen.filter((one) => "job" in one)) void announceJob(ref);
    if (tasks[0]) void (tasks[1] ? announceMany(tasks) : announceOne(tasks[0]));
    if (ballots[0]) void (ballots[1] ? announceBallots(ballots) : announceBallot(ballots[0]));
  }
}
