// What goes to the program that calls the Messages API, and how its answer is read.
import * as z from "zod/mini";
import type { Tokens } from "../../../core/capacity/cost";
import type { Reading } from "../../../core/capacity/meter";
import { clip } from "../../../core/text";
import type { Outcome } from "../../../core/workflows/session";
import type { Content } from "../../images";
import type { AgentWork } from "../../spec";

export type ApiCall = Pick<AgentWork, "model" | "instructions" | "outputSchema"> & {
  prompt: Content;
  maxTokens: number;
  timeoutMs: number;
};

type Headers = Record<string, string>;

export type ApiReport =
  | { kind: "reply"; headers: Headers; message: unknown }
  /** With no status, the request got no answer at all. */
  | { kind: "error"; headers: Headers; status: number | null; said: string; mayBeBilled: boolean };

const count = z.nullish(z.number());

const messageSchema = z.object({
  model: z.string(),
  stop_reason: z.nullish(z.string()),
  content: z.array(z.object({ type: z.string(), text: z.optional(z.string()) })),
  usage: z.optional(
    z.object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
    }),
  ),
});

const LIMITS = ["requests", "tokens", "input-tokens", "output-tokens"];

export function readingsIn(headers: Headers, atMs: number): Reading[] {
  return LIMITS.flatMap((window) => {
    const header = (part: string): string => headers[`anthropic-ratelimit-${window}-${part}`] ?? "";
    const used = 1 - parseFloat(header("remaining")) / parseFloat(header("limit"));
    const resetsAtMs = Date.parse(header("reset"));
    return Number.isFinite(used + resetsAtMs) ? { window, used, resetsAtMs, atMs } : [];
  });
}

type Reply = { outcome: Outcome; model: string | null; tokens: Tokens | null; text: string };

function outputOutcome(text: string, stopReason: string): Outcome {
  if (stopReason !== "end_turn")
    return { kind: "failed", because: `The reply stopped early (${stopReason}).`, tail: "" };
  try {
    return { kind: "finished", output: JSON.parse(text) };
  } catch {
    return { kind: "failed", because: "The reply was not JSON.", tail: clip(text, 2000) };
  }
}

export function readReply(raw: unknown): Reply {
  const message = messageSchema.safeParse(raw).data;
  if (!message) {
    const because = "The endpoint did not answer as the Messages API does.";
    return { outcome: { kind: "failed", because, tail: "" }, model: null, tokens: null, text: "" };
  }
  const { model, usage, content, stop_reason: stopReason } = message;
  const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
  const tokens = usage && {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
  };
  const outcome = outputOutcome(text, stopReason ?? "end_turn");
  return { outcome, model, tokens: tokens ?? null, text };
}
