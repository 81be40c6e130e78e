// Stops an evaluation whose process has gone, and left its sessions at work.
import { Scratch } from "../drills/scratch";
import { lockEvaluation } from "../engine/api/views/evaluation";
import type { HomeContext } from "../engine/state/context";
import { openProject } from "../engine/state/project-context";
import { suspend } from "./line";

/** Outlasts a process that only asks whether an evaluation runs. It is short, as the editor waits. */
const LOCK_TIMEOUT_MS = 200;

/** Does nothing unless a stop has been asked for. An evaluation that still runs sees to that itself. */
export async function finishStopping(home: HomeContext, projectId: number): Promise<void> {
  const { evaluations } = home.store;
  if (evaluations.stateOf(projectId) !== "stopping") return;
  const operator = openProject(home, projectId);
  const lock = lockEvaluation(home, operator.project, LOCK_TIMEOUT_MS);
  if (!lock) return;
  try {
    for (const key of Scratch.keptKeys(operator)) {
      const scratch = Scratch.kept(operator, key);
      await suspend(operator, scratch).finally(() => scratch.homeContext.close());
    }
    evaluations.update(projectId, { state: "stopped", activity: "" });
  } finally {
    lock.release();
  }
}
