import { pathMatcher } from "../../core/paths";
import { sendBackFree, update } from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import { listed } from "../../core/text";
import { withoutKnownSecrets } from "../state/secrets";
import { moveTask } from "../state/transitions";
import { giveFeedback } from "./prompts/assignment";
import type { Submission } from "./submission";

/** Work that turns out to touch a risky path goes to the strongest builder before it is judged. */
export async function isAboveItsTier({
  context,
  task,
  phase,
  input,
}: Submission): Promise<boolean> {
  const { tier } = task.progress;
  const { builtAs } = task.build;
  const isLeftLower = tier.isOperators && tier.size !== "large";
  if (builtAs === "large" || isLeftLower || context.config.riskyPaths.length === 0) return false;
  const paths = (await input.diff()).map(({ path }) => path);
  const risky = paths.filter(pathMatcher(context.config.riskyPaths));
  if (risky.length === 0) return false;

  const because = withoutKnownSecrets(context, `It changes the risky path ${listed(risky)}.`);
  const advice =
    "A lesser model wrote it. Check all of the work so far, and put right what is wrong.";
  const raise = (now: Task): Task => {
    giveFeedback(context.store, now, "routing", `${because} ${advice}`);
    const raised = update(now, { progress: { tier: { size: "large", because } } });
    return sendBackFree(raised, phase.retry, because);
  };
  moveTask(context, task, raise, `Moved up to large. ${because}`);
  return true;
}
