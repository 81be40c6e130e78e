// Runs checks on a worker. They are one session, since they share one worktree there.
import type { Task } from "../../core/tasks/task";
import type { CheckVerdict } from "../../core/verdicts/checks";
import { tipsOf } from "../../git/repository";
import type { Session } from "../../store/sessions";
import { remoteChecksKey, resultOf } from "../runs/commands";
import { sendAway } from "../runs/launch";
import { type Leased, release } from "../runs/pool";
import type { Site } from "../site";
import { ready, type Step } from "../step";
import { errandIn } from "./orders";
import { sendAhead, waitForWorkers } from "./parcel";

type Run = {
  commands: Record<string, string>;
  trunk: string;
  label: string;
  /** It needs programs of this machine, or its worktree is read afterwards. */
  staysHere: boolean;
};

/** A pass counts only if the worker says that every check ran, on the very tree that was sent. */
async function verdictOf(
  site: Site,
  worktree: Leased,
  { commands }: Run,
  session: Session,
): Promise<Step<CheckVerdict>> {
  const { outcome } = session;
  if (outcome?.kind === "cannotRun") return waitForWorkers(site, outcome);
  const { checked, parcel, worker } = site.store.remoteRuns.ofSession(session.id) ?? {};
  const checks = Object.entries(commands);
  const last = Math.min(checked?.passed ?? -1, checks.length - 1);
  const [check, command] = checks[last] ?? [null, parcel?.setup?.command ?? ""];
  const result = resultOf(site, worktree, session, { check, command });
  if (result.kind !== "ready") return result;

  const [sent] = parcel ? await tipsOf(site.repository.git, [parcel.commit]) : [];
  // The cause may be that machine's, such as a tool that it lacks.
  const { value } = result;
  const failure = value && { ...value, how: `${value.how} It ran on the worker ${worker}.` };
  const isComplete = failure !== null || checked?.passed === checks.length;
  if (sent && checked?.tree === sent.tree && isComplete) return ready({ failure });
  release(site, worktree);
  const because =
    "The worker's report does not show that the checks ran on the tree that was sent.";
  return { kind: "setback", because };
}

/** Undefined if they are to run on this machine. */
export async function checkOnWorker(
  site: Site,
  task: Task | null,
  worktree: Leased,
  run: Run,
  commit: string,
): Promise<Step<CheckVerdict> | undefined> {
  const key = remoteChecksKey(worktree);
  const session = site.store.sessions.withKey(key);
  if (session) return verdictOf(site, worktree, run, session);
  if (run.staysHere) return undefined;

  const sent = await sendAhead(site, worktree, { commit, trunk: run.trunk, needsSetup: true });
  if (sent?.kind !== "ready") return sent;
  const errand = errandIn(site, worktree.id);
  const checks = Object.entries(run.commands).map(([name, command]) => ({ name, command }));
  const activity = `Checking ${run.label}: ${checks.map(({ name }) => name).join(", ")}`;
  const entry = {
    record: { key, worktreeId: worktree.id, activity, edits: false },
    round: task?.progress.rounds ?? 0,
  };
  return errand && sendAway(site, task, entry, errand, { kind: "checks", checks });
}
