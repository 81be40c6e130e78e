// Writes finished work into a store, as if the engine had done it on earlier days.
import { freshParts, type Task } from "../../src/core/tasks/task";
import type { HomeContext } from "../../src/engine/state/context";
import type { Session } from "../../src/store/sessions";

const MINUTE_MS = 60_000;

type Past = Partial<Task> & { title: string; minutes?: number; sessions?: Partial<Session>[] };

/** The task landed at `changedAtMs`, and its sessions ended then, unless they say otherwise. */
export function addPastTask(context: HomeContext, projectId: number, past: Past) {
  const {
    minutes = 10,
    sessions = [],
    changedAtMs = context.now(),
    state = "done",
    ...rest
  } = past;
  const createdAtMs = changedAtMs - minutes * MINUTE_MS;
  const task = {
    projectId,
    target: "main",
    workflow: "feature",
    priority: 0,
    stream: null,
    fixesTrunk: false,
    budgetUsd: null,
    state,
    wait: null,
    ...freshParts("build", { size: "medium", because: "It is made up." }),
    commit: state === "done" ? "a".repeat(40) : null,
    createdAtMs,
    changedAtMs,
    ...rest,
  };
  const { id } = context.store.tasks.add(task, null, { body: "", criteria: [], allow: [] });
  for (const [at, session] of sessions.entries()) {
    context.store.sessions.add({
      key: `task ${id} session ${at}`,
      projectId,
      taskId: id,
      attempt: 1,
      round: 1,
      worktreeId: 0,
      activity: "Building",
      role: "builder",
      edits: true,
      channel: "metered",
      model: "middle-1",
      billing: "metered",
      outcome: { kind: "finished" },
      startedAtMs: createdAtMs,
      endedAtMs: changedAtMs,
      ...session,
    });
  }
  return id;
}

export function addPastProject(context: HomeContext, root: string) {
  return context.store.projects.add({
    root,
    gitDir: `${root}/.git`,
    path: "",
    defaultTrunk: "main",
  }).id;
}
