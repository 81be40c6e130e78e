// Telegram's errors as refusals, with the token redacted.
import { GrammyError, HttpError } from "grammy";
import * as z from "zod";
import { messageOf, type Obstacle, Refusal } from "../core/refusal";
import { clip, oneLine } from "../core/text";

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

export function toTelegramError(error: unknown, token: string): TelegramError {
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
    next: 'If it happens again, run "millwright doctor" on the machine.',
  };
}
