// What one project's tasks came to over a period, read in bulk for the scorecard.
import * as z from "zod";
import type { Facts } from "../core/scorecard/figures";
import { standingOf } from "../core/tasks/fate";
import { gateOutcomes } from "../core/verdicts/evidence";
import { notesSchema } from "../core/verdicts/notes";
import { proofVerdicts } from "../core/verdicts/proof";
import { type Database, flag, json } from "./database";
import { proofSql } from "./gate-results";
import { allReverts } from "./reverts";
import { chargeRow, IS_CHARGED } from "./sessions";

/** `untilMs` is outside it. With no stream it is the whole project. */
export type Span = { projectId: number; stream: string | null; sinceMs: number; untilMs: number };

const maybeNumber = z.number().nullable();
const maybeText = z.string().nullable();

const landingRow = z.object({
  id: z.number(),
  title: z.string(),
  stream: maybeText,
  commit: maybeText,
  undoes: maybeNumber,
  summary: maybeText,
  proof: z.enum(proofVerdicts).nullable(),
  notVerified: json(z.array(z.string())),
  linesAdded: maybeNumber,
  linesRemoved: maybeNumber,
  isProse: flag,
  treeBefore: maybeText,
  treeAfter: maybeText,
});
const remarkRow = z.object({
  task: z.number(),
  gate: z.string(),
  outcome: z.enum(gateOutcomes),
  notes: json(notesSchema),
});
const skipRow = z.object({ gate: z.string(), why: z.string(), tasks: json(z.array(z.number())) });
const debtRow = z.object({ id: z.number(), text: z.string(), task: maybeNumber, isNew: flag });
const taskChargeRow = chargeRow.extend({ task: maybeNumber });
const titleRow = z.object({ id: z.number(), title: z.string() });

/** Every query starts with this, so that it can name what is bound. */
const SPAN = "WITH span (project, ofStream, sinceMs, untilMs) AS (VALUES (?, ?, ?, ?))";
const IN_STREAM = "(ofStream IS NULL OR tasks.stream = ofStream)";

const LANDED = `${SPAN}, landed AS (SELECT tasks.* FROM span CROSS JOIN tasks
  WHERE finished AND projectId = project AND changedAtMs >= sinceMs AND changedAtMs < untilMs
    AND "commit" IS NOT NULL AND ${IN_STREAM})`;

/** Finished reports. Items show with their parent, and plans were read before they were filed. */
const REPORTS = `${SPAN} SELECT tasks.id FROM span CROSS JOIN tasks
  WHERE finished AND projectId = project AND changedAtMs >= sinceMs AND changedAtMs < untilMs
    AND state = 'done' AND "commit" IS NULL AND parent IS NULL AND NOT isAdvisory AND ${IN_STREAM}
    AND NOT EXISTS (SELECT 1 FROM conclusions WHERE taskId = tasks.id AND output ->> '$.plan' IS NOT NULL)
  ORDER BY changedAtMs DESC, tasks.id DESC`;

const LANDINGS = `${LANDED} SELECT landed.id, landed.title, landed.stream, landed."commit",
    landed.undoes, landed.build ->> '$.report.summary' AS summary, ${proofSql("landed.id")} AS proof,
    coalesce(landed.build -> '$.report.notVerified', '[]') AS notVerified,
    linesAdded, linesRemoved, treeBefore, treeAfter,
    paths IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM json_each(paths) WHERE value NOT LIKE '%.md') AS isProse
  FROM landed LEFT JOIN footprints ON taskId = landed.id
  ORDER BY landed.changedAtMs DESC, landed.id DESC`;

const LAST_ROUNDS = `${LANDED}, lastRounds AS MATERIALIZED (SELECT id AS task,
  (SELECT max(round) FROM gateResults WHERE taskId = landed.id) AS lastRound FROM landed)`;
const RECORDS = "lastRounds CROSS JOIN gateResults ON taskId = task AND round = lastRound";

const REMARKS = `${LAST_ROUNDS} SELECT task, gate, outcome, notes FROM ${RECORDS}
  WHERE outcome = 'waived' OR notes LIKE '%"tallies"%' OR notes LIKE '%"notVerified":["%'
    OR notes LIKE '%"pictures"%'`;

const SKIPS = `${LAST_ROUNDS} SELECT gate, summary AS why, json_group_array(task) AS tasks
  FROM ${RECORDS} WHERE outcome = 'skipped' GROUP BY gate, summary`;

const DEBTS = `${SPAN} SELECT backlog.id, text, fromTask AS task,
    atMs >= sinceMs AND atMs < untilMs AS isNew
  FROM span CROSS JOIN backlog LEFT JOIN tasks ON tasks.id = fromTask
  WHERE backlog.state = 'open' AND backlog.projectId = project AND kind = 'debt' AND ${IN_STREAM}
  ORDER BY backlog.id DESC`;

const SESSIONS = `span CROSS JOIN sessions LEFT JOIN tasks ON tasks.id = taskId
  WHERE endedAtMs >= sinceMs AND endedAtMs < untilMs AND sessions.projectId = project
    AND ${IS_CHARGED} AND ${IN_STREAM}`;

/** In the order that `SPAN` binds them. */
function valuesOf({ projectId, stream, sinceMs, untilMs }: Span): unknown[] {
  return [projectId, stream, sinceMs, untilMs];
}

export class Outcomes {
  constructor(private readonly database: Database) {}

  within(span: Span): Omit<Facts, "ballots" | "openBallots" | "openTasks" | "brokenJobs"> {
    const reverts = allReverts(this.database);
    const landings = this.#all(landingRow, LANDINGS, span).map((landing) => {
      return { ...landing, ...standingOf(landing, reverts) };
    });
    const charges = `${SPAN} SELECT taskId AS task, costUsd, isEstimate, billing FROM ${SESSIONS}`;
    return {
      landings,
      reports: this.database.column(z.number(), REPORTS, ...valuesOf(span)),
      remarks: this.#all(remarkRow, REMARKS, span),
      skips: this.#all(skipRow, SKIPS, span),
      passingTests: {
        before: this.#passingTests(span.projectId, landings.at(-1)?.treeBefore),
        after: this.#passingTests(span.projectId, landings[0]?.treeAfter),
      },
      debts: this.#all(debtRow, DEBTS, span),
      charges: this.#all(taskChargeRow, charges, span),
    };
  }

  /** When a task last landed or an agent last finished, if either happened in the span. */
  latestMs(span: Span): number | null {
    const sql = `${LANDED} SELECT max(atMs) FROM (SELECT changedAtMs AS atMs FROM landed
      UNION ALL SELECT endedAtMs FROM ${SESSIONS})`;
    return this.database.value(maybeNumber, sql, ...valuesOf(span));
  }

  titles(ids: number[]): Record<string, string> {
    const sql = "SELECT id, title FROM tasks WHERE id IN (SELECT value FROM json_each(?))";
    const rows = this.database.all(titleRow, sql, ids);
    return Object.fromEntries(rows.map(({ id, title }) => [id, title]));
  }

  /** The one with the newest task first. */
  streams(projectId: number): string[] {
    const sql = `SELECT stream FROM tasks WHERE projectId = ? AND stream IS NOT NULL
      GROUP BY stream ORDER BY max(id) DESC`;
    return this.database.column(z.string(), sql, projectId);
  }

  /** Differs once a ballot has been opened or closed, or a debt left or settled. */
  stamp(): string {
    const sql = `SELECT (SELECT count(*) || ' ' || count(closedAtMs) FROM ballots) || ' ' ||
      (SELECT total(id) FROM backlog WHERE state = 'open')`;
    return this.database.value(z.string(), sql);
  }

  /** A run of the project's checks has the subject "TREE DIGEST". */
  #passingTests(projectId: number, tree: string | null | undefined): number | null {
    if (!tree) return null;
    const sql = `SELECT tests FROM checkRuns
      WHERE projectId = ? AND subject > ? AND subject < ? AND tests IS NOT NULL
      ORDER BY +id DESC LIMIT 1`;
    return this.database.column(z.number(), sql, projectId, `${tree} `, `${tree}!`)[0] ?? null;
  }

  #all<T>(row: z.ZodType<T>, sql: string, span: Span): T[] {
    return this.database.all(row, sql, ...valuesOf(span));
  }
}
