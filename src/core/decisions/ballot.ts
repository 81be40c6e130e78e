// The one way to ask a person. Ballots that are closed, and green ones, are the decision ledger.
import * as z from "zod";
import { bullets, inertMarkdown, section, sections } from "../markdown";
import type { Colour, Fact } from "./facts";

export const topics = [
  "change",
  "escalation",
  "review",
  "landing",
  "alarm",
  "phase",
  "conclusion",
  "notes",
  "access",
] as const;

export const optionSchema = z.object({
  id: z.string(),
  label: z.string(),
  consequence: z.string(),
  isReversible: z.boolean(),
  isRecommended: z.boolean(),
  /**
   * `allow` lets the change go on as it is, and `refuse` has it reworked: on a yellow ballot that is
   * a veto. `instruct` gives the builder the label as its answer, `hold` stops a stream, and
   * `branch` takes the workflow's branch that has the option's id. `grant` and `withhold` answer
   * for the sandbox.
   */
  effect: z.enum([
    "allow",
    "refuse",
    "instruct",
    "retry",
    "cancel",
    "hold",
    "resume",
    "branch",
    "grant",
    "withhold",
  ]),
});

export type Option = z.infer<typeof optionSchema>;

export type Question = {
  topic: (typeof topics)[number];
  colour: Colour;
  question: string;
  /** One is recommended. On a yellow ballot that is the first, and it is what went ahead. */
  options: Option[];
  facts: Fact[];
  /** The architect's words, where they could not be made options. */
  advice: string[];
  /** Whether it deserves a record in the project's decision folder. */
  isLasting: boolean;
};

/**
 * A green ballot is `logged` from the start. A yellow one is `final` once kept or past its window.
 * A red one is `replaced` when it is rolled up into a larger one.
 */
export const ballotStates = [
  "open",
  "logged",
  "answered",
  "final",
  "vetoed",
  "replaced",
  "withdrawn",
] as const;

export type Ballot = Question & {
  id: number;
  projectId: number;
  stream: string | null;
  /** Every task that its answer reaches, oldest first. */
  tasks: number[];
  state: (typeof ballotStates)[number];
  /** The id of the option that was chosen. */
  answer: string | null;
  /** Why it was vetoed. */
  reason: string | null;
  openedAtMs: number;
  /** The end of a yellow ballot's veto window. */
  closesAtMs: number | null;
  closedAtMs: number | null;
};

/** The window closes on time even if no engine is running. */
export function isOpen({ state, closesAtMs }: Ballot, nowMs: number): boolean {
  return state === "open" && nowMs < (closesAtMs ?? Infinity);
}

/** What came of it, in the operator's words. */
export function outcomeWords({ state, colour, options, answer, reason }: Ballot): string {
  const chosen = (options.find(({ id }) => id === answer) ?? options[0])?.label ?? "";
  const words: Record<Ballot["state"], string> = {
    open: colour === "yellow" ? `Provisional: ${chosen}` : "Not answered yet",
    logged: "Logged only",
    answered: `You chose: ${chosen}`,
    final: `Final: ${chosen}`,
    vetoed: `Vetoed: ${reason}`,
    replaced: "Rolled up into a later ballot",
    withdrawn: "Withdrawn, because its task moved on",
  };
  return words[state];
}

/** A ballot as a page. The work branch keeps all of them, and trunk the lasting ones. */
export function decisionRecord(ballot: Ballot): string {
  const { id, colour, question, options, facts, advice, tasks } = ballot;
  const weighed = options.map(({ label, consequence, isReversible, isRecommended }) => {
    const marks = [isRecommended && "recommended", isReversible ? "reversible" : "hard to undo"];
    return `${label} (${marks.filter(Boolean).join(", ")}). ${consequence}`;
  });
  const list = (texts: string[]): string => bullets(texts.map(inertMarkdown));
  const text = sections(
    `# ${inertMarkdown(question)}`,
    `Decision ${id}, ${colour}, for ${tasks.map((task) => `task ${task}`).join(", ")}.`,
    inertMarkdown(outcomeWords(ballot)),
    section("Options", list(weighed)),
    section("The architect's advice", list(advice)),
    section("Facts", list(facts.map((fact) => fact.text))),
  );
  return `${text}\n`;
}

/** The reason that is recorded for a veto or an undo if the operator gives none. */
export const NO_REASON = "No reason was given.";
