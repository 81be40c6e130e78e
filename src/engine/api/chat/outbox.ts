// The bot's outgoing messages, called cards. Each is stored in the transaction that it reports on.
import { isDeepStrictEqual } from "node:util";
import { type Card, splitMessage } from "../../../core/chat/card";
import type { StoredCard } from "../../../store/chat";
import type { Store } from "../../../store/store";
import { digest } from "../../../system/fingerprint";
import type { HomeContext } from "../../state/context";
import { withoutSecrets } from "../../state/secrets";

export type { StoredCard };

/** Queues a card, split if long. Returns its last part, which has the buttons and notifies. */
export function post(context: HomeContext, card: Card): number {
  const parts = splitMessage(withoutSecrets(context, card.text));
  const { held, whole: _, ...lasting } = card.about ?? {};
  const whole = parts.length > 1 ? digest(card.text) : undefined;
  const ids = parts.map((text, at) => {
    const [isFirst, isLast] = [at === 0, at === parts.length - 1];
    return context.store.chat.cards.add({
      text,
      hasHeading: isFirst && card.hasHeading === true,
      buttons: isLast ? (card.buttons ?? []) : [],
      about: isLast ? { ...lasting, held, whole } : lasting,
      isSilent: !isLast || card.isSilent === true,
      replyTo: isFirst ? (card.replyTo ?? null) : null,
      atMs: context.now(),
    });
  });
  return ids.at(-1) ?? 0;
}

/** Edits a card, or posts it again if it no longer fits one message. Returns the current id. */
export function revise(context: HomeContext, id: number, card: Card): number {
  const { cards } = context.store.chat;
  const old = cards.find(id);
  if (!old || old.about.whole === digest(card.text)) return id;
  const [text = old.text, more] = splitMessage(withoutSecrets(context, card.text));
  if (more !== undefined) {
    revise(context, id, { text: "This has changed. It follows in full." });
    return post(context, { about: old.about, ...card, isSilent: true });
  }
  const shown = { text, hasHeading: card.hasHeading === true, buttons: card.buttons ?? [] };
  const looksTheSame = isDeepStrictEqual({ ...old, ...shown }, old);
  const { whole: _, ...about } = card.about ?? old.about;
  if (!looksTheSame || !isDeepStrictEqual(about, old.about))
    cards.update(id, { ...shown, about, version: old.version + Number(!looksTheSame) });
  return id;
}

export function findCard(
  { chat }: Store,
  by: { id: number } | { messageId: number } | { album: string },
): StoredCard | undefined {
  if ("id" in by) return chat.cards.find(by.id);
  return "album" in by ? chat.cards.ofAlbum(by.album) : chat.cards.inChat(by.messageId);
}

/** The oldest card that is unsent or was edited since it was sent, and the chat to send it to. */
export function nextToSend(store: Store): { card: StoredCard; chatId: number } | undefined {
  return store.read(() => {
    const card = store.chat.cards.nextDue();
    const user = card && store.chat.link().user;
    return card && user ? { card, chatId: user.id } : undefined;
  });
}

/** Records the version that was sent, so a card that was edited meanwhile is sent again. */
export function markSent(store: Store, card: StoredCard, messageId: number | null): void {
  store.chat.cards.update(card.id, { messageId, sentVersion: card.version });
}
