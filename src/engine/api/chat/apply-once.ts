// Applies each Telegram update exactly once, across retries and changes of engine.
import { DAY_MS } from "../../../core/time";
import type { Store } from "../../../store/store";
import { dropUnsorted } from "../../state/attachments";
import type { HomeContext, StoreContext } from "../../state/context";

export const TOLD = "told ";

const APPLIED = "update ";
/** Telegram redelivers an update for a day, and may reuse its id after an idle week. */
const UPDATE_LIFE_MS = 3 * DAY_MS;
const CARD_LIFE_MS = 90 * DAY_MS;

export function wasApplied(store: Store, updateId: number): boolean {
  return store.chat.isMarked(APPLIED + updateId);
}

/** The effect, the reply and the "applied" mark commit together, or not at all. */
export function applyOnce(context: StoreContext, updateId: number, apply: () => void): void {
  context.store.transaction(() => {
    if (wasApplied(context.store, updateId)) return;
    context.store.chat.mark(APPLIED + updateId, context.now());
    apply();
  });
}

export function forgetOldChat(context: Pick<HomeContext, "home" | "now" | "store">): void {
  const { chat } = context.store;
  context.store.transaction(() => {
    chat.dropMarks(APPLIED, context.now() - UPDATE_LIFE_MS);
    chat.dropMarks(TOLD, context.now() - CARD_LIFE_MS);
    chat.cards.dropBefore(context.now() - CARD_LIFE_MS);
  });
  dropUnsorted(context, context.now() - CARD_LIFE_MS);
}
