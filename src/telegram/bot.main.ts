// The bot: one loop reads the chat, and another sends what the store holds for it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Named } from "../core/chat/routing";
import type { Obstacle } from "../core/refusal";
import type { Connection } from "../engine/api/chat/connection";
import { forgetOldChat } from "../engine/api/chat/apply-once";
import { markSent, nextToSend, revise } from "../engine/api/chat/outbox";
import { noteBot, pairedUser } from "../engine/api/chat/pairing";
import { newsStamp } from "../engine/api/views/chat-news";
import type { HomeContext } from "../engine/state/context";
import { announceDeliveries, announceNews } from "./announce";
import { Client } from "./client";
import { commandMenu } from "./commands";
import { hasStatus, obstacleOf } from "./errors";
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

  /** `connection` has the same token and address as before, and today's other settings. */
  beat(connection: Connection): void {
    this.connection = connection;
    this.#reader.wake();
    const user = pairedUser(this.context.store);
    if (!user) return;
    this.#announce(`${user.id} ${newsStamp(this.context)}`);
    if (this.#isIdentified) this.#sender.wake();
  }

  /** Gives the last news a moment to go out. What is left is sent by the next engine. */
  async finish(): Promise<void> {
    const deadline = performance.now() + FLUSH_TIMEOUT_MS;
    try {
      this.#stamp = undefined;
      this.beat(this.connection);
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

  /** News that cannot be put into words must not keep answers from being sent. */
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
    // After a failure it does not wait, so that the trouble is seen to be over. But a rival reader
    // shows only by cutting a wait short.
    const { obstacle } = this.#reader;
    const updates = await this.#client.updates(this.#offset, !obstacle || hasStatus(obstacle, 409));
    // An offset is used once. After an idle week the numbers start anywhere, and it would drop them.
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
      // Telegram will never take this card as it is, and trying again would hold up the rest.
      if (!hasStatus(error, 400)) throw error;
      const text = `A message could not be shown. ${error.because}\nSee /ballots and /status.`;
      if (card.text === text) throw error;
      // One that is to be edited was deleted, or shows this already.
      if (card.messageId !== null) markSent(this.context.store, card, card.messageId);
      else revise(this.context, card.id, { text, about: {} });
    }
    return SPACING_MS;
  }
}
