// The bot: one loop reads the chat, and another sends what the store holds for it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Named } from "../core/chat/routing";
import type { Obstacle } from "../core/refusal";
import { forgetOldChat } from "../engine/api/chat/apply-once";
import type { Connection } from "../engine/api/chat/connection";
import { markSent, nextToSend, revise } from "../engine/api/chat/outbox";
import { noteBot, pairedUser } from "../engine/api/chat/pairing";
import { newsStamp } from "../engine/api/views/chat-news";
import type { HomeContext } from "../engine/state/context";
import { announceDeliveries, announceNews } from "./announce";
import { Client, hasStatus, obstacleOf } from "./client";
import { commandMenu } from "./commands";
import { Loop, type Pause } from "./loop";
import { takeUpdate } from "./updates";

/** Telegram asks for no more than a message a second in one chat. */
const SPACING_MS = 1000;
/** The editor gives an extension five seconds to stop. */
const FLUSH_TIMEOUT_MS = 3000;

export function identify(connection: Connection): Promise<Named | Obstacle> {
  return new Client(connection, new AbortController().signal).identify().catch(obstacleOf);
}

export class Bot {
  readonly #stopped = new AbortController();
  readonly #client: Client;
  readonly #reader: Loop;
  readonly #sender: Loop;
  #isIdentified = false;
  #offset: number | undefined;
  #menuFor: number | undefined;
  #stamp: string | undefined;
  #announceObstacle: Obstacle | undefined;

  constructor(
    private readonly context: HomeContext,
    private connection: Connection,
  ) {
    const { signal } = this.#stopped;
    this.#client = new Client(connection, signal);
    this.#reader = new Loop(context, signal, () => this.#read());
    this.#sender = new Loop(context, signal, () => this.#send());
  }

  get obstacle(): Obstacle | undefined {
    return this.#reader.obstacle ?? this.#sender.obstacle ?? this.#announceObstacle;
  }

  /** Called after each engine tick. Only settings other than the token and address may have changed. */
  afterTick(connection: Connection): void {
    this.connection = connection;
    this.#reader.wake();
    const user = pairedUser(this.context.store);
    if (!user) return;
    this.#announce(`${user.id} ${newsStamp(this.context)}`);
    if (this.#isIdentified) this.#sender.wake();
  }

  /** Waits briefly for unsent messages to go out. The next engine sends any that remain. */
  async finish(): Promise<void> {
    const deadline = performance.now() + FLUSH_TIMEOUT_MS;
    try {
      this.#stamp = undefined;
      this.afterTick(this.connection);
      while (nextToSend(this.context.store) && !this.obstacle && performance.now() < deadline)
        await sleep(25);
    } catch {
      // The store cannot be used any more, which the engine has reported.
    }
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.all([this.#reader.ended(), this.#sender.ended()]);
  }

  /** Catches errors, so that a failed announcement does not block replies. */
  #announce(stamp: string): void {
    try {
      announceDeliveries(this.context, this.connection);
      if (stamp !== this.#stamp) announceNews(this.context, this.connection);
      [this.#stamp, this.#announceObstacle] = [stamp, undefined];
    } catch (error) {
      this.#announceObstacle = obstacleOf(error);
    }
  }

  async #read(): Promise<Pause> {
    const { context } = this;
    if (!this.#isIdentified) {
      noteBot(context.store, await this.#client.identify());
      this.#isIdentified = true;
      this.#sender.wake();
      return 0;
    }
    const user = pairedUser(context.store)?.id;
    if (user !== undefined && user !== this.#menuFor)
      await this.#client.offerMenu(user, commandMenu());
    this.#menuFor = user;

    forgetOldChat(context);
    // After an error, skip the long poll so that recovery shows at once. The exception is 409,
    // another reader of this bot, which Telegram reports only by interrupting a long poll.
    const { obstacle } = this.#reader;
    const updates = await this.#client.updates(this.#offset, !obstacle || hasStatus(obstacle, 409));
    // Use an offset once. After an idle week ids restart at random, and it would skip lower ones.
    this.#offset = undefined;
    const chatContext = { context, client: this.#client, connection: this.connection };
    for (const update of updates) {
      await takeUpdate({ ...chatContext, signal: this.#stopped.signal }, update);
      this.#offset = update.update_id + 1;
    }
    return updates.length > 0 ? 0 : "untilWoken";
  }

  async #send(): Promise<Pause> {
    const due = nextToSend(this.context.store);
    if (!due) return "untilWoken";
    const { card, chatId } = due;
    try {
      markSent(this.context.store, card, await this.#client.show(chatId, card));
    } catch (error) {
      // A 400 is permanent for this card, and retrying it would block the rest.
      if (!hasStatus(error, 400)) throw error;
      const text = `A message could not be shown. ${error.because}\nSee /ballots and /status.`;
      if (card.text === text) throw error;
      // A failed edit means that the message was deleted, or already has this text.
      if (card.messageId !== null) markSent(this.context.store, card, card.messageId);
      else revise(this.context, card.id, { text, about: {} });
    }
    return SPACING_MS;
  }
}
