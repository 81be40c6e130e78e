// Telegram's Bot API on loopback. It refuses what the real one is documented to refuse.
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";

export const TOKEN = "7000001:made-up_for-tests";
export const MAX_DOWNLOAD_BYTES = 20 * 1024 * 1024;

/** A message of the bot's, as the chat now shows it. */
export type Shown = {
  id: number;
  chatId: number;
  text: string;
  buttons: { text: string; callback_data: string }[];
  rang: boolean;
  replyTo?: number;
};

class Refused extends Error {
  constructor(
    readonly status: number,
    description: string,
    readonly parameters?: object,
  ) {
    super(description);
  }
}

function demand(holds: unknown, otherwise: string) {
  if (!holds) throw new Refused(400, `Bad Request: ${otherwise}`);
}

function look({ text, entities = [], reply_markup }) {
  demand(text?.trim(), "message text is empty");
  demand(text.length <= 4096, "message is too long");
  demand(text.isWellFormed(), "strings must be encoded in UTF-8");
  for (const { offset, length } of entities)
    demand(length > 0 && offset + length <= text.length, "can't parse entities");
  const buttons = reply_markup?.inline_keyboard.flat() ?? [];
  demand(buttons.length <= 100, "reply markup is too long");
  for (const { text: label, callback_data: data } of buttons) {
    demand(label && label.isWellFormed(), "text buttons are unallowed in the inline keyboard");
    demand(data && Buffer.byteLength(data) <= 64, "BUTTON_DATA_INVALID");
  }
  return { text, buttons };
}

export class BotApi extends EventEmitter {
  readonly shown: Shown[] = [];
  /** Every request, with the status of its answer once it has one. */
  readonly calls: { method: string; body; status?: number }[] = [];
  readonly files = new Map<string, Buffer>();
  /** The updates that no offset has confirmed. */
  waiting: { update_id: number }[] = [];
  nextUpdateId = 500;
  nextMessageId = 1;
  /** Sees each request first. It may answer with a refusal of its own, or cut the connection. */
  interfere: (method: string, body) => { status: number; text: string } | "cut" | void = () => {};
  url: string;
  #sendsFromMs = 0;
  #endPoll: ((refusal?: Refused) => void) | undefined;
  readonly #server = createServer((request, response) => void this.#serve(request, response));

  constructor(private readonly now = () => Date.now()) {
    super();
  }

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  get isPolled() {
    return this.#endPoll !== undefined;
  }

  push(content: object) {
    const update = { update_id: this.nextUpdateId++, ...content };
    this.waiting.push(update);
    this.#endPoll?.();
    return update;
  }

  /** Answers each message with 429 for so long. */
  flood(seconds: number) {
    this.#sendsFromMs = this.now() + seconds * 1000;
  }

  /** One message a second. */
  #pace() {
    const retry_after = Math.ceil((this.#sendsFromMs - this.now()) / 1000);
    if (retry_after > 0)
      throw new Refused(429, `Too Many Requests: retry after ${retry_after}`, { retry_after });
    this.flood(1);
  }

  async #getUpdates({ offset = 0, limit = 100, timeout = 0 }, response: ServerResponse) {
    this.#endPoll?.(new Refused(409, "Conflict: terminated by other getUpdates request"));
    this.waiting = this.waiting.filter(({ update_id }) => update_id >= offset);
    if (this.waiting.length === 0 && timeout > 0) {
      await new Promise<void>((resolve, reject) => {
        const end = (refusal?: Refused) => {
          if (this.#endPoll !== end) return;
          this.#endPoll = undefined;
          clearTimeout(timer);
          return refusal ? reject(refusal) : resolve();
        };
        const timer = setTimeout(end, timeout * 1000);
        this.#endPoll = end;
        response.on("close", () => end());
        this.emit("change");
      });
    }
    return this.waiting.slice(0, limit);
  }

  readonly #methods = {
    getMe: () => ({ id: 7000001, is_bot: true, first_name: "Mill", username: "mill_bot" }),
    getUpdates: (body, response) => this.#getUpdates(body, response),
    sendMessage: (body) => {
      const shown = look(body);
      this.#pace();
      const [id, replyTo] = [this.nextMessageId++, body.reply_parameters?.message_id];
      const rang = !body.disable_notification;
      this.shown.push({ ...shown, id, chatId: body.chat_id, rang, replyTo });
      return { message_id: id };
    },
    editMessageText: (body) => {
      const old = this.shown.find(({ id }) => id === body.message_id);
      demand(old?.chatId === body.chat_id, "message to edit not found");
      const changed = { ...old, ...look(body) };
      demand(JSON.stringify(changed) !== JSON.stringify(old), "message is not modified");
      this.#pace();
      return { message_id: Object.assign(old, changed).id };
    },
    answerCallbackQuery: ({ text = "" }) => demand(text.length <= 200, "MESSAGE_TOO_LONG"),
    setMyCommands: ({ commands }) => {
      for (const { command, description } of commands)
        demand(/^[a-z\d_]{1,32}$/.test(command) && /^.{1,256}$/.test(description), "BOT_COMMAND");
    },
    getFile: ({ file_id }) => {
      demand(this.files.has(file_id), "invalid file_id");
      demand(this.files.get(file_id).length <= MAX_DOWNLOAD_BYTES, "file is too big");
      return { file_id, file_path: `documents/${file_id}` };
    },
  };

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const [, isFile, token, path] = /^(\/file)?\/bot([^/]*)\/(.*)/.exec(request.url) ?? [];
    const body = JSON.parse((await readText(request).catch(() => "")) || "{}");
    const call: BotApi["calls"][number] = { method: isFile ? "download" : path, body };
    this.calls.push(call);
    const answer = (status: number, content: object) => {
      call.status = status;
      response.writeHead(status).end(Buffer.isBuffer(content) ? content : JSON.stringify(content));
    };
    try {
      const interference = this.interfere(call.method, body);
      if (interference === "cut") return response.destroy();
      if (interference) throw new Refused(interference.status, interference.text);
      if (token !== TOKEN) throw new Refused(401, "Unauthorized");
      const file = isFile && this.files.get(path.replace("documents/", ""));
      if (!file && !this.#methods[path]) throw new Refused(404, "Not Found");
      answer(
        200,
        file || { ok: true, result: (await this.#methods[path](body, response)) ?? true },
      );
    } catch (error) {
      const { status = 500, message: description, parameters } = error;
      answer(status, { ok: false, error_code: status, description, parameters });
    } finally {
      this.emit("change");
    }
  }
}
