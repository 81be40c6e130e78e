// A task page's primary action. The Markdown preview cannot run commands, so it is a tab button.
import { allows, inlineActions } from "../queue/actions";
import type { TaskRef } from "../state/project";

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
