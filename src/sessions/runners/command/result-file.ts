import { lstatSync, readFileSync } from "node:fs";
import * as z from "zod/mini";
import { tokensSchema } from "../../../core/capacity/cost";
import { messageOf } from "../../../core/refusal";

const isTime = (text: string): boolean => !Number.isNaN(Date.parse(text));

const resultSchema = z.object(
  {
    output: z.optional(z.unknown()),
    model: z.nullish(z.string("expected text")),
    costUsd: z.nullish(z.number("expected a number").check(z.gte(0, "expected zero or more"))),
    tokens: z.nullish(z.partial(tokensSchema)),
    rateLimitedUntil: z.nullish(
      z.string("expected text").check(z.refine(isTime, "expected an ISO time")),
    ),
  },
  "expected a JSON object",
);

export type ResultFile =
  | { kind: "absent" }
  | { kind: "invalid"; because: string }
  | { kind: "valid"; result: z.infer<typeof resultSchema> };

const MAX_BYTES = 1024 * 1024;

/** Reads what a `command` agent wrote to MILLWRIGHT_RESULT. */
export function readResultFile(file: string): ResultFile {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return { kind: "absent" };
  // The supervisor is unconfined: a link would have it read what the agent may not.
  if (!stats.isFile()) return invalid("is not a plain file");
  if (stats.size > MAX_BYTES) return invalid("is larger than 1 MB");
  try {
    const parsed = resultSchema.safeParse(JSON.parse(new TextDecoder().decode(readFileSync(file))));
    if (parsed.success) return { kind: "valid", result: parsed.data };
    const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "));
    return invalid(`has the wrong shape (${problems.join("; ")})`);
  } catch (error) {
    return invalid(`is not JSON in UTF-8 (${messageOf(error)})`);
  }
}

function invalid(fault: string): ResultFile {
  return { kind: "invalid", because: `Its MILLWRIGHT_RESULT file ${fault}.` };
}
