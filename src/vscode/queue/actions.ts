// Which commands a row offers. The engine decides what is allowed; this decides what is nearest.
import type { QueueItem } from "../../engine/views/queue";

const availability = {
  showTask: () => true,
  showChanges: (task) => task.hasChanges || task.commit !== null,
  showTerminal: (task) => task.rounds > 0,
  showBallots: (task) => task.ballot !== null,
  approve: (task) => task.ballot?.topic === "landing",
  reject: (task) => task.ballot?.topic === "landing",
  amend: (task) => task.actions.includes("amend"),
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
} satisfies Record<string, (task: QueueItem) => boolean>;

/** Each is also the name of a command. */
export type Action = keyof typeof availability;

export function allows(task: QueueItem, action: Action): boolean {
  return availability[action](task);
}

/** Three at most: more would crowd out the title. */
function likeliest({ ballot, topic, group }: QueueItem): Action[] {
  if (ballot?.topic === "landing") return ["showChanges", "approve", "reject"];
  if (ballot && topic === "stopped") return ["showBallots", "say", "cancel"];
  if (ballot) return ["showBallots", "showChanges"];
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

export function inlineActions(task: QueueItem): Action[] {
  return likeliest(task).filter((action) => allows(task, action));
}

/** The words that the `when` clauses of the menus in package.json look for. */
export function menuContext(task: QueueItem): string {
  const allowed = (Object.keys(availability) as Action[]).filter((action) => allows(task, action));
  return [
    ...allowed.map((action) => `can-${action}`),
    ...inlineActions(task).map((action) => `inline-${action}`),
  ].join(" ");
}
