// Agent sessions, read as spending.
import * as z from "zod";
import { type Charge, tokensSchema } from "../core/capacity/cost";
import type { Use } from "../core/capacity/quota";
import { type Database, json } from "./database";
import { chargeRow, IS_CHARGED, OF_TASK_AND_ITEMS } from "./sessions";

const sumsRow = z.object({
  spentUsd: z.number(),
  reservedUsd: z.number(),
  unknownSessions: z.number(),
});
type Sums = z.infer<typeof sumsRow>;

const useRow = chargeRow.extend({ atMs: z.number(), tokens: json(tokensSchema).nullable() });

export type Scope =
  { sinceMs: number } | { taskId: number } | { projectId: number; stream: string };

function conditionOf(scope: Scope): [string, ...unknown[]] {
  if ("taskId" in scope) return [OF_TASK_AND_ITEMS, scope.taskId, scope.taskId];
  const ofStream = "taskId IN (SELECT id FROM tasks WHERE projectId = ? AND stream = ?)";
  if ("stream" in scope) return [ofStream, scope.projectId, scope.stream];
  // A session is charged to the day that it ends in, so one still open counts against today.
  return ["(endedAtMs >= ? OR endedAtMs IS NULL)", scope.sinceMs];
}

export class Ledger {
  constructor(private readonly database: Database) {}

  /** Of ended sessions, whatever their billing. */
  charges(scope: Scope, channel?: string): Charge[] {
    const [condition, ...values] = conditionOf(scope);
    const sql = `SELECT costUsd, isEstimate, billing FROM sessions
      WHERE ${condition} AND channel = coalesce(?, channel) AND outcome IS NOT NULL`;
    return this.database.all(chargeRow, sql, ...values, channel);
  }

  /** What counts against a budget. */
  sums(scope: Scope, withSubscriptions: boolean): Sums {
    const [condition, ...values] = conditionOf(scope);
    const counts = `outcome IS NOT NULL AND (billing = 'metered' OR (billing = 'subscription' AND ?))`;
    const sql = `SELECT total(coalesce(costUsd, assumedUsd)) FILTER (WHERE counts) AS spentUsd,
        total(reservedUsd) FILTER (WHERE outcome IS NULL) AS reservedUsd,
        count(*) FILTER (WHERE counts AND costUsd IS NULL AND NOT isAccepted) AS unknownSessions
      FROM (SELECT *, ${counts} AS counts FROM sessions WHERE ${condition})`;
    return this.database.one(sumsRow, sql, withSubscriptions, ...values);
  }

  /** Of self-filed work, on a subscription too. A session of unknown cost counts as all that it was allowed. */
  selfFiledSums(sinceMs: number): Sums {
    const [condition, ...values] = conditionOf({ sinceMs });
    const sql = `SELECT total(coalesce(costUsd, reservedUsd)) FILTER (WHERE outcome IS NOT NULL) AS spentUsd,
        total(reservedUsd) FILTER (WHERE outcome IS NULL) AS reservedUsd, 0 AS unknownSessions
      FROM sessions WHERE ${condition} AND billing != 'free'
        AND taskId IN (SELECT id FROM tasks WHERE isSelfFiled)`;
    return this.database.one(sumsRow, sql, ...values);
  }

  /** The operator has seen that these costs are unknown, and has said to go on. */
  acceptUnknown(among: "all" | "outsideTasks" = "all"): void {
    const sql = `UPDATE sessions SET isAccepted = 1
      WHERE ${IS_CHARGED} AND costUsd IS NULL AND NOT isAccepted AND (? OR taskId IS NULL)`;
    this.database.write(sql, among === "all");
  }

  uses(channel: string, sinceMs: number): Use[] {
    const sql = `SELECT costUsd, isEstimate, billing, tokens, startedAtMs AS atMs FROM sessions
      WHERE channel = ? AND startedAtMs > ?`;
    return this.database.all(useRow, sql, channel, sinceMs).map(({ atMs, costUsd, tokens }) => ({
      atMs,
      sessions: 1,
      usd: costUsd ?? 0,
      tokens: tokens ? tokens.input + tokens.cacheWrite + tokens.output : 0,
    }));
  }
}
