// The Bot API client. Every URL contains the token, so errors are redacted before they leave here.
import { Api, GrammyError, HttpError } from "grammy";
import type { BotCommand, InlineKeyboardMarkup } from "grammy/types";
import * as z from "zod";
import { type Button, sendable } from "../core/chat/card";
import type { Named } from "../core/chat/routing";
import { messageOf, type Obstacle, Refusal } from "../core/refusal";
import { clip, oneLine } from "../core/text";
import type { Connection } from "../engine/api/chat/connection";
import { findCard, type StoredCard } from "../engine/api/chat/outbox";
import type { StoreContext } from "../engine/state/context";
import { digest } from "../system/fingerprint";

/** Telegram refused a request, or could not be reached. */
export class TelegramError extends Refusal {
  constructor(
    { because, next }: Obstacle,
    readonly status?: number,
    readonly retryAfterMs?: number,
  ) {
    super(because, next);
  }
}

export function hasStatus(error: unknown, status: number): error is TelegramError {
  return error instanceof TelegramError && error.status === status;
}

function nextAfter({ error_code: status, description }: GrammyError): string {
  if (status === 401 || status === 404)
    return "Get the bot's token from @BotFather, and give it to Millwright again.";
  if (status === 403) return "Unblock the bot in Telegram. Its messages are kept until then.";
  if (status !== 409) return "It is tried again by itself.";
  return /webhook/i.test(description)
    ? "Delete the bot's webhook, or make Millwright a bot of its own."
    : "Stop the other program that reads this bot, or make each machine a bot of its own.";
}

function toTelegramError(error: unknown, token: string): TelegramError {
  const safe = (text: string): string => clip(oneLine(text.replaceAll(token, "[secret]")), 200);
  if (error instanceof GrammyError) {
    const because = `Telegram refused ${error.method}: ${safe(String(error.description))}.`;
    const seconds = error.parameters.retry_after;
    return new TelegramError(
      { because, next: nextAfter(error) },
      error.error_code,
      seconds && seconds * 1000,
    );
  }
  const cause = error instanceof HttpError ? error.error : error;
  const code = z.object({ code: z.string() }).safeParse(cause).data?.code;
  return new TelegramError({
    because: `Telegram cannot be reached (${safe(code ?? messageOf(cause))}).`,
    next: "Check the network. Messages are kept until it is back.",
  });
}

export function obstacleOf(error: unknown): Obstacle {
  if (error instanceof Refusal) return error;
  return {
    because: `The bot met a fault: ${messageOf(error)}`,
    next: 'If it happens again, use "Run Doctor" in the editor, or "millwright doctor", on the machine.',
  };
}

// Inline buttons. Telegram allows 64 bytes of data, so each only refers to a button in the store.

const MAX_LABEL_LENGTH = 60;

/** Identifies a button by command, not position, so a late press cannot hit one that replaced it. */
function dataOf(card: StoredCard, { command, projectId }: Button): string {
  return `${card.id}:${digest([command, projectId])}`;
}

function keyboardOf(card: StoredCard): InlineKeyboardMarkup {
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

const LONG_POLL_S = 25;
const TIMEOUT_S = 40;
const DOWNLOAD_TIMEOUT_MS = 120_000;
export const MAX_FILE_BYTES = 20 * 1024 * 1024;

export function tooLarge(): Refusal {
  const next = "Send a smaller one, or put it in the project yourself.";
  return new Refusal("That file is over the limit of 20 MB.", next, "input");
}

/** grammY's types name a polyfill's signal. It takes Node's own. */
type Signal = NonNullable<Parameters<Api["getMe"]>[0]>;

const botSchema = z.object({ id: z.number(), username: z.string().regex(/^\w+$/) });
const batchSchema = z.array(z.looseObject({ update_id: z.number() }));
const sentSchema = z.object({ message_id: z.number() });

/** Its methods throw only a `TelegramError` or another refusal. */
export class Client {
  readonly #api: Api;

  constructor(
    private readonly connection: Connection,
    private readonly signal: AbortSignal,
  ) {
    const { token, apiRoot } = connection;
    this.#api = new Api(token, { apiRoot, timeoutSeconds: TIMEOUT_S });
  }

  identify(): Promise<Named> {
    return this.#call(async (api, signal) => {
      const { id, username } = botSchema.parse(await api.getMe(signal));
      return { id, name: username };
    });
  }

  /** Confirms the updates before `offset`. With none, it starts at the oldest that is unconfirmed. */
  updates(offset: number | undefined, waits: boolean): Promise<z.infer<typeof batchSchema>> {
    const allowed_updates = ["message", "edited_message", "callback_query"] as const;
    const query = { offset, timeout: waits ? LONG_POLL_S : 0, allowed_updates };
    return this.#call(async (api, signal) =>
      batchSchema.parse(await api.getUpdates(query, signal)),
    );
  }

  /** Sends the card, or edits the message that shows it. Returns that message's number. */
  show(chatId: number, card: StoredCard): Promise<number> {
    const { text, messageId, replyTo } = card;
    const heading = { type: "bold", offset: 0, length: text.search(/\n|$/) } as const;
    const look = {
      entities: card.hasHeading ? [heading] : [],
      // A preview would have Telegram fetch any address that an agent wrote.
      link_preview_options: { is_disabled: true },
      reply_markup: keyboardOf(card),
    };
    return this.#call(async (api, signal) => {
      if (messageId !== null) {
        await api.editMessageText(chatId, messageId, text, look, signal);
        return messageId;
      }
      const reply_parameters =
        replyTo === null ? undefined : { message_id: replyTo, allow_sending_without_reply: true };
      const options = { ...look, reply_parameters, disable_notification: card.isSilent };
      return sentSchema.parse(await api.sendMessage(chatId, text, options, signal)).message_id;
    });
  }

  /** Stops a button's spinner. Telegram rejects this for an old press, which is harmless. */
  async acknowledge(pressId: string, text: string | undefined): Promise<void> {
    await this.#call((api, signal) => api.answerCallbackQuery(pressId, { text }, signal)).catch(
      () => {},
    );
  }

  /** Only the paired chat is shown the menu. The commands work without it. */
  async offerMenu(chatId: number, menu: BotCommand[]): Promise<void> {
    const scope = { type: "chat", chat_id: chatId } as const;
    await this.#call((api, signal) => api.setMyCommands(menu, { scope }, signal)).catch(() => {});
  }

  download(fileId: string): Promise<Buffer> {
    const { apiRoot, token } = this.connection;
    return this.#call(async (api, signal) => {
      const { file_path: path } = await api.getFile(fileId, signal);
      const response = await fetch(`${apiRoot}/file/bot${token}/${path}`, {
        signal: AbortSignal.any([this.signal, AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS)]),
      });
      if (!response.ok) throw new Error(`status ${response.status}`);
      const chunks: Uint8Array[] = [];
      let bytes = 0;
      for await (const chunk of response.body ?? []) {
        bytes += chunk.length;
        if (bytes > MAX_FILE_BYTES) throw tooLarge();
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    });
  }

  async #call<T>(request: (api: Api, signal: Signal) => Promise<T>): Promise<T> {
    try {
      return await request(this.#api, this.signal as unknown as Signal);
    } catch (error) {
      throw error instanceof Refusal ? error : toTelegramError(error, this.connection.token);
    }
  }
}
