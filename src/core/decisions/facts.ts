// A fact is a gate's finding that is neither a pass nor a failure, and needs a decision.
import * as z from "zod";
import { pathMatcher } from "../paths";
import { clip, oneLine } from "../text";

/** In rising order. */
export const colours = ["green", "yellow", "red"] as const;
export type Colour = (typeof colours)[number];

export const factSchema = z.object({
  /** With `name`, the permission that covers it, as in `--allow dependency:left-pad`. */
  kind: z.string(),
  name: z.string(),
  /** Distinguishes facts with the same name. A decision covers only a fact with equal detail. */
  detail: z.string().optional(),
  /** The lowest colour that it can get. */
  floor: z.enum(colours),
  /** One sentence for the operator. */
  text: z.string(),
  path: z.string().optional(),
  line: z.number().optional(),
  /** The folder that it adds to trunk. Whatever builds on that folder rests on this fact too. */
  folder: z.string().optional(),
  /** The change to `path`, where the operator must read it to decide. */
  diff: z.string().optional(),
});

export type Fact = z.infer<typeof factSchema>;

/** An edit to Millwright's own rules. No permission given in advance covers it. */
export const CONFIG_KIND = "config";

/** An edit to a file that the operator's tools or CI run by themselves, and one to what instructs agents. */
export const AUTO_RUN_KIND = "auto-run";
export const INSTRUCTIONS_KIND = "instructions";

/** A link that leads out of the repository. */
export const LINK_KIND = "link";

/** A change whose tests prove nothing, in a project that wants to be asked. */
export const UNPROVEN_KIND = "unproven";

/** The kinds for a choice that a builder reports, and for a builder that stops to ask. */
export const DECISION_KIND = "decision";
export const ESCALATION_KIND = "escalation";

export function decisionFact({ question, choice }: { question: string; choice: string }): Fact {
  const short = (text: string): string => clip(oneLine(text), 500);
  const [name, detail] = [short(question), short(choice)];
  const text = `${/[.?!:]$/.test(name) ? name : `${name}:`} ${detail}`;
  return { kind: DECISION_KIND, name, detail, floor: "green", text };
}

/** Two facts with one key are the same question, which is never asked twice. */
export function keyOf({ kind, name, detail }: Fact): string {
  return JSON.stringify([kind, name, detail ?? null]);
}

export function highest(...among: Colour[]): Colour {
  return colours.findLast((colour) => among.includes(colour)) ?? "green";
}

export function floorOf(facts: readonly Fact[]): Colour {
  return highest(...facts.map(({ floor }) => floor));
}

/** The facts about the change itself, without the builder's escalations. */
export function crossingsOf(facts: readonly Fact[]): Fact[] {
  return facts.filter(({ kind }) => kind !== ESCALATION_KIND);
}

export function isNewDependency({ kind, floor }: Fact): boolean {
  return kind === "dependency" && floor === "red";
}

/** Whether the file runs automatically outside the repository. Then even the checks wait for the vote. */
export function isAutoRun({ kind }: Fact): boolean {
  return kind === AUTO_RUN_KIND || kind === LINK_KIND;
}

export function permissionOf({ kind, name }: Fact): string {
  return `${kind}:${name}`;
}

/** A permission's name may be a pattern, and a path also covers `path#symbol`. */
export function isAllowed(allow: readonly string[], kind: string, name: string): boolean {
  if (kind === CONFIG_KIND) return false;
  const prefix = `${kind}:`;
  const names = allow
    .filter((entry) => entry.toLowerCase().startsWith(prefix))
    .map((entry) => entry.slice(prefix.length).trim());
  return names.includes("*") || [name, ...name.split("#")].some(pathMatcher(names));
}
