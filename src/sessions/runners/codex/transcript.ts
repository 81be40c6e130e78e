import * as z from "zod/mini";
import type { Tokens } from "../../../core/capacity/cost";
import { clip, oneLine } from "../../../core/text";
import { parseJson } from "../../read-json";
import { MAX_LINE_LENGTH, MAX_SPEECH_LENGTH } from "../../supervisor/event-log";
import { type PlainOutput, plainOutput } from "../../supervisor/output";
import type { Session } from "../../supervisor/session";

const MAX_EVENT_LENGTH = 1024 * 1024;

const count = z._default(z.number(), 0);
const text = z.optional(z.string());

const eventSchema = z.object({
  type: z.string(),
  message: text,
  item: z.optional(z.object({ type: z.string(), text, command: text, message: text })),
  error: z.optional(z.object({ message: z.string() })),
  usage: z.optional(
    z.object({
      input_tokens: count,
      cached_input_tokens: count,
      cache_write_input_tokens: count,
      output_tokens: count,
    }),
  ),
});
type CodexEvent = z.infer<typeof eventSchema>;

/** OpenAI counts cached tokens among the input. */
function tokensOf(usage: NonNullable<CodexEvent["usage"]>): Tokens {
  const { cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite } = usage;
  const input = Math.max(usage.input_tokens - cacheRead - cacheWrite, 0);
  return { input, cacheRead, cacheWrite, output: usage.output_tokens };
}

/** Narrates the session as it goes, and keeps what decides its outcome. */
export class Transcript implements PlainOutput {
  readonly longestLine = MAX_EVENT_LENGTH;
  /** The model's last message. */
  answer: string | undefined;
  failure: string | undefined;
  /** Codex gives them only when its turn is complete. */
  tokens: Tokens | undefined;
  readonly #plain: PlainOutput;

  constructor(private readonly session: Session) {
    this.#plain = plainOutput(session);
  }

  onLines(lines: string): void {
    for (const line of lines.split("\n")) {
      const event = parseJson(line, eventSchema);
      if (event) this.#take(event);
      else this.#plain.onLines(line);
    }
  }

  tail(): string {
    return this.#plain.tail();
  }

  #take({ type, item, message, error, usage }: CodexEvent): void {
    const { log } = this.session;
    if (type === "turn.completed" && usage) this.tokens = tokensOf(usage);
    if (type === "turn.failed") this.failure = error?.message;
    if (type === "item.started" && item?.command)
      log("tool", clip(oneLine(item.command), MAX_LINE_LENGTH));
    if (type === "item.completed" && item?.type === "agent_message") {
      this.answer = item.text;
      log("speech", clip(item.text ?? "", MAX_SPEECH_LENGTH));
    }
    const errorText = message ?? item?.message;
    if (errorText) this.#plain.onLines(errorText);
  }
}
