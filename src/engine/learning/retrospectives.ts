// What the line takes from a task that has just landed. Call it inside that transaction.
import { unlessRefused } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import { clip } from "../../core/text";
import { fileTask, LAST_PRIORITY, MOST_TITLE_CHARACTERS } from "../filing/tasks";
import type { Line } from "../line";
import { learn } from "../memory/filing";
import { openSite } from "../site";

const MOST_BUILDER_NOTES = 3;

/** A conflict with trunk or a rate limit is no rework, and has nothing to teach. */
function wasReworked({ store }: Line, { id, progress }: Task): boolean {
  return (
    progress.standsFor !== null ||
    store.gateResults.ofTask(id).some(({ outcome }) => outcome === "failed") ||
    store.ballots.ofTask(id).some(({ state }) => state === "vetoed")
  );
}

/** A fault in the config costs the lesson, and never the landing. */
export function lookBackOn(line: Line, task: Task): void {
  unlessRefused(() => {
    const site = openSite(line, task.projectId);
    const { id, title, generation, isLeashed, progress } = task;
    const notes = progress.report?.notes?.slice(0, MOST_BUILDER_NOTES) ?? [];
    learn(site, task, { notes });

    const { retrospectives } = site.config;
    if (retrospectives === "off" || progress.builtBy?.isEngine) return;
    if (retrospectives === "rework" && !wasReworked(line, task)) return;
    fileTask(site, {
      title: clip(`Look back on #${id}: ${title}`, MOST_TITLE_CHARACTERS),
      workflow: "retrospective",
      priority: LAST_PRIORITY,
      aboutTask: id,
      generation,
      isLeashed,
    });
  });
}
