// Brings a pull request up to date, and has the forge merge exactly the commit that passed.
import { type BranchRules, needsOneCommit, type Pull } from "../../../core/pull-requests/forge";
import { mergeMethodOf, pullName } from "../../../core/pull-requests/pull-request";
import { park, rejudge, wake } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { type ForgeHoldUp, forOperator } from "../../../core/tasks/wait";
import type { MergeQueue, QueueStanding } from "../../../forge/forge";
import { ForgeError } from "../../../forge/errors";
import { fetchTrunk } from "../../forge/connection";
import { checkSubject } from "../../runs/checks";
import type { PullPoll } from "./poll";
import { commitMessageOf } from "./publishing";

const MAX_UPDATES = 10;

const byItself = (because: string): ForgeHoldUp => ({
  on: "forge",
  because,
  next: "It goes on by itself.",
});

/** Its change is put on today's trunk, and checked there, before it is pushed again. */
export function bringUpToDate(poll: PullPoll): ForgeHoldUp | void {
  const { context, task, known } = poll;
  if (known.updates >= MAX_UPDATES) {
    const because = `${context.trunk} has moved before CI could finish, ${MAX_UPDATES} times.`;
    return { on: "operator", because, next: "Merge it yourself, or retry at a quieter time." };
  }
  const changes = { isOutdated: true, cleared: null, updates: known.updates + 1 };
  const move = task.progress.stage === "land" ? wake : rejudge;
  poll.move(changes, move, `It is brought up to date with ${context.trunk}.`);
}

/** Each merge outdates all the others, so only one at a time is given a run of CI. */
function taskAhead({ context, known, trunk }: PullPoll): Task | undefined {
  return context.store.pullRequests
    .live(context.project.id)
    .filter(({ id }) => id !== known.id)
    .filter(({ isOutdated, change }) => isOutdated || change.base.commit === trunk.commit)
    .map(({ taskId }) => context.store.tasks.get(taskId))
    .find(({ state, wait, progress }) => {
      const isMoving = wait?.wake.by === "forge" ? wait.wake.on === "forge" : state === "landing";
      return progress.stage === "land" && isMoving;
    });
}

function hasPassedChecks({ context, known }: PullPoll): boolean {
  if (Object.keys(context.config.checks).length === 0) return true;
  return context.store.checkRuns.hasPassed(
    context.project.id,
    checkSubject(context, known.change.tree),
  );
}

function inQueue(poll: PullPoll, pull: Pull, standing: QueueStanding): ForgeHoldUp | void {
  if (standing.kind !== "out") {
    const ticket = standing.kind === "asked" ? standing.ticket : null;
    poll.remember({ queued: { ticket, isAnswered: true } });
    return byItself("It is in the repository's merge queue.");
  }
  const obstacle = {
    because: `The merge queue has let go of ${pullName(pull)}. ${standing.because}`.trim(),
    next: "Its page says why. Retry to queue it again, or tell the builder what to change.",
  };
  poll.remember({ queued: null, handedOver: null });
  poll.move({}, (now) => park(now, forOperator(obstacle)));
}

export async function followQueue(
  poll: PullPoll,
  pull: Pull,
  queue: MergeQueue,
): Promise<ForgeHoldUp | void> {
  const standing = await queue.standing(pull.number, poll.known.queued?.ticket ?? null);
  // A merge takes it out of the queue too.
  if (standing.kind === "out" && (await poll.forge.pull(pull.number)).state !== "open")
    return poll.pollAgain();
  if (standing.kind !== "out" || poll.known.queued?.isAnswered)
    return inQueue(poll, pull, standing);
  // The request never arrived.
  poll.remember({ queued: null, handedOver: null });
  return poll.pollAgain();
}

/** An earlier request, whose reply was lost, may have got through. */
function isAlreadyMerged({ what }: ForgeError): boolean {
  return what.kind === "refused" && /already merged/i.test(what.said);
}

/** The head has moved, or the forge is not ready. The next poll finds out which. */
function isTemporary({ what }: ForgeError): boolean {
  if (what.kind !== "refused") return false;
  return what.status === 409 || /try again|was modified|already merged/i.test(what.said);
}

/** A rule that the token cannot read, such as a linear history, may forbid a method. */
function isMethodRefused({ what }: ForgeError): boolean {
  const words =
    /(merges?|commits) (are|is) not allowed|allowed merge style|linear history|not contain merge/i;
  return what.kind === "refused" && words.test(what.said);
}

async function queueFor(
  { context, forge }: PullPoll,
  rules: BranchRules,
): Promise<MergeQueue | undefined> {
  const { mergeQueue } = forge;
  if (rules.mergeQueue !== "unknown")
    return rules.mergeQueue === "required" ? mergeQueue : undefined;
  return (await mergeQueue?.isRequiredFor(context.trunk)) ? mergeQueue : undefined;
}

async function isOneCommit({ context, known }: PullPoll, { head }: Pull): Promise<boolean> {
  const parents = await context.repository.git.lines(["rev-parse", `${head}^@`]);
  return parents.join() === known.change.base.commit;
}

/** The guards have passed for this head, and so has every gate. */
export async function merge(
  poll: PullPoll,
  pull: Pull,
  rules: BranchRules,
): Promise<ForgeHoldUp | void> {
  const { context, task, known, forge } = poll;
  const queue = await queueFor(poll, rules);
  // A merge pins the head and not the base, so the base is read at the last moment.
  if (!queue) poll.trunk = await fetchTrunk(context, poll.connection);
  const mustBeFresh = !queue || pull.mergeState === "behind";
  const isBehind = mustBeFresh && poll.trunk.commit !== known.change.base.commit;
  const ahead = isBehind ? taskAhead(poll) : undefined;
  if (ahead) return byItself(`It is brought up to date once #${ahead.id} has landed.`);
  if (isBehind || !hasPassedChecks(poll)) return bringUpToDate(poll);

  const method = mergeMethodOf(known, rules);
  if (!queue && method === undefined) {
    const because = "The repository allows no way of merging that Millwright can use.";
    return { on: "operator", because, next: "Merge it yourself." };
  }
  if (!queue && needsOneCommit(method) && !(await isOneCommit(poll, pull))) {
    poll.remember({ failedTip: pull.head });
    poll.pollAgain();
    return byItself("Its branch is made one commit, since each commit would reach trunk.");
  }
  const [title = "", ...rest] = (await commitMessageOf(poll)).split("\n");

  // From here, what the operator stops may land all the same, and is then reverted.
  poll.ifUnchanged(() => {
    const isStopped = context.store.projects.get(task.projectId).paused;
    if (!isStopped && !context.store.messages.hasUnheardNote(task.id))
      poll.remember({
        handedOver: pull.head,
        queued: queue ? { ticket: null, isAnswered: false } : null,
      });
  });
  if (poll.known.handedOver === null) return;

  const { number, head } = pull;
  const request = { number, head, title: `${title} (#${number})`, body: rest.join("\n").trim() };
  try {
    if (queue) return inQueue(poll, pull, await queue.join(request));
    if (method) await forge.merge(request, method);
    poll.pollAgain();
  } catch (error) {
    if (!(error instanceof ForgeError) || error.what.kind === "offline") throw error;
    // After a refusal, a merge is somebody else's doing.
    poll.remember({ queued: null, handedOver: isAlreadyMerged(error) ? head : null });
    if (method && isMethodRefused(error))
      poll.remember({ refusedMethods: [...(known.refusedMethods ?? []), method] });
    else if (!isTemporary(error)) throw error;
    return byItself(`The forge did not merge it just now. ${error.because}`);
  }
}
