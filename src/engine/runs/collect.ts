// Records how a session ended, and what it left in its worktree.
import { EMPTY_METER } from "../../core/capacity/meter";
import type { Session } from "../../store/sessions";
import { noteEnding, noteMeter } from "../capacity/channels";
import { chargeFor } from "../capacity/charges";
import type { Line } from "../line";
import { executorOf } from "./executors/table";
import { release } from "./pool";

export async function collect(line: Line, session: Session): Promise<void> {
  const { store } = line;
  const polled = await line.executor.poll(session.id);
  const meter = session.channel === null ? EMPTY_METER : line.executor.meter(session.id);
  noteMeter(line, session, meter);
  const executor = executorOf(line, session);
  executor.watch?.(line, session);
  if (!polled) return;
  const { ending, record } = await executor.collect(line, session, polled);

  store.transaction(() => {
    const charge = chargeFor(line, session, ending, meter);
    const facts = {
      outcome: ending.outcome,
      model: ending.model ?? session.model,
      tokens: meter.tokens,
    };
    store.sessions.update(session.id, { ...facts, ...charge, endedAtMs: line.now() });
    noteEnding(line, session, ending, meter);
    if (session.taskId !== null) store.messages.markHeard(session.taskId, ending.heard);
    record?.();
    const worktree = session.role === null ? undefined : store.worktrees.get(session.worktreeId);
    if (worktree && !worktree.lease?.isOperators) release(line, worktree);
  });
}
