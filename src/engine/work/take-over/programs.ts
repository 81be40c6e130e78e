// What a front end runs in the worktree of a task that is taken over: Claude Code, and the application.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { Channel } from "../../../config/channels";
import { billingWords } from "../../../core/billing-words";
import { sections } from "../../../core/markdown";
import { Refusal } from "../../../core/refusal";
import { isTakenOver } from "../../../core/tasks/take-over";
import type { Task } from "../../../core/tasks/task";
import { taskText } from "../../../core/workflows/prompt";
import { confinement } from "../../../sessions/access/confinement";
import { appProgram } from "../../../sessions/app/program";
import { keySource, lacksKey, secretsOf } from "../../../sessions/keys";
import { endSessionProcesses } from "../../../sessions/cleanup";
import type { Runner } from "../../../sessions/runners/runner";
import { runnerOf } from "../../../sessions/runners/table";
import { ensureRuntime } from "../../../sessions/runtime";
import type { Program } from "../../../sessions/supervisor/child";
import { freePort } from "../../../sessions/supervisor/session";
import { servicesForApp, servicesForBuilder } from "../../../sessions/services/plan";
import { environment, locationOf } from "../../../sessions/session-environment";
import type { Session } from "../../../store/sessions";
import type { Worktree } from "../../../store/worktrees";
import { readableInbox } from "../../state/attachments";
import { type HomeContext, sessionFolder } from "../../state/context";
import { contextOfTask, phaseOf, type ProjectContext } from "../../state/project-context";
import { logEvent } from "../../state/transitions";
import { worktreePath } from "../../worktrees/pool";
import { assignmentOf } from "../prompts/assignment";
import { lastBuilder, tokenOf } from "./worktree";

export type Launchable = Program & { cwd: string };

type Subject = { context: ProjectContext; task: Task };

const BY_HAND = 'Use "Open Worktree in New Window" to edit it by hand.';

const INSTRUCTIONS = `The operator has taken this task over, and is talking to you. Do as they ask, and give no structured output.
The working directory is the task's worktree, whatever paths came up earlier. \`git diff HEAD\` shows the work so far.
Git is for reading: do not commit, stash, or switch branches. When the operator hands the task back, the files are snapshotted, checked and reviewed.`;

function subjectOf(context: HomeContext, taskId: number): Subject {
  const task = context.store.tasks.get(taskId);
  return { context: contextOfTask(context, task), task };
}

/** Undefined until the engine has made it ready, and once the task is out of the operator's hands. */
export function worktreeOf(
  context: Pick<HomeContext, "home" | "store">,
  taskId: number,
): (Worktree & { path: string }) | undefined {
  const task = context.store.tasks.get(taskId);
  const id = task.progress.takeOver?.worktreeId;
  if (!isTakenOver(task) || typeof id !== "number") return undefined;
  const worktree = context.store.worktrees.get(id);
  const project = context.store.projects.get(task.projectId);
  return { ...worktree, path: worktreePath(context, project, worktree) };
}

function heldWorktree({ context, task }: Subject): Worktree & { path: string } {
  const worktree = worktreeOf(context, task.id);
  if (!worktree)
    throw new Refusal(`#${task.id} is no longer in your hands.`, "Take it over again.");
  if (existsSync(worktree.path)) return worktree;
  const next = "Hand the task back. It goes on from the builder's last snapshot.";
  throw new Refusal(`The worktree ${worktree.path} has been deleted.`, next);
}

type Builder = { session: Session; channel: Channel; terminal: NonNullable<Runner["terminal"]> };

function builderOf({ context, task }: Subject): Builder {
  const session = lastBuilder(context.store, task);
  const channel = context.settings.channels.find(({ name }) => name === session?.channel);
  if (!session) throw new Refusal(`No agent has built #${task.id}.`, BY_HAND);
  const terminal = channel && runnerOf(channel).terminal;
  if (!channel || !terminal) {
    const because = `#${task.id} was built on the channel "${session.channel}", which does not run Claude Code.`;
    throw new Refusal(because, BY_HAND);
  }
  if (lacksKey(context, channel))
    throw new Refusal(`This window does not have ${keySource(channel)}.`, BY_HAND);
  return { session, channel, terminal };
}

/** Asked before the builder is stopped, so that a refusal costs nothing. */
export async function refuseUnlessClaude(context: HomeContext, taskId: number): Promise<void> {
  const subject = subjectOf(context, taskId);
  const { channel, terminal } = builderOf(subject);
  const isConfined = subject.context.settings.sandbox.mode !== "off";
  await terminal.check(channel, locationOf(subject.context, channel), isConfined);
}

/** No supervisor sees this session, so it is on record as over, at a cost that is unknown. */
function record({ context, task }: Subject, builder: Session, worktree: Worktree): Session {
  const { role, channel, model, modelName, lineage, account, billing } = builder;
  const { attempt, rounds, midRound } = task.progress;
  const nowMs = context.now();
  const about = { projectId: task.projectId, taskId: task.id };
  return context.store.transaction(() => {
    logEvent(
      context,
      about,
      `You opened it in Claude Code with ${model}, ${billingWords(account)}.`,
    );
    const id = context.store.sessions.add({
      ...about,
      role,
      channel,
      model,
      modelName,
      lineage,
      account,
      billing,
      key: `task ${task.id} taken over ${randomUUID()}`,
      activity: "Taken over in Claude Code",
      routing: "The builder's own model.",
      attempt,
      round: midRound ? rounds : rounds + 1,
      worktreeId: worktree.id,
      edits: true,
      threadId: builder.threadId ?? randomUUID(),
      costUsd: billing === "free" ? 0 : null,
      outcome: { kind: "finished" },
      startedAtMs: nowMs,
      endedAtMs: nowMs,
    });
    return context.store.sessions.get(id);
  });
}

export async function claudeFor(homeContext: HomeContext, taskId: number): Promise<Launchable> {
  const subject = subjectOf(homeContext, taskId);
  const { context, task } = subject;
  const { session: builder, channel, terminal } = builderOf(subject);
  const worktree = heldWorktree(subject);
  const start = terminal.open(channel, locationOf(context, channel));
  const token = tokenOf(worktree, "claude");
  // Claude Code would let two windows write to one conversation.
  await endSessionProcesses(token);
  const { id, model, threadId } = record(subject, builder, worktree);
  const program = await start({
    folder: sessionFolder(context, id),
    secrets: secretsOf(context, channel),
    spec: {
      token,
      cwd: worktree.path,
      env: environment(context, channel),
      sandbox: confinement(context, worktree, "edit", channel, readableInbox(context)),
      services: servicesForBuilder(context, channel),
    },
    work: {
      readable: readableInbox(context),
      model: model ?? "",
      threadId: threadId ?? "",
      instructions: sections(
        INSTRUCTIONS,
        taskText(assignmentOf(context.store, task, phaseOf(context, task))),
      ),
    },
  });
  return { ...program, cwd: worktree.path };
}

/** The config's command. Asked before the builder is stopped, so that a refusal costs nothing. */
export function appOf(context: HomeContext, taskId: number): string {
  const { browser } = subjectOf(context, taskId).context.config;
  if (browser) return browser.start;
  throw new Refusal(
    "The config does not say how to start the app.",
    'Set "browser.start" in .millwright/config.yaml.',
  );
}

export async function appFor(
  homeContext: HomeContext,
  taskId: number,
): Promise<Launchable & { port: number }> {
  const subject = subjectOf(homeContext, taskId);
  const { context } = subject;
  const start = appOf(homeContext, taskId);
  const worktree = heldWorktree(subject);
  const token = tokenOf(worktree, "app");
  await endSessionProcesses(token);
  const port = await freePort();
  const program = appProgram(ensureRuntime(context.home, context.installation), {
    token,
    cwd: worktree.path,
    env: { ...environment(context), PORT: String(port) },
    work: { runner: "shell", command: start },
    limits: { timeMs: context.config.checkTimeout, silenceMs: null },
    sandbox: confinement(context, worktree, "edit"),
    services: servicesForApp(context),
  });
  return { ...program, cwd: worktree.path, port };
}
