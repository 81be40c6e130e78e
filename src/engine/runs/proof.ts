// Runs the prover on a change: one confined command, wherever the checks run.
import type { Change, Task } from "../../core/tasks/task";
import type { ProofRequest, RunResult } from "../../gates/gate";
import { PROVER_FILE, proverFiles } from "../../gates/proof/orders";
import { OWN_NODE } from "../../sessions/command-spec";
import { digest } from "../../system/fingerprint";
import type { ProjectContext } from "../state/project-context";
import { ready, type Step } from "../state/step";
import { checkSetupDigest, checkSubject } from "./checks";
import { runClean } from "./clean-run";

/** The rest of a check's time is for a run that takes longer than those before it. */
const SHARE_OF_TIMEOUT = 0.7;
/** The prover runs the tests at least three times, and each may take as long as a check. */
const CHECK_TIMEOUTS = 3;

export async function runProof(
  project: ProjectContext,
  task: Task | null,
  candidate: Change,
  { key, orders, testsMs: givenMs }: Omit<ProofRequest, "kind"> & { testsMs?: number },
): Promise<Step<RunResult>> {
  const { config, store, installation } = project;
  const checkTimeout = config.checkTimeout * CHECK_TIMEOUTS;
  const testsMs = store.checkRuns.testsMs(
    project.project.id,
    checkSubject(project, candidate.tree),
  );
  const times = {
    testsMs: givenMs ?? testsMs ?? config.checkTimeout / 10,
    limitMs: checkTimeout * SHARE_OF_TIMEOUT,
  };
  // What a fault makes the code reach for is nothing to ask the operator about.
  const context = { ...project, config: { ...config, checkTimeout }, mayAsk: false };
  const ended = await runClean(context, task, `proof ${digest([key, checkSetupDigest(project)])}`, {
    tip: candidate,
    trunk: candidate.base.commit,
    purpose: `task ${task?.id} attempt ${task?.progress.attempt}`,
    label: "the change",
    commands: { proof: `${OWN_NODE} ${PROVER_FILE}` },
    addedFiles: () => proverFiles(installation.dist, orders, times),
    keepsOutput: true,
  });
  return ended.kind === "ready" ? ready({ kind: "commands", ...ended.value }) : ended;
}
