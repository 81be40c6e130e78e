// `Scorecard` is the CLI's JSON, and so is public. Null is unknown, never zero.
import * as z from "zod/mini";
import { costSchema } from "../capacity/cost";
import { fates } from "../tasks/fate";
import { proofVerdicts } from "../verdicts/proof";

const ids = z.array(z.number());
const count = z.nullable(z.number());
const text = z.nullable(z.string());

const changeSchema = z.object({
  id: z.number(),
  title: z.string(),
  summary: text,
  stream: text,
  commit: text,
  /** Only a `landed` change is a success. A `revert` is the task that `undoes` another. */
  fate: z.enum(fates),
  undoes: z.nullable(z.number()),
  undoneBy: z.nullable(z.number()),
  /** For a revert, one of these is the change that it is about, however many reverts lie between. */
  takesBack: z.nullable(z.number()),
  bringsBack: z.nullable(z.number()),
  linesAdded: count,
  linesRemoved: count,
  /** Null if its workflow asks for none. */
  proof: z.nullable(z.enum(proofVerdicts)),
});
export type Change = z.infer<typeof changeSchema>;

export const HOWS = ["added", "removed", "changed"] as const;

const tallySchema = z.object({
  added: count,
  removed: count,
  changed: count,
  /** `names` holds the first few. */
  parts: z.array(
    z.object({
      task: z.number(),
      how: z.enum(HOWS),
      count: z.number(),
      names: z.array(z.string()),
    }),
  ),
  /** Tasks that were measured in part or not at all, so the counts may be short. */
  unmeasured: ids,
});
export type Tally = z.infer<typeof tallySchema>;

const gapSchema = z.object({
  text: z.string(),
  tasks: ids,
  /** Set if it is serious enough for the verdict. It completes "landed …". */
  caveat: text,
  /** The recorded sentences that `text` sums up. */
  notes: z.array(z.object({ text: z.string(), tasks: ids })),
});
export type GapGroup = z.infer<typeof gapSchema>;

const ballotSchema = z.object({ ballot: z.number(), question: z.string(), tasks: ids });

const suggestionSchema = z.object({
  id: z.number(),
  kind: z.enum(["rule", "flow"]),
  /** The design rule, or the flow's name. */
  text: z.string(),
  steps: z.array(z.string()),
  task: z.number(),
});
export type SuggestionView = z.infer<typeof suggestionSchema>;

export const scorecardSchema = z.object({
  project: z.string(),
  stream: text,
  /** In ISO 8601. With no `since` it is all time. */
  period: z.object({ name: z.string(), since: text, until: z.string() }),
  verdict: z.string(),
  /** If nothing happened in the period: the shortest `--since` in which something did. */
  lookBack: text,
  /** As things stand now, whatever the period. */
  needsYou: z.object({
    ballots: z.array(ballotSchema),
    stopped: z.array(z.object({ reason: z.string(), next: z.string(), tasks: ids })),
    vetoes: z.array(z.extend(ballotSchema, { closesInMs: z.number() })),
    brokenJobs: z.array(z.object({ name: z.string(), reason: z.string(), next: z.string() })),
    paused: z.boolean(),
    /** Tasks are left, and nothing runs them. Absent otherwise. */
    lacksEngine: z.optional(z.boolean()),
  }),
  /** Open tasks that need nobody. */
  underWay: z.number(),
  /** Open tasks that wait, at any remove, for one that needs the operator. */
  heldUp: z.number(),
  /** Newest first. */
  landed: z.array(changeSchema),
  /** Tasks that finished with conclusions to read and nothing to land, newest first. */
  reports: ids,
  tests: z.extend(tallySchema, { before: count, after: count }),
  lines: z.object({ added: count, removed: count, unmeasured: ids }),
  dependencies: tallySchema,
  surface: tallySchema,
  decisions: z.array(
    z.extend(ballotSchema, {
      colour: z.enum(["green", "yellow", "red"]),
      isOpen: z.boolean(),
      isVetoed: z.boolean(),
      outcome: z.string(),
    }),
  ),
  debts: z.object({
    /** Newest first. One that `isNew` was left in the period. */
    open: z.array(z.object({ id: z.number(), text: z.string(), task: count, isNew: z.boolean() })),
  }),
  cost: z.extend(costSchema, { byTask: z.array(z.object({ task: count, cost: costSchema })) }),
  /** Each channel's usage windows now, fullest first. Null if they could not be read. */
  quota: z.nullable(
    z.array(
      z.object({ channel: z.string(), window: z.string(), used: z.number(), stale: z.boolean() }),
    ),
  ),
  /** Most serious first. */
  notVerified: z.array(gapSchema),
  /** Gates that the config, the workflow or the task gave nothing to do. */
  gatesNotUsed: z.array(gapSchema),
  /** The landed tasks that were tried in a browser, newest first. Absent if there are none. */
  pictured: z.optional(ids),
  /** Those that are open now, whatever the period. Absent if there are none. */
  suggestions: z.optional(z.array(suggestionSchema)),
  /** Of every task that is named above, by id. */
  titles: z.record(z.string(), z.string()),
});

export type Scorecard = z.infer<typeof scorecardSchema>;

/** The periods that every front end offers, shortest first, as `--since` takes them. */
export const PERIODS: Record<string, string> = {
  "24h": "Last 24 hours",
  "7d": "Last 7 days",
  "30d": "Last 30 days",
  all: "All time",
};
