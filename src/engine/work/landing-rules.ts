// What a task's rounds must do because of how it lands. For a pull request, the task says what the
// branch should hold, and waits for the forge sync.
import { randomBytes } from "node:crypto";
import {
  carriesWorkOf,
  isSameChange,
  PULL_REQUEST_GATE,
} from "../../core/pull-requests/pull-request";
import { unlessRefused } from "../../core/refusal";
import type { Batch } from "../../core/tasks/batch";
import { waitOnForge } from "../../core/tasks/moves";
import type { Change, Task, Tip } from "../../core/tasks/task";
import { onForge } from "../../core/tasks/wait";
import { slug } from "../../core/text";
import type { GateRecord } from "../../core/verdicts/evidence";
import { upstreamRef } from "../../git/remote";
import { knownTip } from "../../git/repository";
import type { Store } from "../../store/store";
import { fetchTip, fetchTrunk } from "../forge/connection";
import { withForge } from "../forge/holds";
import { templateAt } from "../forge/template";
import type { StoreContext } from "../state/context";
import { type ProjectContext, trunkOf, waitForBranch } from "../state/project-context";
import { type Halt, pending, ready, type Step, waitFor } from "../state/step";
import { moveTask } from "../state/transitions";
import type { Submission } from "./submission";
import { recordFor } from "./verdicts";

/** Task numbers repeat from one machine to the next, so the name has a random end. */
function branchFor({ id, title }: Task): string {
  const parts = [id, slug(title, 4).replaceAll(/[^a-z\d-]/g, ""), randomBytes(3).toString("hex")];
  return `millwright/${parts.filter(Boolean).join("-")}`;
}

function handToForge(store: Store, task: Task): Task {
  store.forgeWatches.update(task.projectId, {});
  const because = "Its pull request is being looked at.";
  return waitOnForge(task, { on: "forge", because, next: "It goes on by itself." });
}

/** Call it inside a move. */
function propose(store: Store, task: Task, change: Change): Task {
  const { pullRequests } = store;
  const { work } = task.build;
  const { rounds: round } = task.progress;
  const proposal = { change, work: work?.commit ?? "", round, isOutdated: false };
  const known = pullRequests.liveOf(task.id);
  const isCleared = known && carriesWorkOf(known, task) && isSameChange(known.change, change);
  if (known) pullRequests.update(known.id, { ...proposal, ...(!isCleared && { cleared: null }) });
  else pullRequests.add(task, { ...proposal, branch: branchFor(task) });
  return handToForge(store, task);
}

/** Fetches the forge's trunk before a round. While it is offline, the last fetch will do. */
async function fetchBeforeRound(context: ProjectContext): Promise<Halt | undefined> {
  // The loss of a branch that the config no longer names holds only the tasks that are for it.
  const isTrunk =
    context.trunk ===
    unlessRefused(() => trunkOf(context.home, context.repository, context.project));
  const reached = await withForge(context, (connection) =>
    isTrunk ? fetchTrunk(context, connection) : fetchTip(context, connection, context.trunk),
  );
  const { hold } = reached;
  if (!hold) return reached.value ? undefined : waitForBranch(context);
  if (hold.on === "forge" && (await knownTip(context.repository, upstreamRef(context.trunk))))
    return undefined;
  const { because, next, on } = hold;
  return waitFor(onForge({ because, next, on }));
}

/** Gives the record of the guards once they have passed for this work. */
function clearGuards(submission: Submission, save: () => void): Step<GateRecord[]> {
  const { context, task, candidate } = submission;
  const known = context.store.pullRequests.liveOf(task.id);
  if (known?.cleared && carriesWorkOf(known, task))
    return ready([
      { ...recordFor(submission, PULL_REQUEST_GATE, known.cleared), outcome: "passed" },
    ]);
  save();
  moveTask(context, task, (now) => propose(context.store, now, candidate));
  return pending;
}

/** An update costs a run of CI, so the forge sync says when it is a task's turn for one. */
export function returnToForge(context: StoreContext, task: Task): boolean {
  const known = context.store.pullRequests.liveOf(task.id);
  if (!known || known.isOutdated || !carriesWorkOf(known, task)) return false;
  moveTask(context, task, (now) => handToForge(context.store, now));
  return true;
}

/** The batch is one change on today's trunk, and has passed the checks there. */
export async function proposeBatch(
  context: Pick<ProjectContext, "now" | "project" | "store">,
  { entries }: Batch,
): Promise<Halt> {
  context.store.transaction(() => {
    for (const { taskId, attempt, change } of entries) {
      const task = context.store.tasks.get(taskId);
      if (task.state === "landing" && task.progress.attempt === attempt)
        moveTask(context, task, (now) => propose(context.store, now, change));
    }
    context.store.projects.update(context.project.id, { batch: null });
  });
  return pending;
}

type LandingRules = {
  /** Gates that an agent's change must pass whatever its workflow says. */
  gates: string[];
  /** What the builder is asked to fill in, or nothing. */
  template(context: ProjectContext, trunk: Tip): Promise<string>;
  /** Before a round that changes code. */
  beforeRound(context: ProjectContext): Promise<Halt | undefined>;
  /** After the free gates of a phase that lands. `save` keeps their records. */
  beforeReview(submission: Submission, save: () => void): Step<GateRecord[]>;
};

const rules: Record<ProjectContext["config"]["land"]["via"], LandingRules> = {
  local: {
    gates: [],
    template: async () => "",
    beforeRound: async () => undefined,
    beforeReview: () => ready([]),
  },
  // What has been pushed cannot be taken back, so it is searched for leaks first.
  "pull-request": {
    gates: ["leaks"],
    template: templateAt,
    beforeRound: fetchBeforeRound,
    beforeReview: clearGuards,
  },
};

export function landingRulesOf({ config }: Pick<ProjectContext, "config">): LandingRules {
  return rules[config.land.via];
}
