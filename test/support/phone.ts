// The operator's phone, and a shop whose engine runs the built bot against the loopback Bot API.
import assert from "node:assert/strict";
import { telegramStatus } from "../../src/engine/api/chat/connection";
import { offerCode } from "../../src/engine/api/chat/pairing";
import { projectAt } from "../../src/engine/api/commands/projects";
import { raiseSignal } from "../../src/system/signal";
import { TelegramCompanion } from "../../src/telegram/companion";
import { BotApi, type Shown, TOKEN } from "./bot-api";
import { Shop } from "./shop";

export const OWNER = { id: 1001, is_bot: false, first_name: "Owner", username: "owner" };
export const STRANGER = { id: 2002, is_bot: false, first_name: "Stranger" };

/** An update with a message in a private chat. */
export function messageFrom(api: BotApi, fields: object, from: { id: number } = OWNER) {
  const chat = { id: from.id, type: "private" };
  return { message: { message_id: api.nextMessageId++, date: 0, from, chat, ...fields } };
}

export function pressOf(shown: Shown, label: RegExp, from: object = OWNER) {
  const button = shown.buttons.find(({ text }) => label.test(text));
  assert.ok(button, `No button ${label} on: ${JSON.stringify(shown)}`);
  return { callback_query: { id: `press-${shown.id}`, from, data: button.callback_data } };
}

export const labels = ({ buttons }: Shown) => buttons.map(({ text }) => text);

type Options = Parameters<Shop["open"]>[0] & { telegram?: object; isPaired?: boolean };

export class Phone {
  readonly shop = new Shop();
  readonly api = new BotApi(() => this.shop.context.now());
  /** What the door would have written to the log. */
  readonly log: string[] = [];
  #lastDue: string | undefined;

  async open({ telegram, isPaired = true, ...options }: Options = {}) {
    const { shop } = this;
    await this.api.start();
    this.api.on("change", () => raiseSignal(shop.context.home.signals));
    shop.machine.env.BOT_TOKEN = TOKEN;
    await shop.open(options);
    this.settings(telegram, options.settings);
    shop.companions = [new TelegramCompanion(shop.context, (text) => this.log.push(text))];
    await shop.start();
    await shop.until(() => this.api.isPolled);
    if (isPaired) await this.send(`/start ${offerCode(shop.context).code}`);
    return this;
  }

  settings(telegram?: object, others?: object) {
    const own = { tokenEnv: "BOT_TOKEN", apiRoot: this.api.url, ...telegram };
    this.shop.settings({ ...others, telegram: own });
  }

  async addProject(folder: string) {
    const repo = this.shop.machine.repo(folder, { "a.txt": "one\n" });
    repo.configure({ retrospectives: "off", checks: "none" });
    return (await projectAt(this.shop.context, repo.path)).id;
  }

  get status() {
    return telegramStatus(this.shop.context);
  }

  get #isAllSent() {
    return this.shop.context.store.chat.cards.dueCount() === 0;
  }

  pass(ms: number) {
    this.shop.clockOffsetMs += ms;
    raiseSignal(this.shop.context.home.signals);
  }

  /** Meanwhile the clock skips the second that the bot leaves between two messages. */
  until(condition: () => unknown) {
    return this.shop.until(() => {
      const due = this.shop.context.store.chat.cards.nextDue();
      const key = due && `${due.id} ${due.version}`;
      if (key !== undefined && key !== this.#lastDue) this.pass(1000);
      this.#lastDue = key;
      return condition();
    });
  }

  matching(text: RegExp) {
    return this.api.shown.filter((one) => text.test(one.text));
  }

  async sees(text: RegExp) {
    await this.until(() => this.matching(text).length > 0);
    return this.matching(text).at(-1);
  }

  /** Resolves once every update is confirmed and answered, with the messages that came meanwhile. */
  async deliver(...updates: object[]) {
    const before = this.api.shown.length;
    for (const update of updates) this.api.push(update);
    await this.until(() => this.api.waiting.length === 0 && this.#isAllSent);
    return this.api.shown.slice(before);
  }

  /** Resolves with the first answer, if there is one. */
  async send(content: string | object, replyTo?: Shown, from = OWNER as { id: number }) {
    const fields = typeof content === "string" ? { text: content } : content;
    const reply_to_message = replyTo && { message_id: replyTo.id };
    const update = messageFrom(this.api, { ...fields, reply_to_message }, from);
    const answers = await this.deliver(update);
    return answers.find((one) => one.replyTo === update.message.message_id) ?? answers[0];
  }

  /** Resolves with the new message, or else with the pressed one as it now is. */
  async press(shown: Shown, label: RegExp, from?: object) {
    return (await this.deliver(pressOf(shown, label, from)))[0] ?? shown;
  }

  /** Puts a file on Telegram's side, and returns how a message names it. */
  upload(file_name: string | undefined, content: string | Buffer) {
    const file_id = `file-${this.api.files.size}`;
    this.api.files.set(file_id, Buffer.from(content));
    return { file_id, file_unique_id: file_id, file_name, file_size: content.length };
  }

  async close() {
    try {
      await this.shop.stop();
      this.api.removeAllListeners().close();
    } finally {
      await this.shop.close();
    }
  }
}

/** Returns the function that opens a phone, which is closed after each test. */
export function phones() {
  const opened: Phone[] = [];
  afterEach(async function () {
    for (const phone of opened.splice(0)) {
      if (this.currentTest?.isFailed())
        console.log(
          phone.api.shown
            .slice(1)
            .map((m) => m.text.slice(0, 600) + labels(m))
            .join("\n---\n"),
          phone.log,
        );
      await phone.close();
    }
  });
  return (options?: Options) => {
    opened.push(new Phone());
    return opened.at(-1).open(options);
  };
}
