// Whether a builder goes on from its last session, or starts with a fresh one.
import type { Billing, Tokens } from "../capacity/cost";
import type { Outcome } from "./session";

export type PastSession = {
  outcome: Outcome | null;
  billing: Billing | null;
  tokens: Tokens | null;
  endedAtMs: number | null;
  routing: string | null;
};

/** Ends the `routing` of a session that was resumed. */
export const GOES_ON = "It goes on from its last session.";

/** How long the provider keeps a session's prompt, and charges a tenth for it. */
const CACHE_MS = { subscription: 60 * 60_000, other: 5 * 60_000 };

/** Past this, Claude Code would soon pay to summarise it. */
const MAX_HISTORY_TOKENS = 120_000;

/**
 * `sessions` are its earlier ones and `failures` what each failed round was told, both oldest first.
 * After a finished round the history is worth sending only while it is cached. After an interruption
 * a fresh session would read all the same files again, turn by turn.
 */
export function isWorthResuming(
  sessions: PastSession[],
  failures: string[],
  isMidRound: boolean,
  nowMs: number,
): boolean {
  const last = sessions.at(-1);
  if (!last?.outcome || !last.tokens) return false;
  const isStuck =
    sessions.slice(-2).every(({ outcome }) => outcome?.kind === "failed") && sessions.length > 1;
  const repeats = !isMidRound && failures.length > 1 && failures.at(-1) === failures.at(-2);
  const hitCap =
    last.outcome.kind === "failed" && /\b(cap|limit|silent)\b/.test(last.outcome.because);
  if (isStuck || repeats || hitCap || last.outcome.kind === "overBudget") return false;
  const start = sessions.findLastIndex(({ routing }) => !routing?.endsWith(GOES_ON));
  const written = sessions
    .slice(Math.max(start, 0))
    .map(({ tokens }) => (tokens ? tokens.input + tokens.cacheWrite + tokens.output : 0));
  if (written.reduce((sum, count) => sum + count, 0) > MAX_HISTORY_TOKENS) return false;
  const cacheMs = CACHE_MS[last.billing === "subscription" ? "subscription" : "other"];
  return isMidRound || nowMs - (last.endedAtMs ?? 0) < cacheMs;
}

export const RESUMED =
  "You go on from your earlier session. The worktree may now lie at another path and on a newer trunk, so use relative paths, and read a file again before you edit it.";
