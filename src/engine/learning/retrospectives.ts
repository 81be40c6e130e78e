// What the line takes from a task that has just landed. Call it inside that transaction.
import { isDeepStrictEqual } from "node:util";
import { offeredNotes } from "../../core/learning/lessons";
import { unlessRefused } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import { clip } from "../../core/text";
import { latestRound } from "../../core/verdicts/evidence";
import { fileTask, LAST_PRIORITY, MOST_TITLE_CHARACTERS } from "../filing/tasks";
import type { Line } from "../state/context";
import { learn, logNotNoted } from "../memory/filing";
import { type Site, siteOf } from "../state/project-context";

/** A review can outlast its round, so a note counts only in the very words that were accepted. */
function fileBuildersNotes(site: Site, task: Task): void {
  const accepted = latestRound(site.store.gateResults.ofTask(task.id))
    .filter(({ outcome }) => outcome === "passed")
    .flatMap(({ notes }) => notes.acceptedNotes ?? []);
  for (const note of offeredNotes(task.progress.report)) {
    if (accepted.some((one) => isDeepStrictEqual(one, note))) learn(site, task, { notes: [note] });
    else logNotNoted(site, task, note, "No reviewer has accepted it.");
  }
}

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
    const site = siteOf(line, task);
    const { id, title, generation, isLeashed, progress } = task;
    fileBuildersNotes(site, task);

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
