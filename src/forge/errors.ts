// The errors of a forge, and how a failed request becomes one.
import * as z from "zod";
import { messageOf, Refusal } from "../core/refusal";
import { clip, oneLine } from "../core/text";

/**
 * `offline`, `limited` and `denied` stop everything on that forge. `refused` concerns one request,
 * and has its HTTP status.
 */
type Kind =
  | { kind: "offline" | "denied" }
  | { kind: "limited"; forMs: number | undefined }
  | { kind: "refused"; status: number; said: string; body: unknown };

/** It holds no request or header, so it is safe to log whole. */
export class ForgeError extends Refusal {
  constructor(
    readonly what: Kind,
    because: string,
    next: string,
  ) {
    super(because, next);
  }
}

export function offline(host: string, cause: string): ForgeError {
  const next = "Millwright keeps trying, and goes on when it is back.";
  return new ForgeError({ kind: "offline" }, `${host} cannot be reached: ${cause}`, next);
}

export function denied(host: string): ForgeError {
  const next = "Give Millwright a token that works, or sign in again, then retry.";
  return new ForgeError({ kind: "denied" }, `${host} does not accept the token.`, next);
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof ForgeError && error.what.kind === "refused"
    ? error.what.status
    : undefined;
}

/** For a `catch`: these statuses are expected, and anything else is rethrown. */
export function unless<T>(statuses: number[], answer: T): (error: unknown) => T {
  return (error) => {
    if (statuses.includes(statusOf(error) ?? 0)) return answer;
    throw error;
  };
}

const failureSchema = z.object({
  status: z.number(),
  response: z.object({
    headers: z.record(z.string(), z.coerce.string()),
    data: z.unknown().optional(),
  }),
});

const errorBodySchema = z.object({
  message: z.string().default(""),
  errors: z.array(z.union([z.string(), z.object({ message: z.string() })]).catch("")).nullish(),
});

function messageIn(body: unknown): string {
  const { message = "", errors } = errorBodySchema.safeParse(body).data ?? {};
  const details = (errors ?? []).map((one) => (typeof one === "string" ? one : one.message));
  return clip(oneLine([message, ...details].join(" ")), 300);
}

/** The reset is by the forge's clock, so it is measured against that. */
function limitMs(headers: Record<string, string>): number | undefined {
  const { date = "", "retry-after": seconds, "x-ratelimit-reset": reset } = headers;
  const untilReset = Number(reset) * 1000 - Date.parse(date);
  const forMs = seconds === undefined && isUsedUp(headers) ? untilReset : Number(seconds) * 1000;
  return Number.isFinite(forMs) ? Math.max(forMs, 1000) : undefined;
}

function isUsedUp(headers: Record<string, string>): boolean {
  return headers["x-ratelimit-remaining"] === "0";
}

/** The client throws for this answer to a conditional request, though nothing has failed. */
export function isNotModified(error: unknown): boolean {
  return failureSchema.safeParse(error).data?.status === 304;
}

/** `asked` is the request in words, such as "GET /user". */
export function forgeErrorFrom(host: string, asked: string, error: unknown): ForgeError {
  const failure = failureSchema.safeParse(error).data;
  if (!failure) return offline(host, clip(oneLine(messageOf(error)), 200));
  const { status, response } = failure;
  const { headers, data: body } = response;
  const said = messageIn(body);
  if (status >= 500) return offline(host, `it answers with error ${status}.`);
  if (status === 401) return denied(host);
  const isLimit = isUsedUp(headers) || "retry-after" in headers || /rate limit/i.test(said);
  if (status === 429 || (status === 403 && isLimit)) {
    const what = { kind: "limited", forMs: limitMs(headers) } as const;
    return new ForgeError(
      what,
      `${host} has asked for a pause in requests.`,
      "It goes on by itself.",
    );
  }
  const next =
    status === 403 || status === 404
      ? "Check that it exists, and that the token has the permissions in docs/pull-requests.md."
      : "Clear what the forge names.";
  const because = `${host} refused ${asked} (${status}). ${said}`.trim();
  return new ForgeError({ kind: "refused", status, said, body }, because, next);
}
