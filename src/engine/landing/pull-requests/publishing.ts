// Puts a task's change on its branch, opens its pull request, and keeps its description true.
import { sections } from "../../../core/markdown";
import type { Pull } from "../../../core/pull-requests/forge";
import {
  inertText,
  forgeBlock,
  forgeTitle,
  marker,
  pullBody,
} from "../../../core/pull-requests/forge-text";
import { latestReviews } from "../../../core/pull-requests/guards";
import { isPublished, pullName } from "../../../core/pull-requests/pull-request";
import { subjectOfTask } from "../../../core/tasks/commit-message";
import { issuesClosedBy } from "../../../core/tasks/own-words";
import { parentsFor } from "../../../git/remote";
import { digest } from "../../../system/fingerprint";
import { push } from "../../forge/connection";
import { templateAt } from "../../forge/template";
import { phaseOf } from "../../state/project-context";
import { withoutSecrets } from "../../state/secrets";
import { applyHalt, logTaskEvent } from "../../state/transitions";
import { assignmentOf } from "../../work/prompts/assignment";
import { finalCommits, finalMessage } from "../land";
import type { PullPoll } from "./poll";

/** Escaped, since a forge acts on keywords and mentions in commit messages too. */
export async function commitMessageOf({ context, task }: PullPoll): Promise<string> {
  return inertText(withoutSecrets(context, await finalMessage(context, task)));
}

/** False if the branch does not hold the change yet. Commits are only added, unless it must be one. */
export async function publish(poll: PullPoll): Promise<boolean> {
  const { context, connection, known } = poll;
  const { branch, change, round, pushed } = known;
  if (pushed && isPublished(known)) {
    if (pushed.round !== round) poll.remember({ pushed: { ...pushed, round } });
    return true;
  }
  const replaces = known.isOneCommit ? pushed?.commit : undefined;
  const parents = await parentsFor(
    context.repository.git,
    change,
    replaces ? undefined : pushed?.commit,
  );
  const written = await finalCommits(context, parents, [
    {
      ...change,
      message: await commitMessageOf(poll),
      author: poll.task.origin.submitted?.authors[0],
    },
  ]);
  if (written.kind !== "ready") {
    applyHalt(context, poll.task, written);
    return false;
  }
  const made = { commit: written.value, change, round, atMs: context.now() };
  if (!poll.ifUnchanged(() => poll.remember({ made }))) return false;
  if (await push(context, connection, { branch, commit: made.commit, replaces })) {
    poll.remember({ made: null, pushed: made, checksSeen: null });
    return true;
  }
  poll.pollAgain();
  return false;
}

function titleOf({ context, task }: PullPoll): string {
  return forgeTitle(withoutSecrets(context, subjectOfTask(task)));
}

async function descriptionOf({ context, task, known }: PullPoll): Promise<string> {
  const { store } = context;
  const issue = store.issues.ofTask(task.id);
  const linked = issue?.repository === known.repository && issue.number ? [`#${issue.number}`] : [];
  return pullBody({
    task,
    template: await templateAt(context, known.change.base),
    criteria: assignmentOf(store, task, phaseOf(context, task)).criteria,
    records: store.gateResults.ofTask(task.id),
    closes: [...new Set([...linked, ...issuesClosedBy(task, store.tasks.contract(task.id))])],
  });
}

/** Prepends a digest of the text, so that a person's edit can be detected. */
function withDigest(text: string): string {
  const rest = text.replaceAll("\r", "").trim();
  return `${marker(digest(rest))}\n${rest}`;
}

function isUnedited(body: string): boolean {
  const whole = body.replaceAll("\r", "").trim();
  return whole === withDigest(whole.slice(whole.indexOf("\n") + 1));
}

export function rememberPull(poll: PullPoll, pull: Pull): void {
  const { context, task, known } = poll;
  context.store.transaction(() => {
    poll.remember({ number: pull.number, url: pull.url, announced: known.pushed?.round ?? 0 });
    logTaskEvent(context, task, `Opened ${pullName(pull)}: ${pull.url}`);
  });
}

export async function openPull(poll: PullPoll): Promise<Pull> {
  const { context, known, forge } = poll;
  const description = await descriptionOf(poll);
  const title = titleOf(poll);
  const pull = await forge.openPull(known.branch, {
    base: context.trunk,
    title,
    body: withDigest(withoutSecrets(context, description)),
  });
  poll.remember({ described: digest(description), title });
  rememberPull(poll, pull);
  return pull;
}

/** A title or a description that a person has edited is theirs from then on. */
export async function describe(poll: PullPoll, { number, body, ...pull }: Pull): Promise<void> {
  const title = titleOf(poll);
  if (title !== poll.known.title) {
    if (pull.title === poll.known.title) await poll.forge.editPull(number, { title });
    poll.remember({ title });
  }
  const description = await descriptionOf(poll);
  if (digest(description) === poll.known.described) return;
  if (isUnedited(body))
    await poll.forge.editPull(number, {
      body: withDigest(withoutSecrets(poll.context, description)),
    });
  poll.remember({ described: digest(description) });
}

/** Tells the reviewers of a new round, and asks those who wanted changes to look again. */
export async function announce(poll: PullPoll, pull: Pull): Promise<void> {
  const { task, known, forge } = poll;
  if (known.announced >= known.round) return;
  const summary = forgeBlock(task.build.report?.summary ?? "");
  const text = sections(`Round ${known.round} is pushed.`, summary);
  await poll.comment(pull, `round ${known.round}`, text);
  const { reviews, requested } = await forge.discussion(pull.number);
  const unhappy = latestReviews(reviews).filter(
    ({ verdict, author }) => verdict === "changes" && !requested.includes(author),
  );
  const reviewers = [...(await poll.writersAmong(unhappy))];
  if (reviewers.length > 0) await forge.requestReviews(pull.number, reviewers);
  poll.remember({ announced: known.round });
}
