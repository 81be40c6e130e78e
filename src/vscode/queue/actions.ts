// Which commands a task's row offers, and which of them get an inline button.
import type { TaskAction } from "../../engine/api/commands/table";
import type { QueueItem } from "../../engine/api/views/queue";
import type { Project, TaskRef } from "../state/project";

type Rule = (task: QueueItem, project: Project) => boolean;

/** Only where the engine has no task command of that name, or the editor offers it less often. */
const availability = {
  showTask: () => true,
  openConfig: (task) => task.place !== undefined,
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

/** For buttons outside the menus. A notice offers them in this order. */
export const actionTitles = {
  openConfig: "Open Config",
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
}: QueueItem): Action[] {
  if (topic === "takenOver") return ["handBack", "retry", "cancel"];
  if (choices.length > 0) return ["showProceedings", "cancel"];
  if (ballot?.topic === "landing") return ["showChanges", "approve", "reject"];
  if (ballot && topic === "stopped") return ["showBallots", "say", "cancel"];
  if (ballot) return ["showBallots", "showChanges"];
  if (isAtForge) return ["openPullRequest", "retry", "cancel"];
  if (place) return ["openConfig", "retry", "cancel"];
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

// A task page's primary action. The Markdown preview cannot run commands, so it is a tab button.

/** Each is the name of a command, with its title in package.json. */
export const nextActions = {
  handBack: "Hand Back to the Gates",
  showProceedings: "Show Proceedings",
  approve: "Approve Landing",
  showBallots: "Show Ballots",
  openPullRequest: "Open Pull Request",
  fixTrunk: "Mark as Fixing Trunk",
  setBudget: "Set Budget",
  showTerminal: "Show Terminal",
  say: "Send Message",
  moveToFront: "Move to Front",
  retry: "Retry Task",
  showChanges: "Show Changes",
};

export type NextAction = keyof typeof nextActions;

/** The first of the row's buttons, in the order above. */
export function nextActionOf(ref: TaskRef): NextAction | undefined {
  const offered: string[] = inlineActions(ref);
  if (ref.task.state === "done" && !allows(ref, "showChanges") && allows(ref, "showProceedings"))
    return "showProceedings";
  return (Object.keys(nextActions) as NextAction[]).find((action) => offered.includes(action));
}
