// The Bot API client. Every URL contains the token, so errors are redacted before they leave here.
import { Api } from "grammy";
import type { BotCommand } from "grammy/types";
import * as z from "zod";
import type { Named } from "../core/chat/routing";
import { Refusal } from "../core/refusal";
import type { Connection } from "../engine/api/chat/connection";
import type { StoredCard } from "../engine/api/chat/outbox";
import { toTelegramError } from "./errors";
import { keyboardOf } from "./keyboard";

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
