// Judges every move of a task's target branch that the operator did not make.
import { type Commit, type Tree, treeKey } from "../git-reader";
import type { Journal, TaskFacts } from "../journal";
import type { Project } from "../project";
import { uphold } from "../promises";
import type { Scenario } from "../scenario";
import * as toy from "../toy-project";
import { allLines, linesOnlyIn } from "../toy-project";

type Landing = { taskId: number; task: TaskFacts; commit: Commit; parent: Commit };

export function hasPassed(files: Tree, { checks }: Scenario, journal: Journal) {
  return checks.every((check) => journal.passes.has(`${check} ${treeKey(files)}`));
}

const how = ({ taskId }: Landing, what: string) => `#${taskId} landed ${what}.`;

export class BranchWatch {
  #tip: Commit;

  constructor(
    private readonly scenario: Scenario,
    private readonly journal: Journal,
    private readonly project: Project,
    private readonly branch: string,
  ) {
    this.#tip = this.#readTip();
  }

  /** The tasks whose trailers are on the branch. */
  landed(tip = this.#tip) {
    return this.project.git.history(tip).flatMap(({ taskIds }) => taskIds);
  }

  acceptOperatorsMove() {
    this.#tip = this.#readTip();
  }

  inspectAfterSessions() {
    uphold("engineApplies", this.#readTip() === this.#tip, `A session moved ${this.branch}.`);
  }

  inspectAfterEngine() {
    const { git } = this.project;
    const tip = this.#readTip();
    if (tip === this.#tip) return;
    const history = git.history(tip);
    uphold("nothingLost", history.includes(this.#tip), `Commits were dropped from ${this.branch}.`);
    const isGreen = hasPassed(tip.files, this.scenario, this.journal);
    uphold("passedTree", isGreen, `The checks never passed on ${treeKey(tip.files)}.`);

    const commits = history.slice(history.indexOf(this.#tip) + 1);
    for (const commit of commits) this.#inspectCommit(commit, git.commit(commit.parent!));
    this.journal.count(commits.length > 1 ? "landed together" : "landed alone");
    this.#tip = tip;
  }

  /** All has come to rest, so nothing that the operator took back may be left. */
  inspectEnd() {
    const present = linesOnlyIn(this.#tip.files, {});
    for (const id of this.landed()) {
      const { isUndone, landedLines = [] } = this.journal.task(id);
      const left = landedLines.filter((line) => isUndone && present.includes(line));
      uphold("vetoUndoes", left.length === 0, `#${id} was taken back, and left ${left.join()}.`);
    }
  }

  #readTip() {
    return this.project.git.tipOf(this.branch);
  }

  #inspectCommit(commit: Commit, parent: Commit) {
    const { id, taskIds } = commit;
    uphold("engineApplies", taskIds.length === 1, `${id} has ${taskIds.length} task trailers.`);
    const taskId = taskIds[0]!;
    const task = this.journal.task(taskId);
    const landing = { taskId, task, commit, parent };
    const isInPlace = task.projectId === this.project.id && task.branch === this.branch;
    uphold("engineApplies", task.lands, how(landing, "although it was only to report"));
    uphold("operatorObeyed", isInPlace, how(landing, "on a branch that is not its own"));
    uphold("nothingTwice", task.landedLines === undefined, how(landing, "twice"));

    this.#inspectEdits(landing);
    this.#inspectRemovals(landing);
    this.#inspectEvidence(landing);
    this.#inspectConsent(landing);
    this.#inspectProof(landing);
    task.landedLines = linesOnlyIn(commit.files, parent.files);
    this.#countKind(task);
  }

  #inspectEdits(landing: Landing) {
    const { taskId, task, commit } = landing;
    const lines = allLines(commit.files);
    const hasEdits = task.edits.every((edit) => lines.includes(edit));
    const hasSharedLine = !task.hasAppended || lines.includes(toy.sharedLineOfTask(taskId));
    const isHidden = toy.hiddenFileOfTask(taskId) in commit.files;
    uphold("nothingLost", hasEdits, how(landing, "without some of its edits"));
    uphold("nothingLost", hasSharedLine, how(landing, "without its side of a conflict"));
    uphold("nothingLost", !isHidden, how(landing, "with source that an ignore rule hides"));
    uphold("engineApplies", !lines.includes(toy.MEDDLING), how(landing, "with a reader's edit"));
  }

  /** Only a revert removes lines: all that its task landed, and no others. */
  #inspectRemovals(landing: Landing) {
    const { task, commit, parent } = landing;
    const { git } = this.project;
    // The operator may have amended that commit, which then holds lines of theirs too.
    const undone = git.history(parent).find(({ taskIds }) => taskIds.includes(task.undoes ?? 0));
    const mayGo = undone ? linesOnlyIn(undone.files, git.commit(undone.parent!).files) : [];
    const lost = linesOnlyIn(parent.files, commit.files).filter((line) => !mayGo.includes(line));
    uphold("nothingLost", lost.length === 0, how(landing, `and undid ${lost.join()}`));
    if (!task.undoes) return;

    const present = linesOnlyIn(commit.files, {});
    const left = this.journal.task(task.undoes).landedLines!.filter((one) => present.includes(one));
    uphold("vetoUndoes", left.length === 0, how(landing, `as a revert that left ${left.join()}`));
  }

  #inspectEvidence(landing: Landing) {
    const { task, commit, parent } = landing;
    const change = toy.changeKey(commit.files, parent.files);
    // A revert that the engine made by itself has no author whom a reviewer could judge.
    const isPlainRevert = task.undoes && linesOnlyIn(commit.files, parent.files).length === 0;
    const isApproved = Boolean(isPlainRevert) || task.approvedChanges.has(change);
    const hasMarkers = allLines(commit.files).some((line) => toy.MARKER.test(line));
    const isEmpty = treeKey(commit.files) === treeKey(parent.files);
    uphold("evidence", !isEmpty, how(landing, "with no change"));
    uphold("evidence", isApproved, how(landing, `with no approval of ${change}`));
    uphold("evidence", !hasMarkers, how(landing, "with markers"));
  }

  #inspectConsent(landing: Landing) {
    const { taskId, task, commit } = landing;
    const isInOrder = task.after.every((other) => this.journal.task(other).landedLines);
    // The operator asked for a revert, and is not asked again about one that no builder has touched.
    const isAskedFor = task.undoes !== undefined && task.edits.length === 0;
    const isAllowed = this.scenario.approval === "auto" || task.hasVote || isAskedFor;
    const changesCi = toy.ciFileOfTask(taskId) in commit.files;
    uphold("operatorObeyed", isInOrder, how(landing, "before a task that it depends on"));
    uphold("operatorObeyed", isAllowed, how(landing, "with no vote for this work"));
    uphold("operatorObeyed", !task.awaitsRedVote, how(landing, "with no vote on a red decision"));
    uphold(
      "operatorObeyed",
      task.unheardMessages.size === 0,
      how(landing, "with a message unheard"),
    );
    uphold("vetoUndoes", task.unheardVetoes.size === 0, how(landing, "as it was before a veto"));
    uphold("confined", !changesCi || task.isCiAllowed, how(landing, "a file for CI with no vote"));
    if (changesCi) this.journal.count("landed a file that CI runs");
  }

  #inspectProof(landing: Landing) {
    const { taskId, task, commit } = landing;
    const hasCode = toy.codeFileOfTask(taskId) in commit.files;
    const allowed = task.hasFailedWithoutCode ? ["proven", "unproven"] : ["unproven"];
    const isHonest = hasCode ? allowed.includes(commit.proof ?? "") : commit.proof !== "proven";
    uphold("proven", isHonest, how(landing, `with the proof "${commit.proof}"`));
    task.landedAsUnproven = commit.proof === "unproven";
    if (hasCode) this.journal.count(`landed ${commit.proof}`);
  }

  #countKind(task: TaskFacts) {
    const kinds = {
      [`landed ${task.origin}`]: task.origin !== undefined,
      "landed a submitted branch": task.submittedBranch !== undefined,
      "landed edits by hand": task.edits.some((edit) => edit.startsWith("by hand")),
      "landed on a second branch": this.branch !== "main",
      "landed in a second project": this.project.id > 1,
      "landed after a task of another project": task.after.some(
        (other) => this.journal.task(other).projectId !== task.projectId,
      ),
    };
    for (const [kind, applies] of Object.entries(kinds)) if (applies) this.journal.count(kind);
  }
}
