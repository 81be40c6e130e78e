import type { Line } from "../line";
import { type SessionView, sessionsOf } from "./activity";

export type AgentAtWork = SessionView & { taskId: number };

/** A project's open agent sessions. Set-up and checks are not among them. */
export function agentsAtWork(line: Line, projectId: number): AgentAtWork[] {
  return line.store.read(() =>
    line.store.sessions.open().flatMap((open) => {
      const { taskId } = open;
      if (open.projectId !== projectId || open.role === null || taskId === null) return [];
      const session = sessionsOf(line, taskId).find(({ id }) => id === open.id);
      return session ? { ...session, taskId } : [];
    }),
  );
}
