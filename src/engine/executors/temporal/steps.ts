// Sessions that run on a worker, which Temporal hands them to.
import type { Ending } from "../../../core/workflows/session";
import { keySource, lacksKey } from "../../../sessions/keys";
import type { Session } from "../../../store/sessions";
import type { HomeContext } from "../../state/context";
import { type ProjectContext, usableSettings, whenFilesChange } from "../../state/project-context";
import { type Halt, ready, waitFor } from "../../state/step";
import type { Launch } from "../../worktrees/launch";
import { worktreePath } from "../../worktrees/pool";
import type { ExecutorSteps } from "../executor";
import { checkOnWorker, sendAgent } from "./orders";
import { collect, noteWorker, progressOf } from "./returns";
import { pushForWorker } from "./send-files";
import { isUpkeepDue, runUpkeep } from "./upkeep";

export const temporal: ExecutorSteps = {
  isOnThisMachine: false,
  accept: pushForWorker,
  owns: ({ store }, { id }) => store.remoteRuns.ofSession(id) !== undefined,
  // The place is only a name, and holds nothing.
  async prepare({ context, worktree }) {
    const path = worktreePath(context, context.project, worktree);
    return ready({ place: { path, gitDir: path }, setupFailure: null });
  },
  startAgent: sendAgent,
  check: checkOnWorker,
  activityOf(context, { id, activity }) {
    const run = context.store.remoteRuns.ofSession(id);
    if (progressOf(context, { id })?.unfetched) return `Cannot fetch its edits from ${run?.remote}`;
    return run?.worker === null ? "Waiting for a free worker" : `${activity} on ${run?.worker}`;
  },
  watch: noteWorker,
  collect,
  failedTests: async ({ store }, { id }) =>
    store.remoteRuns.ofSession(id)?.checked?.failedTests ?? [],
  countTests: async ({ store }, [session]) =>
    (session && store.remoteRuns.ofSession(session.id))?.checked?.tests ?? null,
  upkeep: { name: "workers", isDue: isUpkeepDue, run: runUpkeep },
};

/** With workers, admission asks for no key. A session that stays here still needs one. */
function waitForKey(context: ProjectContext, { record }: Launch): Halt | undefined {
  const channel = context.settings.channels.find(({ name }) => name === record.channel);
  if (!context.settings.executor || !channel || !lacksKey(context, channel)) return undefined;
  return waitFor({
    because: `This session cannot go to a worker, and the engine does not have ${keySource(channel)}.`,
    next: `Give the engine the key for "${channel.name}" and restart it, or route the work to another model.`,
    wake: whenFilesChange([context.home.settingsFile]),
  });
}

/** Turns `cannotRun` into this task's failure, so a channel that workers can run is not paused. */
function asTaskFailure(
  context: Pick<HomeContext, "home">,
  { channel }: Session,
  ending: Ending,
): Ending {
  const { outcome } = ending;
  if (outcome.kind !== "cannotRun" || channel === null || !usableSettings(context)?.executor)
    return ending;
  const because = `It cannot go to a worker, and cannot run on the engine's machine. ${outcome.because}`;
  return { ...ending, outcome: { kind: "failed", because, tail: outcome.next } };
}

/** The executor that takes what workers cannot. With no workers in the settings it is unchanged. */
export function asFallback(here: ExecutorSteps): ExecutorSteps {
  return {
    ...here,
    startAgent: async (job, wanted) =>
      waitForKey(job.context, wanted) ?? here.startAgent(job, wanted),
    collect: (context, session, ending) =>
      here.collect(context, session, asTaskFailure(context, session, ending)),
  };
}
