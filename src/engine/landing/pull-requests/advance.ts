// Polls one pull request. It reads the forge's state first, so it can be interrupted safely.
import type { Pull } from "../../../core/pull-requests/forge";
import { heldByTime } from "../../../core/pull-requests/guards";
import { isAtForge, isPublished, pullName } from "../../../core/pull-requests/pull-request";
import type { ForgeHoldUp } from "../../../core/tasks/wait";
import { contains } from "../../../git/remote";
import { returnForMessage } from "../send-back";
import { followClose, followMerge, withdraw } from "./endings";
import { guard } from "./guards";
import type { Look } from "./status";
import { bringUpToDate, followQueue } from "./merging";
import { announce, describe, openPull, publish, rememberPull } from "./publishing";
import { followPushes } from "./pushes";

/** Searches by branch if no number is stored, since the reply to opening it may have been lost. */
async function findPull(look: Look): Promise<Pull | undefined> {
  const { number, pushed, branch } = look.known;
  if (number !== null) return look.forge.pull(number);
  const found = pushed ? await look.forge.findPull(branch, look.context.trunk) : undefined;
  if (found) rememberPull(look, found);
  return found;
}

function reasonToWithdraw({ context, task, known }: Look): string | undefined {
  if (task.state === "cancelled") return "Its task was cancelled.";
  if (task.state === "done" || context.config.land.via === "local")
    return "The project no longer lands through pull requests.";
  // Closing is the one way out of a merge queue that every token has.
  const isRecalled = known.isWithdrawn || (known.queued && task.progress.stage !== "land");
  return isRecalled ? "Its task has gone back to its builder." : undefined;
}

async function advance(look: Look, found: Pull | undefined): Promise<ForgeHoldUp | void> {
  const { context, task, known, forge } = look;
  if (found && known.queued && forge.mergeQueue) return followQueue(look, found, forge.mergeQueue);
  if (returnForMessage(context, task)) return;
  // Commits that only the operator's own trunk has must not be published with it.
  if (!(await contains(context.repository.git, look.trunk.commit, known.change.base.commit)))
    return bringUpToDate(look);

  const wasPublished = isPublished(known);
  if (!(await publish(look))) return;
  // A push has just changed its head, so it is read again.
  const current = found && !wasPublished ? await forge.pull(found.number) : found;
  const pull = current ?? (await openPull(look));
  await describe(look, pull);
  await announce(look, pull);
  if (pull.state !== "open") return look.lookAgain();
  if (pull.head === look.known.pushed?.commit) return guard(look, pull);
  return heldByTime(context.now() - (look.known.pushed?.atMs ?? 0), context.config.land.ciTimeout, {
    because: `The forge does not show the latest commit in ${pullName(pull)} yet.`,
    overdue: "Look at it on the forge.",
  }).holdUp;
}

/** Gives the reason why its task goes on waiting, if it does. */
export async function tend(look: Look): Promise<ForgeHoldUp | void> {
  const pull = await findPull(look);
  if (pull?.state === "merged") return followMerge(look, pull);
  if (pull?.state === "closed" && !look.known.isWithdrawn)
    return followClose(look, `Cancelled, as somebody closed ${pullName(pull)}.`);
  if (look.known.handedOver && !look.known.queued) look.remember({ handedOver: null });
  const why = reasonToWithdraw(look);
  if (why !== undefined) return withdraw(look, pull, why);
  if (await followPushes(look, pull)) return;
  const { context, task } = look;
  if (isAtForge(task) && task.progress.stage !== "work" && !context.project.paused)
    return advance(look, pull);
}
