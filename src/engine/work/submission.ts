// A round's final snapshot, placed on trunk, and all that the gates read of it.
import { readBrowserFiles } from "../../config/browser-files";
import { type BrowserFiles, type Flow, stepWords } from "../../core/browser/plan";
import { normalisedPatch, type FileDiff } from "../../core/changes/diff";
import { treeOf } from "../../core/changes/tree";
import { commitMessage } from "../../core/tasks/commit-message";
import { sendBackFree, update } from "../../core/tasks/moves";
import type { Change, Task } from "../../core/tasks/task";
import type { GateRecord } from "../../core/verdicts/evidence";
import { type Conclusion, conclusionText } from "../../core/workflows/conclusion";
import { taskText } from "../../core/workflows/prompt";
import { fixesBugs, type Phase, targetOf } from "../../core/workflows/workflow";
import type { GateInput } from "../../gates/gate";
import { commitTree, conflictWords, rebaseChange } from "../../git/changes";
import { fileDiffs } from "../../git/diffs";
import { unresolvedLosses } from "../../git/unresolved-losses";
import { linksIn } from "../../git/tree-entries";
import { filesWith, treeAt } from "../../git/trees";
import { digest } from "../../system/fingerprint";
import { checkSubject } from "../runs/checks";
import { ownHooksFor } from "../state/own-hooks";
import {
  phaseOf,
  type ProjectContext,
  readOnBranch,
  roleNamed,
  trunkTip,
} from "../state/project-context";
import { knownSecrets } from "../state/secrets";
import { pending, ready, type Step } from "../state/step";
import { TaskCache } from "../state/task-cache";
import { moveTask } from "../state/transitions";
import { messageFormOf } from "./commit-subject";
import { assignmentOf } from "./prompts/assignment";

export type Submission = {
  context: ProjectContext;
  task: Task;
  phase: Phase;
  /** False where the phase only reads, and what is judged is its conclusions. */
  isChange: boolean;
  conclusions: Conclusion[];
  /** How many of the task's criteria come before those judged here, and are left to a later phase. */
  criteriaLeft: number;
  candidate: Change;
  input: Omit<GateInput, "results" | "earlier">;
  /** What the gates have said of the task so far, in every round. */
  history: GateRecord[];
};

/** A candidate is judged over several steps, and each needs its diff. */
const diffs = new TaskCache<FileDiff[]>();

function diffOf(context: ProjectContext, task: Task, candidate: Change): Promise<FileDiff[]> {
  return diffs.get(context, task.id, candidate.commit, () =>
    fileDiffs(context.repository, candidate),
  );
}

async function candidateOf(
  context: ProjectContext,
  task: Task,
  work: Change,
): Promise<Step<Change>> {
  if (task.build.candidate) return ready(task.build.candidate);
  const tip = await trunkTip(context);
  if (tip.kind !== "ready") return tip;

  const { git } = context.repository;
  const { change, conflict } = await rebaseChange(git, work, tip.value, commitMessage(task));
  if (conflict) {
    const because = conflictWords(context.trunk, conflict);
    const sendBack = (now: Task): Task => sendBackFree(now, phaseOf(context, task).retry, because);
    moveTask(context, task, sendBack, because);
    return pending;
  }
  // The snapshot was committed before its report was read, and a check may read the message.
  const message = await messageFormOf(context, task, change);
  const text = commitMessage(update(task, { build: { message } }));
  const candidate = await commitTree(git, change, text);
  const isPlaced = moveTask(context, task, (now) => {
    if ((now.build.message ?? message).subject !== message.subject)
      context.store.checkRuns.forgetPasses(task.projectId, checkSubject(context, candidate.tree));
    return update(now, { build: { candidate, message } });
  });
  return isPlaced ? ready(candidate) : pending;
}

/** Each conclusion stands as a new file, so that the same criteria and citations apply to it. */
function conclusionsAsFiles(own: Conclusion[]): Pick<GateInput, "before" | "after" | "diff"> {
  const files = own.map(({ output }, at): FileDiff => {
    return { path: `conclusion-${at + 1}.md`, status: "added", patch: conclusionText(output) };
  });
  const texts = Object.fromEntries(files.map(({ path, patch }) => [path, patch]));
  return { before: treeOf("", {}), after: treeOf(digest(texts), texts), diff: async () => files };
}

/** Compares flows by name and steps, so one that the operator has rewritten still runs. */
const identity = ({ name, steps }: Flow): string => [name, ...steps.map(stepWords)].join("\n");

/** Leaves out the flows of reverted tasks, which would fail the revert and every later change. */
export function browserFilesOf(context: ProjectContext): BrowserFiles {
  const { store, project, config, home, repository, trunk } = context;
  const { designRules, keptFlows } = readOnBranch(home, repository, trunk, (root) =>
    readBrowserFiles(root, config.browser),
  );
  const undone = store.suggestions
    .keptFlows(project.id)
    .flatMap(({ taskId, text: name, flow }) =>
      flow && store.tasks.undoing(taskId) ? identity({ ...flow, name }) : [],
    );
  return { designRules, keptFlows: keptFlows.filter((flow) => !undone.includes(identity(flow))) };
}

export async function openSubmission(
  context: ProjectContext,
  task: Task,
): Promise<Step<Submission>> {
  const { work, report } = task.build;
  if (!work) throw new Error(`Task ${task.id} reached its gates with no snapshot.`);
  const phase = phaseOf(context, task);
  const isChange = roleNamed(context, phase.role).access === "edit";
  // A question must be asked even if the work around it no longer fits trunk.
  const staysPut = !isChange || report?.status === "escalate";
  const placed = staysPut ? ready(work) : await candidateOf(context, task, work);
  if (placed.kind !== "ready") return placed;

  const candidate = placed.value;
  const { git } = context.repository;
  // A later message gets a round of its own. Read now, it would have this round's review paid twice.
  const messages = context.store.messages.heardBy(task.id);
  const assignment = { ...assignmentOf(context.store, task, phase), messages };
  const earlier = isChange ? [] : context.store.conclusions.ofTask(task.id);
  const conclusions = earlier.filter(({ round }) => round === task.progress.rounds);
  const target = targetOf(phase, conclusions[0]?.output.outcome);
  // A task that ends in a conclusion must meet its own criteria with that.
  const isLast = isChange || target === "report" || target === "record-decision";
  const criteriaLeft = isLast ? 0 : assignment.criteria.length - phase.criteria.length;
  const subject = isChange
    ? {
        assignment,
        before: treeAt(git, candidate.base),
        after: treeAt(git, candidate),
        diff: () => diffOf(context, task, candidate),
        links: () => linksIn(git, candidate.tree),
        losses: () => unresolvedLosses(context.repository, candidate, task.build.losses),
        ownHooks: () => ownHooksFor(context),
      }
    : {
        assignment: { ...assignment, criteria: assignment.criteria.slice(criteriaLeft) },
        ...conclusionsAsFiles(conclusions),
      };
  const input: Submission["input"] = {
    ...subject,
    filesWith: (pattern) => filesWith(git, candidate.base.tree, pattern),
    browserFiles: () => browserFilesOf(context),
    report,
    isBugFix: fixesBugs(phase),
    rules: { ...context.config, knownSecrets: () => knownSecrets(context) },
    dist: context.installation.dist,
  };
  const history = context.store.gateResults.ofTask(task.id);
  const judged = { isChange, candidate, conclusions, criteriaLeft };
  return ready({ context, task, phase, ...judged, input, history });
}

/** A digest of the patch, which stays the same after a clean rebase. */
export async function patchKey({ input }: Submission): Promise<string> {
  return digest((await input.diff()).map(normalisedPatch));
}

/** A digest of all that a review depends on. It starts with `patchKey`. */
export async function opinionKey(submission: Submission): Promise<string> {
  return `${await patchKey(submission)} ${digest(taskText(submission.input.assignment))}`;
}
