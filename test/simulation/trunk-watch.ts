// Judges every move of trunk that the operator did not make.
import { type Commit, type GitReader, type Tree, treeKey } from "./git-reader";
import type { Journal } from "./journal";
import { uphold } from "./promises";
import type { Scenario } from "./scenario";
import {
  allLines,
  hiddenFileOfTask,
  linesOnlyIn,
  MARKER,
  sharedLineOfTask,
  textOf,
} from "./toy-project";

export function hasPassed(files: Tree, { checks }: Scenario, journal: Journal) {
  return checks.every((check) => journal.passes.has(`${check} ${treeKey(files)}`));
}

export class TrunkWatch {
  #tip: Commit;

  constructor(
    private readonly scenario: Scenario,
    private readonly journal: Journal,
    private readonly git: GitReader,
  ) {
    this.#tip = git.trunk();
  }

  /** The tasks whose trailers are on trunk. */
  landed(tip = this.#tip) {
    return this.git.history(tip).flatMap(({ taskIds }) => taskIds);
  }

  acceptOperatorsMove() {
    this.#tip = this.git.trunk();
  }

  inspectAfterSessions() {
    uphold("engineApplies", this.git.trunk() === this.#tip, "A session moved trunk.");
  }

  inspectAfterEngine() {
    const tip = this.git.trunk();
    if (tip === this.#tip) return;
    const history = this.git.history(tip);
    uphold("nothingLost", history.includes(this.#tip), "Commits were dropped from trunk.");
    const isGreen = hasPassed(tip.files, this.scenario, this.journal);
    uphold("passedTree", isGreen, `The checks never passed on ${treeKey(tip.files)}.`);

    const commits = history.slice(history.indexOf(this.#tip) + 1);
    for (const commit of commits) this.#inspectCommit(commit, this.git.commit(commit.parent!));
    this.journal.count(commits.length > 1 ? "landed together" : "landed alone");
    this.#tip = tip;
  }

  #inspectCommit({ id, taskIds, files }: Commit, parent: Commit) {
    uphold("engineApplies", taskIds.length === 1, `${id} has ${taskIds.length} task trailers.`);
    const taskId = taskIds[0]!;
    const task = this.journal.task(taskId);
    const before = this.landed(parent);
    const landedWith = (what: string) => `#${taskId} landed ${what}.`;
    uphold("nothingTwice", !before.includes(taskId), landedWith("twice"));

    const lines = allLines(files);
    const removed = linesOnlyIn(parent.files, files);
    const hasEdits = task.edits.every((edit) => lines.includes(edit));
    uphold("nothingLost", removed.length === 0, landedWith(`and undid ${removed.join()}`));
    uphold("nothingLost", hasEdits, landedWith("without some of its builders' edits"));
    const hasSharedLine = !task.hasAppended || lines.includes(sharedLineOfTask(taskId));
    const isHidden = hiddenFileOfTask(taskId) in files;
    uphold("nothingLost", hasSharedLine, landedWith("without its side of a conflict"));
    uphold("nothingLost", !isHidden, landedWith("with source that an ignore rule hides"));

    const added = linesOnlyIn(files, parent.files);
    const isApproved = task.approvedChanges.has(textOf(added));
    uphold("evidence", added.length > 0, landedWith("with no change"));
    uphold("evidence", isApproved, landedWith(`with no approval of ${added.join()}`));
    uphold("evidence", !lines.some((line) => MARKER.test(line)), landedWith("with markers"));

    const isInOrder = task.after.every((other) => before.includes(other));
    const isAllowed = this.scenario.approval === "auto" || task.hasVote;
    uphold("operatorObeyed", isInOrder, landedWith("before a task that it depends on"));
    uphold("operatorObeyed", isAllowed, landedWith("with no vote for this work"));
    uphold("operatorObeyed", task.unheardMessages.size === 0, landedWith("with a message unheard"));
  }
}
