// Sessions that run on the engine's own machine, in its worktrees.
import { failedTests, passingTests } from "../../../core/test-results/read";
import { restoreTracked } from "../../../git/reset";
import { gitFor, type Place } from "../../../git/worktree";
import { wholeOutput } from "../../../sessions/activity-log";
import type { Session } from "../../../store/sessions";
import { type HomeContext, sessionFolder } from "../../state/context";
import { withoutKnownSecrets } from "../../state/secrets";
import { ready, type Step } from "../../state/step";
import { savedSetupOf } from "../../worktrees/check-out";
import { diffLeftBy, readOutputs } from "../../worktrees/command-outputs";
import { commandResult, startCommand } from "../../worktrees/commands";
import { launch } from "../../worktrees/launch";
import { type Job, prepare } from "../../worktrees/prepare";
import type { Checked, CleanRun, ExecutorSteps } from "../executor";
import { collect } from "./collect";

export const local: ExecutorSteps = {
  isOnThisMachine: true,
  prepare,
  startAgent: ({ context, task }, wanted) => launch(context, task, wanted),
  check,
  collect,
  failedTests: async (context, session) => failedTests(await outputOf(context, session)),
  async countTests(context, checks) {
    const outputs = await Promise.all(checks.map((session) => outputOf(context, session)));
    return passingTests(outputs.join("\n"));
  },
};

/** The whole output, since its tail would miss the test counts of earlier packages. */
async function outputOf(
  context: Pick<HomeContext, "home" | "store">,
  { id, outcome }: Session,
): Promise<string> {
  return outcome?.kind === "exited" ? wholeOutput(sessionFolder(context, id), outcome.tail) : "";
}

async function leftBehind(
  { context, worktree }: Job,
  place: Place,
  run: CleanRun,
): Promise<Checked> {
  const [check = "", command = ""] = Object.entries(run.commands).at(-1) ?? [];
  const { kept, lease: held } = context.store.worktrees.get(worktree.id);
  const failure = run.mustLeaveNoDiff
    ? await diffLeftBy(gitFor(context.repository, place), { check, command }, [
        ...kept,
        ...(held?.copied ?? []),
      ])
    : null;
  await run.collectFiles?.(place.path);
  return {
    failure: withoutKnownSecrets(context, failure),
    outputs: run.outputs && (await readOutputs(place.path, run.outputs)),
  };
}

async function check(job: Job, run: CleanRun): Promise<Step<Checked>> {
  const { context, task, worktree } = job;
  const { commit } = job.contents;
  const prepared = await prepare(job);
  if (prepared.kind !== "ready") return prepared;
  const { place, setupFailure } = prepared.value;
  if (setupFailure) return ready({ failure: setupFailure });

  for (const [index, [check, command]] of Object.entries(run.commands).entries()) {
    const one = { check, command, isTrunks: commit === run.trunk };
    const result = commandResult(context, worktree, one);
    if (result?.kind === "ready" && result.value === null) continue;
    if (result) return result.kind === "ready" ? ready({ failure: result.value }) : result;
    // An earlier check's build output may be needed, but its edits to the tree must not count.
    if (index > 0) await restoreTracked(context.repository, place, commit);
    return startCommand(context, task, worktree, place, {
      ...one,
      base: run.trunk,
      subject: run.label,
      adapt: run.adapt,
    });
  }
  if (commit === run.trunk) await savedSetupOf(context, worktree)?.keepDownloads();
  return ready(await leftBehind(job, place, run));
}
