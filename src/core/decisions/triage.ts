// Makes a ballot from facts and an architect's advice. Code sets the floor; advice may only raise it.
import * as z from "zod";
import { listed } from "../text";
import type { Option, Question } from "./ballot";
import {
  AUTO_RUN_KIND,
  colours,
  CONFIG_KIND,
  DECISION_KIND,
  ESCALATION_KIND,
  type Fact,
  floorOf,
  highest,
  INSTRUCTIONS_KIND,
  isAutoRun,
  LINK_KIND,
  UNPROVEN_KIND,
} from "./facts";
import { changeQuestion, escalationQuestion, sentence } from "./questions";

export const triageSchema = z.object({
  colour: z.enum(colours),
  question: z.string(),
  /** The first is the recommendation. */
  options: z
    .array(
      z.object({
        label: z.string(),
        tradeoff: z.string(),
        reversible: z.boolean().optional(),
        /** True of the one option that goes ahead with the change as it was built. */
        asBuilt: z.boolean().optional(),
      }),
    )
    .optional(),
  /** An open ballot of the stream that already asks this. */
  sameAs: z.number().optional(),
  /** Whether it deserves a record in the project's decision folder. */
  lasting: z.boolean().optional(),
});
export type Triage = z.infer<typeof triageSchema>;

type Advised = NonNullable<Triage["options"]>[number];

/** `instead` is what the builder must now do, where a yellow goes ahead on something not yet built. */
export type Triaged = Question & { instead?: string };

const MAX_OPTIONS = 3;

/** Kinds that are no design question, and so need no architect. */
const NOT_DESIGN = [
  "tests",
  UNPROVEN_KIND,
  CONFIG_KIND,
  AUTO_RUN_KIND,
  INSTRUCTIONS_KIND,
  LINK_KIND,
];

export function needsArchitect(facts: readonly Fact[]): boolean {
  return facts.some(({ kind }) => !NOT_DESIGN.includes(kind));
}

function adviceWords({ label, tradeoff }: Advised): string {
  return sentence(`${label}: ${tradeoff}`);
}

function optionsOf(
  advised: Advised[],
  recommendation: Advised | undefined,
  plan: [id: string, effect: Option["effect"]][],
): Option[] {
  return plan.flatMap(([id, effect], at) => {
    const one = advised[at];
    if (!one) return [];
    const words = { label: sentence(one.label), consequence: sentence(one.tradeoff) };
    const isReversible = one.reversible ?? effect !== "allow";
    return { id, effect, ...words, isReversible, isRecommended: one === recommendation };
  });
}

const FIRST_GOES_ON: [string, Option["effect"]][] = [
  ["approve", "allow"],
  ["reject", "refuse"],
  ["other", "refuse"],
];

const EACH_INSTRUCTS: [string, Option["effect"]][] = [
  ["approve", "instruct"],
  ["second", "instruct"],
  ["third", "instruct"],
];

/** The option for the change as built: the one marked so, or one that quotes the builder's choice. */
function asBuiltAmong(advised: Advised[], facts: Fact[]): Advised[] {
  const plain = (text = ""): string => text.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, "");
  const isChoice = ({ label }: Advised): boolean =>
    facts.length === 1 &&
    facts[0]?.kind === DECISION_KIND &&
    plain(label) === plain(facts[0].detail);
  return advised.filter((one) => one.asBuilt ?? isChoice(one));
}

/** The first option must be what lands, so it is used only if it is known whether it was built. */
function yellow(plain: Question, advised: Advised[], isEscalation: boolean): Triaged {
  const [first] = advised;
  const built = asBuiltAmong(advised, plain.facts);
  const isKnown = isEscalation || built.length > 0 || first?.asBuilt === false;
  if (!first || !isKnown) return { ...plain, advice: advised.map(adviceWords) };

  const isUnbuilt = isEscalation || !built.includes(first);
  const plan = FIRST_GOES_ON.with(0, ["approve", isUnbuilt ? "instruct" : "allow"]);
  const own = optionsOf(advised, first, plan).map((one) => ({ ...one, isReversible: true }));
  const options = [...own, ...plain.options.slice(own.length)];
  return { ...plain, options, instead: isUnbuilt ? adviceWords(first) : undefined };
}

/** An option may stand for "approve" only if the architect has said that it is the change as built. */
function red(plain: Question, advised: Advised[], isEscalation: boolean): Question {
  const [first] = advised;
  const built = asBuiltAmong(advised, plain.facts);
  const isChoice = plain.facts.every(({ kind }) => [DECISION_KIND, ESCALATION_KIND].includes(kind));
  if (advised.length >= 2 && built.length === 1 && !isEscalation) {
    const ordered = [...built, ...advised.filter((one) => !built.includes(one))];
    return { ...plain, options: optionsOf(ordered, first, FIRST_GOES_ON) };
  }
  if (advised.length >= 2 && isChoice)
    return { ...plain, options: optionsOf(advised, first, EACH_INSTRUCTS) };
  return { ...plain, advice: advised.map(adviceWords) };
}

/** With no advice, a builder's own decisions count as yellow: nobody has found them trivial. */
export function triaged(facts: Fact[], advice: Triage | null): Triaged {
  const advised = (advice?.options ?? []).filter(({ label }) => label.trim()).slice(0, MAX_OPTIONS);
  const isEscalation = facts.every(({ kind }) => kind === ESCALATION_KIND);
  // A builder that has stopped can go ahead only on a recommendation.
  const least = isEscalation && advised.length === 0 ? "red" : floorOf(facts);
  const colour = highest(least, advice?.colour ?? "yellow");
  const byCode =
    isEscalation && colour === "red" ? escalationQuestion(facts) : changeQuestion(facts, colour);
  if (facts.length > 1 && facts.every(({ kind }) => kind === AUTO_RUN_KIND)) {
    const paths = listed(
      facts.map(({ name }) => name),
      3,
    );
    return { ...byCode, question: sentence(`It changes files that run by themselves: ${paths}.`) };
  }
  if (!advice) return byCode;
  // A model that has read the diff must not word the question or the buttons that let it run.
  if (facts.some(isAutoRun)) return { ...byCode, advice: advised.map(adviceWords) };

  const plain: Question = {
    ...byCode,
    topic: isEscalation ? "escalation" : "change",
    question: sentence(advice.question),
    isLasting: advice.lasting === true && colour !== "green",
  };
  if (colour === "green") return plain;
  return (colour === "yellow" ? yellow : red)(plain, advised, isEscalation);
}
