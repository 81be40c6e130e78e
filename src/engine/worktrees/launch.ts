import { randomUUID } from "node:crypto";
import { billingWords } from "../../core/billing-words";
import { redacted, redactorOf, type Secret } from "../../core/secrets/secret";
import { isTakenOver } from "../../core/tasks/take-over";
import type { Task } from "../../core/tasks/task";
import { withProxyLogins } from "../../sessions/access/upstream-proxy";
import { isShell, type SessionSpec } from "../../sessions/spec";
import type { NewSession, Session } from "../../store/sessions";
import { haltOnFullHome } from "../state/full-disk";
import type { ProjectContext } from "../state/project-context";
import { knownSecrets } from "../state/secrets";
import { type Halt, pending } from "../state/step";
import { isCurrent, logEvent } from "../state/transitions";

export type Entry = {
  record: NewSession;
  round: number;
  /** Commits with the session's record, or not at all. */
  alongside?: () => void;
};

export type Launch = Entry & { spec: Omit<SessionSpec, "token">; secrets: Record<string, string> };

/** Returns the session's id, unless the operator has since paused the project or moved the task. */
export function recordSession(
  context: Pick<ProjectContext, "now" | "project" | "store">,
  task: Task | null,
  { record, round, alongside }: Entry,
): number | undefined {
  const about = { projectId: context.project.id, taskId: task?.id ?? null };
  return context.store.transaction(() => {
    // A pause does not hold up the set-up of a worktree that the operator is waiting for.
    const isAskedFor = task !== null && isTakenOver(task);
    if (context.store.projects.get(context.project.id).paused && !isAskedFor) return undefined;
    if (task && !isCurrent(context.store, task)) return undefined;
    alongside?.();
    logEvent(
      context,
      about,
      record.model
        ? `${record.activity} with ${record.model}, ${billingWords(record.account ?? null)}`
        : record.activity,
    );
    const attempt = task?.progress.attempt ?? 0;
    return context.store.sessions.add({
      ...record,
      ...about,
      attempt,
      round,
      startedAtMs: context.now(),
    });
  });
}

/** Redacts the prompt, which is stored and sent to a model, and may quote an unchecked diff. */
export function withCleanPrompt(spec: Launch["spec"], known: Secret[]): Launch["spec"] {
  const { work } = spec;
  if (isShell(work)) return spec;
  const redact = redactorOf(known);
  const resumed = work.resumes && { resumes: redacted(work.resumes, redact) };
  return { ...spec, work: { ...work, ...resumed, prompt: redact(work.prompt) } };
}

export function expectSession({
  executor,
  settings,
}: Pick<ProjectContext, "executor" | "settings">): void {
  executor.expect?.(settings.sandbox.mode !== "off");
}

/** Records the session and then starts it on this machine. A crash in between leaves one that is found lost. */
export async function launch(
  context: ProjectContext,
  task: Task | null,
  wanted: Launch,
): Promise<Halt> {
  // On a full disk the session's result could not be kept.
  const noRoom = haltOnFullHome(context.home);
  if (noRoom) return noRoom;
  const known = knownSecrets(context);
  const spec = withCleanPrompt(wanted.spec, known);
  const id = recordSession(context, task, wanted);
  const hidden = known.map(({ value }) => value);
  const secrets = withProxyLogins(wanted.secrets, spec, context.env);
  if (id === undefined) return pending;
  await context.executor.start(id, { ...spec, token: randomUUID() }, secrets, hidden);
  expectSession(context);
  return pending;
}

/** A session that an engine's death kept from starting did nothing, and says nothing of the task. */
export function interruptedHalt({ outcome }: Session, subject: string): Halt {
  if (outcome?.kind === "lost" && !outcome.started)
    return { kind: "delay", because: `${subject} never started.` };
  return { kind: "failure", because: `${subject} was cut short.` };
}
