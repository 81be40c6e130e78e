// Files a landed task's notes and its retrospective. Call it inside the landing's transaction.
import { isDeepStrictEqual } from "node:util";
import { offeredNotes } from "../../core/learning/lessons";
import { unlessRefused } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import { clip } from "../../core/text";
import { latestRound } from "../../core/verdicts/evidence";
import type { Store } from "../../store/store";
import { fileTask, LAST_PRIORITY, MAX_TITLE_CHARACTERS } from "../filing/tasks";
import { learn, logNotNoted } from "../memory/filing";
import type { HomeContext } from "../state/context";
import { contextOfTask, type ProjectContext } from "../state/project-context";

/** A review may be reused in a later round, so a note counts only exactly as it was accepted. */
function fileBuildersNotes(context: ProjectContext, task: Task): void {
  const accepted = latestRound(context.store.gateResults.ofTask(task.id))
    .filter(({ outcome }) => outcome === "passed")
    .flatMap(({ notes }) => notes.acceptedNotes ?? []);
  for (const note of offeredNotes(task.build.report)) {
    if (accepted.some((one) => isDeepStrictEqual(one, note)))
      learn(context, task, { notes: [note] });
    else logNotNoted(context, task, note, "No reviewer has accepted it.");
  }
}

/** A conflict with trunk or a rate limit is no rework, and has nothing to teach. */
function wasReworked(store: Store, { id, origin }: Task): boolean {
  return (
    origin.standsFor !== null ||
    store.gateResults.ofTask(id).some(({ outcome }) => outcome === "failed") ||
    store.ballots.ofTask(id).some(({ state }) => state === "vetoed")
  );
}

/** A broken config skips this, and does not fail the landing. */
export function learnFromLanding(homeContext: HomeContext, task: Task): void {
  unlessRefused(() => {
    const context = contextOfTask(homeContext, task);
    const { id, title, generation, isSelfFiled, build } = task;
    fileBuildersNotes(context, task);

    const { retrospectives } = context.config;
    if (retrospectives === "off" || build.builtBy?.isEngine) return;
    if (retrospectives === "rework" && !wasReworked(homeContext.store, task)) return;
    fileTask(context, {
      title: clip(`Lessons from #${id}: ${title}`, MAX_TITLE_CHARACTERS),
      workflow: "retrospective",
      priority: LAST_PRIORITY,
      aboutTask: id,
      generation,
      isSelfFiled,
    });
  });
}
