// Which tasks wake, wait and start. All of it is decided from the store and a few file times.
import { dependencyWait, dispatchOrder, unfinished } from "../../core/dispatch";
import { park, wake } from "../../core/moves";
import type { Task } from "../../core/task";
import type { Session } from "../../store/sessions";
import { fingerprint } from "../../system/fingerprint";
import type { Line } from "../line";
import { usableSettings } from "../site";
import { moveTask } from "../transitions";

/** Whether a task, or with null a project's merge queue, has a step or a session under way. */
export type IsOccupied = (projectId: number, taskId: number | null) => boolean;

export function wakesBy(line: Line, { id, wait }: Task, atMs: number): boolean {
  switch (wait?.wake.by) {
    case "time":
      return wait.wake.atMs <= atMs;
    case "files":
      return fingerprint(wait.wake.paths) !== wait.wake.fingerprint;
    case "dependencies":
      return dependencyWait(line.store.tasks.dependencies(id))?.because !== wait.because;
    default:
      return false;
  }
}

/** A new engine may have a key, a program or a sandbox that the last one lacked. */
export function lookAgain(line: Line): void {
  line.store.transaction(() => {
    for (const { id } of line.store.projects.all()) line.store.checkRuns.forgetTrunkFailures(id);
    for (const task of line.store.tasks.open()) {
      if (task.wait?.wake.by === "files") moveTask(line, task, wake);
    }
  });
}

export function stopUnwanted(line: Line, sessions: Session[]): void {
  for (const { id, taskId, attempt } of sessions) {
    if (taskId !== null && line.store.tasks.get(taskId).progress.attempt !== attempt) {
      line.executor.stop(id);
    }
  }
}

/** Returns the open tasks as they stand afterwards. */
export function dispatch(line: Line, isOccupied: IsOccupied): Task[] {
  const { tasks, projects } = line.store;
  const paused = new Set(projects.all().flatMap((project) => (project.paused ? project.id : [])));
  const revision = line.store.revision();
  const open = tasks.open();
  const startable: Task[] = [];
  let slotsTaken = 0;

  for (const task of open) {
    const occupied = isOccupied(task.projectId, task.id);
    if (wakesBy(line, task, line.now())) moveTask(line, task, wake);
    else if (task.state === "running" && paused.has(task.projectId) && !occupied) {
      moveTask(line, task, (now) => ({ ...now, state: "queued" }));
    } else if (task.state === "running") slotsTaken++;
    else if (task.state === "queued" && !occupied) {
      const dependencies = tasks.dependencies(task.id);
      const wait = dependencyWait(dependencies);
      if (wait) moveTask(line, task, (now) => park(now, wait));
      else if (unfinished(dependencies).length === 0 && !paused.has(task.projectId))
        startable.push(task);
    }
  }
  // What was just woken may outrank what is startable, so that tick's successor does the starting.
  if (line.store.revision() !== revision) return tasks.open();

  // A cancelled task's agent counts until it has stopped.
  const isRunning = (id: number): boolean => tasks.get(id).state === "running";
  slotsTaken += line.store.sessions
    .open()
    .filter(({ taskId }) => taskId !== null && !isRunning(taskId)).length;
  // With broken settings, tasks start one by one, only to wait with the reason.
  const slots = (usableSettings(line)?.concurrency ?? 1) - slotsTaken;
  const starting = startable.toSorted(dispatchOrder).slice(0, Math.max(slots, 0));
  for (const task of starting) moveTask(line, task, (now) => ({ ...now, state: "running" }));
  return starting.length > 0 ? tasks.open() : open;
}
