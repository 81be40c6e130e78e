// Applying each of Telegram's updates once, whichever engine meets it and however often.
import { DAY_MS } from "../../../core/time";
import { dropUnsorted } from "../../state/attachments";
import type { Line } from "../../state/context";

export const TOLD = "told ";



const APPLIED = "update ";
/** Telegram offers an update for a day. After an idle week it may use the number again. */
const UPDATE_LIFE_MS = 3 * DAY_MS;
const CARD_LIFE_MS = 90 * DAY_MS;

export function wasApplied({ store }: Line, updateId: number): boolean {
  return store.chat.isMarked(APPLIED + updateId);
}

/** The effect, its answer and the mark commit together. If `apply` throws, none of them does. */
export function applyOnce(line: Line, updateId: number, apply: () => void): void {
  line.store.transaction(() => {
    if (wasApplied(line, updateId)) return;
    line.store.chat.mark(APPLIED + updateId, line.now());
    apply();
  });
}

export function forgetOldChat(line: Line): void {
  const { chat } = line.store;
  line.store.transaction(() => {
    chat.dropMarks(APPLIED, line.now() - UPDATE_LIFE_MS);
    chat.dropMarks(TOLD, line.now() - CARD_LIFE_MS);
    chat.cards.dropBefore(line.now() - CARD_LIFE_MS);
  });
  dropUnsorted(line, line.now() - CARD_LIFE_MS);
}
