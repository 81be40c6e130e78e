// Tracks each message from the phone until a session receives it, or none ever will.
import {
  type Delivery,
  type DeliveryStatus,
  type Listener,
  statusOf,
} from "../../../core/chat/delivery";
import type { Session } from "../../../store/sessions";
import type { Store } from "../../../store/store";
import type { HomeContext, StoreContext } from "../../state/context";

function agentSessions(store: Store, taskId: number): Session[] {
  const run = [taskId, ...store.tasks.itemsOf(taskId).map(({ id }) => id)];
  return run.flatMap((id) => store.sessions.ofTask(id)).filter(({ role }) => role !== null);
}

const latestOf = (sessions: readonly Session[]): number =>
  Math.max(0, ...sessions.map(({ id }) => id));

/** Starts tracking the operator's latest message. Call it in the transaction that stored it. */
export function track(context: StoreContext, taskId: number, cardId: number): void {
  const said = context.store.messages.fromOperator(taskId).at(-1);
  if (!said) return;
  const sessions = agentSessions(context.store, taskId);
  const builder = sessions.find((one) => one.taskId === taskId && one.edits && !one.outcome);
  context.store.chat.addDelivery({
    id: said.id,
    taskId,
    cardId,
    sessionId: builder?.id ?? null,
    afterSession: latestOf(sessions),
    stage: "sent",
    atMs: context.now(),
  });
}

function listenerOf(context: Pick<HomeContext, "executor">, { id, outcome }: Session): Listener {
  const { heard = [], tokens } = context.executor.meter(id);
  const hasAnswered = tokens !== null || outcome?.kind === "finished";
  return { id, isOpen: outcome === null, heard, hasAnswered };
}

function examine(
  context: Pick<HomeContext, "executor" | "now" | "store">,
  delivery: Delivery,
): DeliveryStatus | undefined {
  const { store } = context;
  const { id, taskId, sessionId, afterSession } = delivery;
  const sessions = agentSessions(context.store, taskId).filter(
    (one) => one.id > afterSession || one.id === sessionId,
  );
  const isInPrompt = store.messages.heardBy(taskId).some((message) => message.id === id);
  // A message is marked as heard in the transaction that records the session whose prompt has it.
  if (!isInPrompt && latestOf(sessions) > afterSession)
    store.chat.updateDelivery(id, { afterSession: latestOf(sessions) });
  const { state } = store.tasks.get(taskId);
  const listeners = sessions.map((session) => listenerOf(context, session));
  return statusOf(delivery, { state, sessions: listeners, isInPrompt }, context.now());
}

/** Calls `tell` once for each change in a delivery, in the transaction that records the change. */
export function followDeliveries(
  context: Pick<HomeContext, "executor" | "now" | "store">,
  tell: (delivery: Delivery, status: DeliveryStatus) => void,
): void {
  const { chat } = context.store;
  for (const delivery of chat.deliveries()) {
    const status = examine(context, delivery);
    if (!status) continue;
    context.store.transaction(() => {
      if (status === "missed" || status === "overdue")
        chat.updateDelivery(delivery.id, { stage: "late" });
      else chat.dropDelivery(delivery.id);
      tell(delivery, status);
    });
  }
}
