// Pairs the bot with one Telegram user.
import { createHash, randomInt } from "node:crypto";
import type { Named } from "../../../core/chat/routing";
import { Refusal } from "../../../core/refusal";
import type { Store } from "../../../store/store";
import type { StoreContext } from "../../state/context";
import { iso } from "../../state/dates";
import { TOLD } from "./apply-once";

export const CODE_LIFE_MS = 15 * 60_000;

/** No look-alike characters. Ten of them cannot be guessed before the code expires. */
const LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789";
const HALF_A_CODE = 5;
const EVER_MS = Number.MAX_SAFE_INTEGER;

function hashOf(code: string): string {
  const letters = code.toUpperCase().replaceAll(/[\s\p{Pd}]/gu, "");
  return createHash("sha256").update(letters).digest("hex");
}

export function pairedUser(store: Store): Named | null {
  return store.chat.link().user;
}

/** Creates a pairing code, replacing any earlier one. Throws a refusal while someone is paired. */
export function offerCode(context: StoreContext): {
  code: string;
  link: string | null;
  expiresAt: string;
} {
  const half = (): string =>
    Array.from({ length: HALF_A_CODE }, () => LETTERS[randomInt(LETTERS.length)]).join("");
  const code = `${half()}-${half()}`;
  const expiresAtMs = context.now() + CODE_LIFE_MS;
  return context.store.transaction(() => {
    const { user, bot } = context.store.chat.link();
    if (user) {
      const next =
        'To pair someone else, first unpair Telegram, in the editor or with "millwright telegram unpair".';
      throw new Refusal(`Telegram is already paired with ${user.name}.`, next);
    }
    context.store.chat.updateLink({ code: { hash: hashOf(code), expiresAtMs } });
    const link = bot && `https://t.me/${bot.name}?start=${code}`;
    return { code, link, expiresAt: iso(expiresAtMs) };
  });
}

/** Pairs `user` if the code is valid, and uses it up. `welcome` runs in the same transaction. */
export function redeemCode(
  context: StoreContext,
  typed: string,
  user: Named,
  welcome: () => void,
): void {
  context.store.transaction(() => {
    const { code } = context.store.chat.link();
    if (code?.hash !== hashOf(typed) || context.now() >= code.expiresAtMs) return;
    context.store.chat.updateLink({ code: null, user, newsSinceMs: context.now() });
    welcome();
  });
}

/** Whatever was yet to be sent is dropped, so that the next user reads none of it. */
export function unpair(store: Store): string {
  return store.transaction(() => {
    const { user } = store.chat.link();
    store.chat.updateLink({ user: null, code: null, projectId: null, aliases: [] });
    store.chat.cards.dropBefore(EVER_MS);
    store.chat.dropMarks(TOLD, EVER_MS);
    return user ? `Unpaired ${user.name}. The bot now ignores everyone.` : "Nobody was paired.";
  });
}

/** Records the bot. A different bot has its own chat and ids, so pairing and marks are reset. */
export function noteBot(store: Store, bot: Named): void {
  const { chat } = store;
  store.transaction(() => {
    const known = chat.link().bot;
    if (known?.id === bot.id && known.name === bot.name) return;
    if (known && known.id !== bot.id) {
      unpair(store);
      chat.dropMarks("", EVER_MS);
    }
    chat.updateLink({ bot });
  });
}
