// What a forge sends back to the builder: collaborators' remarks, and the failures of CI.
import { sections } from "../../../core/markdown";
import type { Check, Pull, Remark } from "../../../core/pull-requests/forge";
import { addressedToBuilder, isMarked } from "../../../core/pull-requests/forge-text";
import { PULL_REQUEST_GATE } from "../../../core/pull-requests/pull-request";
import { wake } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import type { ForgeHoldUp } from "../../../core/tasks/wait";
import { clip, listed, oneLine, printable } from "../../../core/text";
import { DECISION } from "../../../core/workflows/prompt";
import { suggestRule } from "../../learning/design-rules";
import { logTaskEvent } from "../../state/transitions";
import { giveFeedback } from "../../work/prompts/assignment";
import { returnToBuilder, sendBackFailed } from "../send-back";
import type { PullPoll } from "./poll";

const MAX_REMARK_CHARACTERS = 4000;
/** Together they fit one round's feedback. The rest come in the next. */
const MAX_CHARACTERS_A_ROUND = 18_000;
const MAX_EXPLAINED = 3;

function remarkText({ author, place, text }: Remark): string {
  return `${author}${place ? `, on ${place}` : ""}:\n${clip(printable(text), MAX_REMARK_CHARACTERS)}`;
}

function oneRoundOf(remarks: Remark[]): Remark[] {
  let room = MAX_CHARACTERS_A_ROUND;
  return remarks.filter((remark) => (room -= remarkText(remark).length + 2) >= 0);
}

/** True if there are new remarks by writers. Anybody else's words reach no agent. */
export async function returnForRemarks(
  poll: PullPoll,
  pull: Pull,
  ofReviews: Remark[],
): Promise<boolean> {
  const { context, task, known } = poll;
  const addressed = (await poll.forge.comments(pull.number)).map((comment) => {
    return { ...comment, text: addressedToBuilder(comment.text) ?? "" };
  });
  const fresh = [...ofReviews, ...addressed].filter(
    ({ key, text }) => text.trim() !== "" && !isMarked(text) && !known.heard.includes(key),
  );
  if (fresh.length === 0) return false;
  const writers = await poll.writersAmong(fresh);
  const ignored = fresh.filter(({ author }) => !writers.has(author));
  const taken = oneRoundOf(fresh.filter(({ author }) => writers.has(author)));
  const names = (remarks: Remark[]): string =>
    listed([...new Set(remarks.map(({ author }) => author))]);

  poll.ifUnchanged(() => {
    poll.remember({ heard: [...known.heard, ...[...ignored, ...taken].map(({ key }) => key)] });
    if (ignored.length > 0)
      logTaskEvent(
        context,
        task,
        `Ignored the comments of ${names(ignored)}, who cannot write there.`,
      );
    if (taken.length === 0) return;
    giveFeedback(
      context.store,
      task,
      "the pull request's reviewers",
      sections(...taken.map(remarkText)),
    );
    // The reviewer reads this too, and so does not send back what a colleague has asked for.
    const asked = taken.map((remark) => clip(oneLine(remarkText(remark)), 500));
    giveFeedback(
      context.store,
      task,
      DECISION,
      `Asked for in its pull request. ${asked.join(" ")}`,
    );
    suggestRule(context, [task], taken.map(({ text }) => printable(text)).join(" "));
    returnToBuilder(context, task, `Sent back with the comments of ${names(taken)}.`);
  });
  return taken.length > 0;
}

/** A check that fails on trunk too is not this task's to mend. */
export async function returnForFailures(
  poll: PullPoll,
  { head }: Pull,
  failed: Check[],
): Promise<ForgeHoldUp | "outdated" | void> {
  const { context, task, known, forge } = poll;
  const onTrunk =
    task.fixesTrunk || task.undoes ? [] : await forge.checks(known.change.base.commit);
  const own = failed.filter(
    ({ name }) => !onTrunk.some((other) => other.name === name && other.state === "failed"),
  );
  const names = (checks: Check[]): string => listed(checks.map(({ name }) => name));
  if (own.length === 0 && poll.trunk.commit !== known.change.base.commit) return "outdated";
  if (own.length === 0) {
    const because = `CI fails on ${context.trunk} too, through no fault of this task: ${names(failed)}.`;
    const next = `Fix ${context.trunk}, or mark a task as the one that fixes trunk.`;
    return { on: "operator", because, next };
  }
  const parts: string[] = [];
  for (const [at, check] of own.entries()) {
    const detail = at < MAX_EXPLAINED ? await forge.explain(check) : "";
    parts.push(sections(`The check "${check.name}" failed.`, printable(detail)));
  }
  const because = `CI failed: ${names(own)}.`;
  const back = (now: Task): Task =>
    sendBackFailed(context, wake(now), {
      gate: PULL_REQUEST_GATE,
      candidate: head,
      because,
      feedback: sections(...parts),
      from: "the pull request's CI",
    });
  poll.move({ failedTip: head, cleared: null }, back, `Sent back. ${because}`);
}
