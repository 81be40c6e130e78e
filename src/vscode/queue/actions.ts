// Which commands a task's row offers, and which of them get an inline button.
import type { TaskAction } from "../../engine/api/commands/table";
import type { QueueItem } from "../../engine/api/views/queue";
import type { Project, TaskRef } from "../state/project";

type Rule = (task: QueueItem, project: Project) => boolean;

/** Only where the engine has no task command of that name, or the editor offers it less often. */
const availability = {
  showTask: () => true,
  openConfig: (task) => task.place !== undefined,
  showClash: (task) => task.clash !== undefined,
  raiseBudget: (task) => task.budget !== undefined,
  showProceedings: (task, project) => project.workflow(task.workflow)?.hasDiscussion === true,
  showWorkflow: () => true,
  showChanges: (task) => task.hasChanges || task.commit !== null,
  showTerminal: (task) => task.rounds > 0 || task.group === "running",
  openPullRequest: (task) => task.pullRequest !== null,
  showBallots: (task) => task.ballot !== null,
  approve: (task) => task.ballot?.topic === "landing",
  reject: (task) => task.ballot?.topic === "landing",
  openWorktree: (task) => task.actions.includes("takeOver"),
  runApp: (task) => task.actions.includes("takeOver"),
  refine: (task, project) =>
    task.group !== "done" &&
    task.parent === null &&
    project.workflow(task.workflow)?.lands === true,
  undo: (task) => task.actions.includes("undo") && task.undoneBy === null,
  followUp: (task) => task.actions.includes("followUp") && task.undoneBy === null,
  moveToFront: (task) => task.actions.includes("prioritise") && task.group !== "running",
  setPriority: (task) => task.actions.includes("prioritise"),
  setSize: (task) => task.actions.includes("resize"),
  setBudget: (task) => task.actions.includes("budget"),
  setDependencies: (task) => task.actions.includes("depend"),
} satisfies Record<string, Rule>;

/** The editor's command id is `millwright.ACTION`. */
export type Action = keyof typeof availability | TaskAction;

/** For buttons outside the menus, which stand in this order. */
export const actionTitles = {
  openConfig: "Open Config",
  showClash: "Show Your File",
  raiseBudget: "Raise Budget",
  setBudget: "Raise Budget",
  handBack: "Hand Back",
  showProceedings: "Show Discussion",
  showBallots: "Show Ballot",
  openPullRequest: "Open Pull Request",
  approve: "Approve",
  reject: "Reject",
  fixTrunk: "Mark as Fixing Trunk",
  showTerminal: "Show Terminal",
  showChanges: "Show Changes",
  say: "Send Message",
  showTask: "Show Task",
  showWorkflow: "Show Workflow",
  moveToFront: "Move to Front",
  retry: "Retry",
  amend: "Edit Task",
  takeOver: "Take Over in Claude Code",
  openWorktree: "Open Worktree in New Window",
  runApp: "Run App from Worktree",
  undo: "Undo",
  cancel: "Cancel Task",
} satisfies Partial<Record<Action, string>>;

export type TitledAction = keyof typeof actionTitles;

export const titledActions = Object.keys(actionTitles) as TitledAction[];

export function allows({ project, task }: TaskRef, action: Action): boolean {
  const rules: { [Name in Action]?: Rule } = availability;
  return rules[action]?.(task, project) ?? task.actions.some((name) => name === action);
}

/** Three at most: more would crowd out the title. */
function preferredActions({
  ballot,
  topic,
  group,
  choices,
  isAtForge,
  place,
  clash,
  budget,
}: QueueItem): Action[] {
  if (topic === "takenOver") return ["handBack", "retry", "cancel"];
  if (choices.length > 0) return ["showProceedings", "cancel"];
  if (ballot?.topic === "landing") return ["showChanges", "approve", "reject"];
  if (ballot && topic === "stopped") return ["showBallots", "say", "cancel"];
  if (ballot) return ["showBallots", "showChanges"];
  if (isAtForge) return ["openPullRequest", "retry", "cancel"];
  if (place) return ["openConfig", "retry", "cancel"];
  if (clash) return ["showClash", "retry", "cancel"];
  if (budget) return ["raiseBudget", "cancel"];
  if (topic === "trunk") return ["fixTrunk", "retry", "cancel"];
  if (topic === "taskBudget") return ["setBudget", "cancel"];
  if (topic && group === "needsYou") return ["retry", "cancel"];
  const byGroup: Record<QueueItem["group"], Action[]> = {
    needsYou: ["say", "retry", "cancel"],
    running: ["showTerminal", "say", "cancel"],
    queued: ["moveToFront", "retry", "cancel"],
    done: ["showTask", "showChanges", "retry", "undo"],
  };
  return byGroup[group];
}

export function inlineActions(ref: TaskRef): Action[] {
  return preferredActions(ref.task).filter((action) => allows(ref, action));
}

/** The words that the `when` clauses of the menus in package.json look for. */
export function menuContext(ref: TaskRef): string {
  const known = new Set([...(Object.keys(availability) as Action[]), ...ref.task.actions]);
  const allowed = [...known].filter((action) => allows(ref, action));
  return [
    ...allowed.map((action) => `can-${action}`),
    ...inlineActions(ref).map((action) => `inline-${action}`),
  ].join(" ");
}
