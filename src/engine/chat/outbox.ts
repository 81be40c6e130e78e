// The bot's messages. Each is stored with the change that it reports, and sent from there.
import { isDeepStrictEqual } from "node:util";
import type { Card } from "../../core/chat/card";
import { splitMessage } from "../../core/chat/splitting";
import type { StoredCard } from "../../store/chat-cards";
import type { Line } from "../line";

export type { StoredCard };

/** A long card is several messages, of which the last has the buttons and rings. Returns that one. */
export function post(line: Line, card: Card): number {
  const parts = splitMessage(card.text);
  const { held, ...lasting } = card.about ?? {};
  const ids = parts.map((text, at) => {
    const [isFirst, isLast] = [at === 0, at === parts.length - 1];
    return line.store.chat.cards.add({
      text,
      hasHeading: isFirst && card.hasHeading === true,
      buttons: isLast ? (card.buttons ?? []) : [],
      about: isLast ? { ...lasting, held } : lasting,
      isSilent: !isLast || card.isSilent === true,
      replyTo: isFirst ? (card.replyTo ?? null) : null,
      atMs: line.now(),
    });
  });
  return ids.at(-1) ?? 0;
}

/** Changes a message where it stands. Of a long card, that is its last part. */
export function revise({ store }: Line, id: number, card: Card): void {
  const old = store.chat.cards.find(id);
  if (!old) return;
  const parts = splitMessage(card.text);
  const shown = {
    text: parts.at(-1) ?? old.text,
    hasHeading: parts.length === 1 && card.hasHeading === true,
    buttons: card.buttons ?? [],
  };
  const looksTheSame = isDeepStrictEqual({ ...old, ...shown }, old);
  const about = card.about ?? old.about;
  if (looksTheSame && isDeepStrictEqual(about, old.about)) return;
  store.chat.cards.update(id, { ...shown, about, version: old.version + Number(!looksTheSame) });
}

export function findCard(
  { store: { chat } }: Line,
  by: { id: number } | { messageId: number } | { album: string },
): StoredCard | undefined {
  if ("id" in by) return chat.cards.find(by.id);
  return "album" in by ? chat.cards.ofAlbum(by.album) : chat.cards.inChat(by.messageId);
}

/** The oldest card that the chat does not show as it now is, and whose chat that is. */
export function nextToSend({ store }: Line): { card: StoredCard; chatId: number } | undefined {
  return store.read(() => {
    const card = store.chat.cards.nextDue();
    const user = card && store.chat.link().user;
    return card && user ? { card, chatId: user.id } : undefined;
  });
}

/** A card that was revised while it was on its way stays due. */
export function markSent({ store }: Line, card: StoredCard, messageId: number | null): void {
  store.chat.cards.update(card.id, { messageId, sentVersion: card.version });
}
