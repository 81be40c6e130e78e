// A person has pushed to a task's branch. Their commits become part of its work, and are judged.
import { lossAdvice, withLosses } from "../../../core/changes/losses";
import { bullets, sections } from "../../../core/markdown";
import type { Pull } from "../../../core/pull-requests/forge";
import { carriesWorkOf } from "../../../core/pull-requests/pull-request";
import { rejudge, sendBackFree, update, wake } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { DECISION } from "../../../core/workflows/prompt";
import { branchChange, contains, joinBranch } from "../../../git/remote";
import { keepWork } from "../../../git/work-refs";
import { fetchTip, fetchTrunk, toBranches } from "../../forge/connection";
import { phaseOf } from "../../state/project-context";
import { isCurrent } from "../../state/transitions";
import { giveFeedback } from "../../work/prompts/assignment";
import type { PullPoll } from "./poll";

const KEEP_THEM = "A collaborator has pushed to this task's pull request. Keep what they changed.";

async function adoptPush(poll: PullPoll, tip: string): Promise<void> {
  const { context, task, known } = poll;
  const { git } = context.repository;
  // They may have merged a newer trunk than this poll has fetched.
  const trunk = (await fetchTrunk(context, poll.connection)).commit;
  const theirs = await branchChange(git, tip, trunk);
  const round = known.pushed?.round ?? 0;
  const { change: work, conflict } =
    round === known.round
      ? { change: theirs, conflict: undefined }
      : await joinBranch(git, known.change, { since: known.pushed?.commit, tip, trunk });
  // The task may have newer work by now, which must stay at its ref. The next poll sees the push again.
  if (!isCurrent(context.store, task)) return;
  await keepWork(git, task, work.commit);

  const move = (now: Task): Task => {
    if (!context.store.messages.ofTask(now.id).some(({ text }) => text === KEEP_THEM))
      giveFeedback(context.store, now, DECISION, KEEP_THEM);
    // It is no longer the engine's own change, which is spared most gates.
    const builtBy = now.build.builtBy && { ...now.build.builtBy, isEngine: false };
    if (!conflict) return rejudge(now, { work, builtBy });
    const lead = "What was pushed conflicts with your last round in these files:";
    const how = "Their side comes first. Keep the intent of both, and delete the markers.";
    const advice = sections(conflict.marked.length > 0 && how, lossAdvice(conflict.losses));
    giveFeedback(
      context.store,
      now,
      "git",
      sections(lead, bullets(conflict.paths), advice, ...conflict.patches),
    );
    const losses = withLosses(now.build.losses, conflict.losses);
    return sendBackFree(
      wake(update(now, { build: { work, losses } })),
      phaseOf(context, now).retry,
      lead,
    );
  };
  const pushed = { commit: tip, change: theirs, round, atMs: context.now() };
  const event = `Somebody pushed ${tip.slice(0, 7)} to its branch, which is now part of its work.`;
  poll.move(
    { pushed, isShared: true, cleared: null, checksSeen: null, handedOver: null, queued: null },
    move,
    event,
  );
}

/**
 * True if the branch holds commits that the task's work did not. git is asked, since the forge's
 * word on the head can lag behind a push, and the reply to a push can be lost.
 */
export async function followPushes(poll: PullPoll, pull: Pull | undefined): Promise<boolean> {
  const { context, task } = poll;
  const { made, pushed, branch } = poll.known;
  if (!made && (!pull || pull.head === pushed?.commit)) return false;
  const tip = (await fetchTip(context, toBranches(poll.connection), branch))?.commit;
  if (made) {
    const hasArrived =
      tip !== undefined && (await contains(context.repository.git, tip, made.commit));
    poll.remember({ made: null, ...(hasArrived && { pushed: made, checksSeen: null }) });
  }
  if (tip === undefined || tip === poll.known.pushed?.commit) return false;
  // A builder that is at work finishes its round first.
  const { stage } = task.progress;
  if (carriesWorkOf(poll.known, task) && (stage === "gates" || stage === "land"))
    await adoptPush(poll, tip);
  return true;
}
