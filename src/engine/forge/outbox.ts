import { randomUUID } from "node:crypto";
import type { Store } from "../../store/store";

/** Queues an issue for a task or idea that has none. Call it inside a transaction. */
export function fileAsIssue(
  store: Store,
  projectId: number,
  subject: { taskId: number } | { ideaId: number },
): boolean {
  const known =
    "taskId" in subject ? store.issues.ofTask(subject.taskId) : store.issues.ofIdea(subject.ideaId);
  if (known) return false;
  store.issues.add({ projectId, ...subject, marker: randomUUID() });
  store.forgeWatches.update(projectId, { lookAtMs: 0 });
  return true;
}
