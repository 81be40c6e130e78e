// Starts and stops the bot with the engine. The bot is a bundle of its own, loaded once it is set up.
import { join } from "node:path";
import { type Obstacle, obstacleText, Refusal, unlessRefused } from "../core/refusal";
import {
  type Connection,
  connectionOf,
  recordObstacle,
  requireConnection,
  takeChatLock,
  telegramSettings,
  type TelegramSettings,
} from "../engine/api/chat/connection";
import { noteBot, offerCode } from "../engine/api/chat/pairing";
import type { HomeContext } from "../engine/state/context";
import type { Companion } from "../engine/tick/leadership";
import type { Lock } from "../system/lock";
import type * as Bundle from "./bot.main";

function loadBundle({ installation }: Pick<HomeContext, "installation">): typeof Bundle {
  return require(join(installation.dist, "bin", "telegram.js"));
}

/** Has Telegram confirm the token, and offers a pairing code. Throws a refusal. */
export async function beginPairing(context: HomeContext): Promise<ReturnType<typeof offerCode>> {
  const connection = requireConnection(context);
  const bot = await loadBundle(context).identify(connection);
  if ("because" in bot) throw new Refusal(bot.because, bot.next);
  noteBot(context.store, bot);
  return offerCode(context);
}

export class TelegramCompanion implements Companion {
  #lock: Lock | undefined;
  #running: { bot: Bundle.Bot; connection: Connection } | undefined;
  #stopping: Promise<void> | undefined;
  #settings: TelegramSettings | undefined;
  #reported: string | undefined;

  /** `report` gets each new obstacle as text, which never contains the token. */
  constructor(
    private readonly context: HomeContext,
    private readonly report: (text: string) => void,
  ) {}

  afterTick(): void {
    if (this.#stopping) return;
    // Keep the last valid settings, since the chat is most useful when something is wrong.
    unlessRefused(() => (this.#settings = telegramSettings(this.context)));
    const wanted = this.#settings && connectionOf(this.context, this.#settings);
    const connection = wanted && "token" in wanted ? wanted : undefined;
    const was = this.#running?.connection;
    const isAnother = was?.token !== connection?.token || was?.apiRoot !== connection?.apiRoot;
    if ((was && isAnother) || (this.#lock && !wanted)) {
      this.#stopping = this.#close().finally(() => (this.#stopping = undefined));
      return;
    }
    if (!wanted || !(this.#lock ??= takeChatLock(this.context))) return;
    if ("because" in wanted) return this.#note(wanted);
    this.#running ??= {
      bot: new (loadBundle(this.context).Bot)(this.context, wanted),
      connection: wanted,
    };
    this.#running.bot.afterTick(wanted);
    this.#note(this.#running.bot.obstacle);
  }

  async stop(): Promise<void> {
    await this.#stopping;
    await this.#running?.bot.finish();
    await this.#close();
  }

  async #close(): Promise<void> {
    await this.#running?.bot.stop();
    this.#lock?.release();
    this.#running = this.#lock = undefined;
  }

  #note(obstacle: Obstacle | undefined): void {
    recordObstacle(this.context.store, obstacle);
    const text = obstacle && obstacleText(obstacle);
    if (text !== undefined && text !== this.#reported) this.report(text);
    this.#reported = text;
  }
}
