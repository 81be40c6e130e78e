import * as z from "zod/mini";
import { parseJson } from "../../read-json";

const text = z.optional(z.string());

const blockSchema = z.object({
  type: z.string(),
  text,
  name: text,
  input: z.optional(z.record(z.string(), z.unknown())),
  content: z.optional(z.unknown()),
  is_error: z.optional(z.boolean()),
});

const count = z.nullish(z.number());

const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});

const modelUseSchema = z.object({
  costBasis: text,
  costUSD: count,
  inputTokens: count,
  outputTokens: count,
  cacheReadInputTokens: count,
  cacheCreationInputTokens: count,
});

/** In seconds, and no later than a `Date` can hold. */
const resetTime = z.number().check(z.gte(0), z.lte(8.64e12));

const rateLimitSchema = z.object({
  status: z.string(),
  rateLimitType: text,
  resetsAt: z.optional(resetTime),
  utilization: z.optional(z.number()),
  isUsingOverage: z.optional(z.boolean()),
  overageInUse: z.optional(z.boolean()),
  // Undocumented, so a change in its shape must not hide the rest of the event.
  unifiedWindows: z.catch(
    z.optional(z.record(z.string(), z.object({ utilization: z.number(), resetsAt: resetTime }))),
    undefined,
  ),
});

const resultSchema = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  terminal_reason: z.nullish(z.string()),
  api_error_status: z.nullish(z.number()),
  result: z.nullish(z.string()),
  errors: z.optional(z.array(z.string())),
  structured_output: z.optional(z.unknown()),
  total_cost_usd: z.optional(z.number()),
  modelUsage: z.optional(z.record(z.string(), modelUseSchema)),
  model_usage_since_last_result: z.optional(z.record(z.string(), modelUseSchema)),
});

const toolCallSchema = z.object({
  tool_name: z.string(),
  tool_input: z.optional(z.unknown()),
  tool_response: z.optional(z.unknown()),
});

const eventSchema = z.discriminatedUnion("type", [
  resultSchema,
  z.object({
    type: z.literal("system"),
    subtype: z.string(),
    model: text,
    sandbox_enabled: z.optional(z.boolean()),
    tag: text,
    content: text,
    error: text,
    attempt: z.optional(z.number()),
  }),
  z.object({
    type: z.literal("assistant"),
    message: z.object({ model: z.string(), content: z.array(blockSchema) }),
    error: text,
  }),
  z.object({ type: z.literal("user"), message: z.object({ content: z.array(blockSchema) }) }),
  z.object({
    type: z.literal("rate_limit_event"),
    // Skipped, it would leave the session on the account that an earlier event showed.
    rate_limit_info: z.catch(rateLimitSchema, { status: "unreadable" }),
  }),
  z.object({
    type: z.literal("stream_event"),
    event: z.object({
      type: z.enum(["message_start", "message_delta"]),
      usage: z.optional(usageSchema),
      message: z.optional(z.object({ usage: z.optional(usageSchema) })),
    }),
  }),
  z.object({ type: z.literal("command_lifecycle"), command_uuid: z.string(), state: z.string() }),
  z.object({
    type: z.literal("control_request"),
    request_id: z.string(),
    request: z.object({
      input: z.optional(z.object({ tool_calls: z.optional(z.array(toolCallSchema)) })),
    }),
  }),
]);

export type ClaudeEvent = z.infer<typeof eventSchema>;
export type ResultEvent = z.infer<typeof resultSchema>;
export type RateLimitInfo = z.infer<typeof rateLimitSchema>;
export type StreamUsage = z.infer<typeof usageSchema>;
export type Block = z.infer<typeof blockSchema>;
export type ToolCall = z.infer<typeof toolCallSchema>;

/** Reads one line of `--output-format stream-json`. Every release adds events, which are skipped. */
export function parseEvent(line: string): ClaudeEvent | undefined {
  return parseJson(line, eventSchema);
}

/** What a tool answered, which comes as a string or as a list of blocks. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  const blocks = z.array(blockSchema).safeParse(content).data ?? [];
  return blocks.map((block) => block.text ?? `[${block.type}]`).join("\n");
}
