// What a door runs in the worktree of a task that is taken over: Claude Code, and the application.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { Channel } from "../../../config/channels";
import { sections } from "../../../core/markdown";
import { Refusal } from "../../../core/refusal";
import { isTakenOver } from "../../../core/tasks/take-over";
import type { Task } from "../../../core/tasks/task";
import { taskText } from "../../../core/workflows/prompt";
import { confinement } from "../../../sessions/access/confinement";
import { appProgram } from "../../../sessions/app/program";
import { keySource, lacksKey, secretsOf } from "../../../sessions/keys";
import { endSessionProcesses } from "../../../sessions/remains";
import type { Runner } from "../../../sessions/runners/runner";
import { runnerOf } from "../../../sessions/runners/table";
import { ensureRuntime } from "../../../sessions/runtime";
import type { Program } from "../../../sessions/supervisor/child";
import { freePort } from "../../../sessions/supervisor/session";
import { environment, locationOf } from "../../../sessions/surroundings";
import type { Session } from "../../../store/sessions";
import type { Worktree } from "../../../store/worktrees";
import { readableInbox } from "../../state/attachments";
import { type Line, sessionFolder } from "../../state/context";
import { assignmentOf } from "../prompts/assignment";
import { worktreePath } from "../../worktrees/pool";
import { phaseOf, type Site, siteOf } from "../../state/project-context";
import { logEvent } from "../../state/transitions";
import { lastBuilder, tokenOf } from "./worktree";

export type Launchable = Program & { cwd: string };

type Subject = { site: Site; task: Task };

const BY_HAND = 'Use "Open Worktree in New Window" to edit it by hand.';

const INSTRUCTIONS = `The operator has taken this task over, and is talking to you. Do as they ask, and give no structured output.
The working directory is the task's worktree, whatever paths came up earlier. \`git diff HEAD\` shows the work so far.
Git is for reading: do not commit, stash, or switch branches. When the operator hands the task back, the files are snapshotted, checked and reviewed.`;

function subjectOf(line: Line, taskId: number): Subject {
  const task = line.store.tasks.get(taskId);
  return { site: siteOf(line, task), task };
}

/** Undefined until the engine has made it ready, and once the task is out of the operator's hands. */
export function worktreeOf(line: Line, taskId: number): (Worktree & { path: string }) | undefined {
  const task = line.store.tasks.get(taskId);
  const id = task.progress.takeOver?.worktreeId;
  if (!isTakenOver(task) || typeof id !== "number") return undefined;
  const worktree = line.store.worktrees.get(id);
  return {
    ...worktree,
    path: worktreePath(line, line.store.projects.get(task.projectId), worktree),
  };
}

function heldWorktree({ site, task }: Subject): Worktree & { path: string } {
  const worktree = worktreeOf(site, task.id);
  if (!worktree)
    throw new Refusal(`#${task.id} is no longer in your hands.`, "Take it over again.");
  if (existsSync(worktree.path)) return worktree;
  const next = "Hand the task back. It goes on from the builder's last snapshot.";
  throw new Refusal(`The worktree ${worktree.path} has been deleted.`, next);
}

type Builder = { session: Session; channel: Channel; terminal: NonNullable<Runner["terminal"]> };

function builderOf({ site, task }: Subject): Builder {
  const session = lastBuilder(site, task);
  const channel = site.settings.channels.find(({ name }) => name === session?.channel);
  if (!session) throw new Refusal(`No agent has built #${task.id}.`, BY_HAND);
  const terminal = channel && runnerOf(channel).terminal;
  if (!channel || !terminal) {
    const because = `#${task.id} was built on the channel "${session.channel}", which does not run Claude Code.`;
    throw new Refusal(because, BY_HAND);
  }
  if (lacksKey(site, channel))
    throw new Refusal(`This window does not have ${keySource(channel)}.`, BY_HAND);
  return { session, channel, terminal };
}

/** Asked before the builder is stopped, so that a refusal costs nothing. */
export async function refuseUnlessClaude(line: Line, taskId: number): Promise<void> {
  const subject = subjectOf(line, taskId);
  const { channel, terminal } = builderOf(subject);
  const isConfined = subject.site.settings.sandbox.mode !== "off";
  await terminal.check(channel, locationOf(subject.site, channel), isConfined);
}

/** No supervisor sees this session, so it is on record as over, at a cost that is unknown. */
function record({ site, task }: Subject, builder: Session, worktree: Worktree): Session {
  const { role, channel, model, modelName, lineage, account, billing } = builder;
  const { attempt, rounds, midRound } = task.progress;
  const nowMs = site.now();
  const about = { projectId: task.projectId, taskId: task.id };
  return site.store.transaction(() => {
    logEvent(site, about, `You opened it in Claude Code with ${model}, billed to ${account}.`);
    const id = site.store.sessions.add({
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
    return site.store.sessions.get(id);
  });
}

export async function claudeFor(line: Line, taskId: number): Promise<Launchable> {
  const subject = subjectOf(line, taskId);
  const { site, task } = subject;
  const { session: builder, channel, terminal } = builderOf(subject);
  const worktree = heldWorktree(subject);
  const start = terminal.open(channel, locationOf(site, channel));
  const token = tokenOf(worktree, "claude");
  // Claude Code would let two windows write to one conversation.
  await endSessionProcesses(token);
  const { id, model, threadId } = record(subject, builder, worktree);
  const program = await start({
    folder: sessionFolder(site, id),
    secrets: secretsOf(site, channel),
    spec: {
      token,
      cwd: worktree.path,
      env: environment(site, channel),
      sandbox: confinement(site, worktree, "edit", channel, readableInbox(site)),
    },
    work: {
      inbox: readableInbox(site),
      model: model ?? "",
      threadId: threadId ?? "",
      instructions: sections(INSTRUCTIONS, taskText(assignmentOf(site, task, phaseOf(site, task)))),
    },
  });
  return { ...program, cwd: worktree.path };
}

/** The config's command. Asked before the builder is stopped, so that a refusal costs nothing. */
export function appOf(line: Line, taskId: number): string {
  const { browser } = subjectOf(line, taskId).site.config;
  if (browser) return browser.start;
  throw new Refusal(
    "The config does not say how to start the app.",
    'Set "browser.start" in .millwright/config.yaml.',
  );
}

export async function appFor(line: Line, taskId: number): Promise<Launchable & { port: number }> {
  const subject = subjectOf(line, taskId);
  const { site } = subject;
  const start = appOf(line, taskId);
  const worktree = heldWorktree(subject);
  const token = tokenOf(worktree, "app");
  await endSessionProcesses(token);
  const port = await freePort();
  const program = appProgram(ensureRuntime(site.home, site.installation), {
    token,
    cwd: worktree.path,
    env: { ...environment(site), PORT: String(port) },
    work: { runner: "shell", command: start },
    limits: { timeMs: site.config.checkTimeout, silenceMs: null },
    sandbox: confinement(site, worktree, "edit"),
  });
  return { ...program, cwd: worktree.path, port };
}
