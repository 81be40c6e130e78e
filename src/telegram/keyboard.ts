// Inline buttons. Telegram allows 64 bytes of data, so each only refers to a button in the store.
import type { InlineKeyboardMarkup } from "grammy/types";
import type { Button } from "../core/chat/card";
import { sendable } from "../core/chat/splitting";
import { clip, oneLine } from "../core/text";
import { findCard, type StoredCard } from "../engine/api/chat/outbox";
import type { StoreContext } from "../engine/state/context";
import { digest } from "../system/fingerprint";

const MAX_LABEL_LENGTH = 60;

/** Identifies a button by command, not position, so a late press cannot hit one that replaced it. */
function dataOf(card: StoredCard, { command, projectId }: Button): string {
  return `${card.id}:${digest([command, projectId])}`;
}

export function keyboardOf(card: StoredCard): InlineKeyboardMarkup {
  const key = (button: Button): { text: string; callback_data: string } => ({
    text: sendable(clip(oneLine(button.label), MAX_LABEL_LENGTH)) || button.command,
    callback_data: dataOf(card, button),
  });
  return { inline_keyboard: card.buttons.map((row) => row.map(key)) };
}

/** Undefined if its card no longer has it. */
export function buttonFor(
  store: StoreContext["store"],
  data: string,
): { card: StoredCard; button: Button } | undefined {
  const card = findCard(store, { id: Number.parseInt(data, 10) || 0 });
  const button = card?.buttons.flat().find((one) => dataOf(card, one) === data);
  return card && button && { card, button };
}
