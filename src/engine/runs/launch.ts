import { randomUUID } from "node:crypto";
import type { Task } from "../../core/task";
import type { SessionSpec } from "../../sessions/spec";
import type { NewSession, Session } from "../../store/sessions";
import type { Site } from "../site";
import { type Halt, pending } from "../step";
import { isCurrent, logEvent } from "../transitions";

export type Launch = {
  record: NewSession;
  round: number;
  spec: Omit<SessionSpec, "token">;
  secrets: Record<string, string>;
  /** Commits with the session's record, or not at all. */
  alongside?: () => void;
};

/** Records the session and then starts it. A crash in between leaves one that is found lost. */
export async function launch(
  site: Site,
  task: Task | null,
  { record, round, spec, secrets, alongside }: Launch,
): Promise<Halt> {
  const about = { projectId: site.project.id, taskId: task?.id ?? null };
  const id = site.store.transaction(() => {
    if (site.store.projects.get(site.project.id).paused) return undefined;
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
  if (id !== undefined) await site.executor.start(id, { ...spec, token: randomUUID() }, secrets);
  return pending;
}

/** A session that an engine's death kept from starting did nothing, and says nothing of the task. */
export function cutShort({ outcome }: Session, subject: string): Halt {
  if (outcome?.kind === "lost" && !outcome.started)
    return { kind: "delay", because: `${subject} never started.` };
  return { kind: "setback", because: `${subject} was cut short.` };
}
