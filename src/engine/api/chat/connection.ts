// The bot's token and connection status. `TelegramStatus` is public JSON.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readSettings } from "../../../config/settings";
import { addTelegram } from "../../../config/settings-edits";
import type { TelegramSettings } from "../../../config/telegram";
import { type Obstacle, Refusal } from "../../../core/refusal";
import { plural } from "../../../core/text";
import type { Store } from "../../../store/store";
import { type Lock, tryLock } from "../../../system/lock";
import type { HomeContext } from "../../state/context";

export type { TelegramSettings };

/** The token's key in the editor's secret storage. */
export const STORED_TOKEN = "telegram:bot";
export const TOKEN_SHAPE = /^\d+:[\w-]+$/;

export type Connection = TelegramSettings & { token: string };

export type TelegramStatus = {
  configured: boolean;
  /** Its user name, once Telegram has confirmed the token. */
  bot: string | null;
  pairedWith: string | null;
  listening: boolean;
  unsent: number;
  /** The status as a sentence. `next` is null when nothing is left to do. */
  text: string;
  next: string | null;
};

const NOT_SET_UP: Obstacle = {
  because: "Telegram is not set up.",
  next: 'Make a bot with @BotFather. Then put "telegram: { tokenEnv: NAME }" in the settings and its token in that variable, or run "Pair Telegram" in the editor.',
};

export const NOT_LISTENING =
  'Open a project in the editor, or start "millwright run". Only a running engine reads the chat.';

/** Throws a refusal if the settings cannot be read. */
export function telegramSettings(context: Pick<HomeContext, "home">): TelegramSettings | undefined {
  return readSettings(context.home.settingsFile).telegram;
}

/** Sets the bot up, if need be, to use the token in the editor's secret storage. */
export function useStoredToken(context: Pick<HomeContext, "home">): void {
  addTelegram(context.home.settingsFile);
}

/** The obstacle never quotes the value found, since that may be a mistyped token. */
export function connectionOf(
  context: Pick<HomeContext, "env" | "storedKeys">,
  settings: TelegramSettings,
): Connection | Obstacle {
  const { tokenEnv, tokenStored } = settings;
  const stored = tokenStored ? context.storedKeys.get(STORED_TOKEN) : undefined;
  const token = (stored || (tokenEnv && context.env[tokenEnv]) || "").trim();
  if (TOKEN_SHAPE.test(token)) return { ...settings, token };
  if (tokenEnv === undefined) {
    return {
      because: "The Telegram token is kept by the editor, and this process does not have it.",
      next: 'Run "Pair Telegram" in the editor and let the editor lead, or add "tokenEnv" to the settings.',
    };
  }
  return {
    because: `${tokenEnv} ${token ? "does not hold a bot's token" : "is not set in this process"}.`,
    next: "Set it to the token from @BotFather, which looks like 123456:ABC, and start again.",
  };
}

/** Throws a refusal unless this process could reach the bot. */
export function requireConnection(
  context: Pick<HomeContext, "env" | "home" | "storedKeys">,
): Connection {
  const settings = telegramSettings(context);
  const found = settings ? connectionOf(context, settings) : NOT_SET_UP;
  if ("because" in found) throw new Refusal(found.because, found.next, "input");
  return found;
}

/** The lock of the engine that runs the bot. The OS releases it on exit, so it cannot go stale. */
export function takeChatLock({ home }: Pick<HomeContext, "home">): Lock | undefined {
  return tryLock(join(home.state, "telegram.lock"));
}

export function recordObstacle(store: Store, obstacle: Obstacle | undefined): void {
  const stored = obstacle ? { because: obstacle.because, next: obstacle.next } : null;
  if (!isDeepStrictEqual(store.chat.link().obstacle, stored))
    store.chat.updateLink({ obstacle: stored });
}

/** If an engine holds the chat lock (`isAttended`), reports what it recorded, not what we see. */
function examine(context: HomeContext): { isAttended: boolean; fault: Obstacle | undefined } {
  const settings = telegramSettings(context);
  if (!settings) return { isAttended: false, fault: NOT_SET_UP };
  const free = takeChatLock(context);
  free?.release();
  if (!free) return { isAttended: true, fault: context.store.chat.link().obstacle ?? undefined };
  const own = connectionOf(context, settings);
  return { isAttended: false, fault: "because" in own && !settings.tokenStored ? own : undefined };
}

export function telegramStatus(context: HomeContext): TelegramStatus {
  const { isAttended, fault } = examine(context);
  const { bot, user } = context.store.chat.link();
  const unsent = context.store.chat.cards.dueCount();
  const name = bot ? `@${bot.name}` : "The bot";
  const standing = [
    user ? `${name} is paired with ${user.name}.` : `${name} is paired with nobody.`,
    isAttended ? "The engine is listening." : "No engine is listening.",
    ...(unsent > 0 ? [`${plural(unsent, "message")} to send.`] : []),
  ];
  const toPair = 'Run "millwright telegram pair", or "Pair Telegram" in the editor.';
  return {
    configured: fault !== NOT_SET_UP,
    bot: bot?.name ?? null,
    pairedWith: user?.name ?? null,
    listening: isAttended && !fault,
    unsent,
    text: fault?.because ?? standing.join(" "),
    next: fault?.next ?? (user ? (isAttended ? null : NOT_LISTENING) : toPair),
  };
}

/** The status for `doctor`, where "no engine is listening" is normal and so not an obstacle. */
export function telegramAnswer(context: HomeContext): string | Obstacle {
  const { fault } = examine(context);
  const { pairedWith, text, next } = telegramStatus(context);
  return fault ?? (pairedWith === null && next !== null ? { because: text, next } : text);
}
