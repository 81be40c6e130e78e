import { randomUUID } from "node:crypto";
import { redacted, redactorOf, type Secret } from "../../core/secrets/secret";
import { isTakenOver } from "../../core/tasks/take-over";
import type { Task } from "../../core/tasks/task";
import { fitsPayload, type Order } from "../../sessions/remote/protocol";
import { isShell, type SessionSpec } from "../../sessions/spec";
import type { NewSession, Session } from "../../store/sessions";
import { haltOnFullHome } from "../full-disk";
import { knownSecrets } from "../secrets";
import { type Site, whenFilesChange } from "../site";
import { type Halt, pending, waitFor } from "../step";
import { isCurrent, logEvent } from "../transitions";
import { agentJob, type Errand, errandIn, keyObstacle, orderFor } from "../workers/orders";

type Entry = {
  record: NewSession;
  round: number;
  /** Commits with the session's record, or not at all. */
  alongside?: () => void;
};

export type Launch = Entry & { spec: Omit<SessionSpec, "token">; secrets: Record<string, string> };

/** Returns the session's id, unless the operator has since paused the project or moved the task. */
function enter(
  site: Site,
  task: Task | null,
  { record, round, alongside }: Entry,
): number | undefined {
  const about = { projectId: site.project.id, taskId: task?.id ?? null };
  return site.store.transaction(() => {
    // A pause does not hold up the set-up of a worktree that the operator is waiting for.
    const isAskedFor = task !== null && isTakenOver(task);
    if (site.store.projects.get(site.project.id).paused && !isAskedFor) return undefined;
    if (task && !isCurrent(site, task)) return undefined;
    alongside?.();
    logEvent(
      site,
      about,
      record.model
        ? `${record.activity} with ${record.model}, billed to ${record.account}`
        : record.activity,
    );
    const attempt = task?.progress.attempt ?? 0;
    return site.store.sessions.add({
      ...record,
      ...about,
      attempt,
      round,
      startedAtMs: site.now(),
    });
  });
}

export function sendAway(
  site: Site,
  task: Task | null,
  entry: Entry,
  errand: Errand,
  job: Order["job"],
): Halt {
  const order = orderFor(site, errand, job);
  const id = site.store.transaction(() => {
    const sessionId = enter(site, task, entry);
    if (sessionId !== undefined) site.store.remoteRuns.update(errand.run.id, { sessionId });
    return sessionId;
  });
  const { executor, settings } = errand.outlet;
  const summary = `${order.project} ${task ? `#${task.id} ` : ""}${entry.record.activity}`;
  if (id !== undefined) executor.send(id, { link: settings, order, summary });
  return pending;
}

/** A prompt is kept on disk and goes to a model, and may quote a diff that no gate has read yet. */
function withCleanPrompt(spec: Launch["spec"], known: Secret[]): Launch["spec"] {
  const { work } = spec;
  if (isShell(work)) return spec;
  const redact = redactorOf(known);
  const resumed = work.resumes && { resumes: redacted(work.resumes, redact) };
  return { ...spec, work: { ...work, ...resumed, prompt: redact(work.prompt) } };
}

/** Records the session and then starts it. A crash in between leaves one that is found lost. */
export async function launch(site: Site, task: Task | null, wanted: Launch): Promise<Halt> {
  const { record, secrets } = wanted;
  // What it did could not be kept.
  const noRoom = haltOnFullHome(site.home);
  if (noRoom) return noRoom;
  const known = knownSecrets(site);
  const spec = withCleanPrompt(wanted.spec, known);
  const errand = errandIn(site, record.worktreeId);
  if (errand) {
    const job = agentJob(site, record.channel, spec);
    if (job && fitsPayload(orderFor(site, errand, job)))
      return sendAway(site, task, wanted, errand, job);
    // The next step makes the worktree ready on this machine.
    site.store.remoteRuns.update(errand.run.id, { staysHere: true });
    return pending;
  }
  const obstacle = keyObstacle(site, record.channel);
  if (obstacle) return waitFor({ ...obstacle, wake: whenFilesChange([site.home.settingsFile]) });
  const id = enter(site, task, wanted);
  const hidden = known.map(({ value }) => value);
  if (id !== undefined)
    await site.executor.start(id, { ...spec, token: randomUUID() }, secrets, hidden);
  return pending;
}

/** A session that an engine's death kept from starting did nothing, and says nothing of the task. */
export function cutShort({ outcome }: Session, subject: string): Halt {
  if (outcome?.kind === "lost" && !outcome.started)
    return { kind: "delay", because: `${subject} never started.` };
  return { kind: "setback", because: `${subject} was cut short.` };
}
