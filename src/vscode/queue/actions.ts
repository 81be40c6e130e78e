// Which commands a row offers. The engine decides what is allowed; this decides what is nearest.
import type { QueueItem } from "../../engine/api/views/queue";
import type { Project, TaskRef } from "../state/project";

const availability = {
  showTask: () => true,
  showProceedings: (task, project) => project.workflow(task.workflow)?.hasDiscussion === true,
  showWorkflow: () => true,
  showChanges: (task) => task.hasChanges || task.commit !== null,
  showTerminal: (task) => task.rounds > 0 || task.group === "running",
  openPullRequest: (task) => task.pullRequest !== null,
  showBallots: (task) => task.ballot !== null,
  approve: (task) => task.ballot?.topic === "landing",
  reject: (task) => task.ballot?.topic === "landing",
  amend: (task) => task.actions.includes("amend"),
  rename: (task) => task.actions.includes("rename"),
  takeOver: (task) => task.actions.includes("takeOver"),
  openWorktree: (task) => task.actions.includes("takeOver"),
  runApp: (task) => task.actions.includes("takeOver"),
  handBack: (task) => task.actions.includes("handBack"),
  editPlan: (task) => task.actions.includes("editPlan"),
  refine: (task, project) =>
    task.group !== "done" &&
    task.parent === null &&
    project.workflow(task.workflow)?.lands === true,
  undo: (task) => task.actions.includes("undo") && task.undoneBy === null,
  say: (task) => task.actions.includes("say"),
  retry: (task) => task.actions.includes("retry"),
  cancel: (task) => task.actions.includes("cancel"),
  fixTrunk: (task) => task.actions.includes("fixTrunk"),
  moveToFront: (task) => task.actions.includes("prioritise") && task.group !== "running",
  setPriority: (task) => task.actions.includes("prioritise"),
  setSize: (task) => task.actions.includes("resize"),
  setBudget: (task) => task.actions.includes("budget"),
  setDependencies: (task) => task.actions.includes("depend"),
} satisfies Record<string, (task: QueueItem, project: Project) => boolean>;

/** Each is also the name of a command. */
export type Action = keyof typeof availability;

/** For buttons outside the menus. A notice offers them in this order. */
export const actionTitles = {
  showProceedings: "Open",
  showBallots: "Show Ballot",
  openPullRequest: "Open Pull Request",
  showTask: "Show Task",
  showWorkflow: "Show Workflow",
  showTerminal: "Show Terminal",
  showChanges: "Show Changes",
  approve: "Approve",
  say: "Send Message",
  setBudget: "Set Budget",
  fixTrunk: "Mark as Fixing Trunk",
  retry: "Retry",
  cancel: "Cancel Task",
} satisfies Partial<Record<Action, string>>;

export function allows({ project, task }: TaskRef, action: Action): boolean {
  return availability[action](task, project);
}

/** Three at most: more would crowd out the title. */
function likeliest({ ballot, topic, group, choices, isAtForge }: QueueItem): Action[] {
  if (topic === "takenOver") return ["handBack", "retry", "cancel"];
  if (choices.length > 0) return ["showProceedings", "cancel"];
  if (ballot?.topic === "landing") return ["showChanges", "approve", "reject"];
  if (ballot && topic === "stopped") return ["showBallots", "say", "cancel"];
  if (ballot) return ["showBallots", "showChanges"];
  if (isAtForge) return ["openPullRequest", "retry", "cancel"];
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
  return likeliest(ref.task).filter((action) => allows(ref, action));
}

/** The words that the `when` clauses of the menus in package.json look for. */
export function menuContext(ref: TaskRef): string {
  const allowed = (Object.keys(availability) as Action[]).filter((action) => allows(ref, action));
  return [
    ...allowed.map((action) => `can-${action}`),
    ...inlineActions(ref).map((action) => `inline-${action}`),
  ].join(" ");
}
