import { proseOf } from "../contract";
import type { OutputName } from "./outputs";

export const routes = ["small", "medium", "large", "review", "jury", "judge", "panel"] as const;
export type Route = (typeof routes)[number];

/** A role with "none" has no tools, and answers in one shot. */
export type Access = "edit" | "read" | "none";

export type Role = {
  name: string;
  /** What the operator sees while it runs, such as "Building". */
  activity: string;
  access: Access;
  output: OutputName;
  /** Without one, the task's size is the route. */
  route?: Route;
  /** What its conclusion holds besides a summary, as JSON Schema. A name that ends in "?" is optional. */
  fields: Record<string, object>;
  /** What the operator is told when one of those fields is true. */
  warnings: Record<string, string>;
  instructions: string;
};

/** The project's decisions, its notes in full, its inbox, its ideas, and the task that is looked back on. */
export const contexts = ["ledger", "memory", "inbox", "ideas", "story"] as const;
export type Context = (typeof contexts)[number];

export type Retry = { to: string; rounds: number };

/** How a workflow can end. The engine applies these; no agent does. */
export const effects = {
  land: "The change joins the merge queue.",
  "file-tasks": "The plan's tasks are queued as one stream.",
  "record-decision": "The conclusion enters the decision ledger.",
  learn: "Its notes are filed in memory, and its proposals among the ideas.",
  "queue-idea": "The idea that it checks is queued as a task.",
  "drop-idea": "The idea that it checks is dropped.",
  report: "The conclusions are delivered as a report.",
  cancel: "The task is cancelled. What it concluded is kept.",
};
export type Effect = keyof typeof effects;

export function isEffect(target: string): target is Effect {
  return Object.hasOwn(effects, target);
}

/** The branch of an operator's phase that a message takes. */
export const REPLY = "reply";

export type Phase = {
  /** Empty where the operator takes the phase, or each item names its specialist. */
  role: string;
  brief: string;
  /** How many different models each take the phase. Only a role that does not edit can fan out. */
  models: number;
  /** Beyond this many, a model is added only for a new lineage. Having fewer lineages is reported. */
  lineages?: number;
  /** A session for each, with its own brief, on as many lineages as there are. */
  seats: Record<string, string>;
  /** It runs once for each item, as a task of its own. */
  each: boolean;
  specialists?: { roles: string[]; least: number; most: number };
  /** It waits for every item, and gets their conclusions. */
  all: boolean;
  /** It resumes that phase's session, on the same model. */
  resume?: string;
  /** The phases whose conclusions it gets. Left out, it gets all. */
  reads?: string[];
  /** What the engine gives it to read. */
  context: Context[];
  /** The operator takes it: on a ballot, or with `listen`, in the task's conversation. */
  ask?: string;
  listen?: string;
  /** How often it may be entered. Every loop needs a phase that has this. */
  visits?: number;
  /** Criteria in addition to the task's. */
  criteria: string[];
  gates: string[];
  /** Present if the engine makes the first change itself: the further gates for that change. */
  seeded?: string[];
  retry: Retry;
  /** A phase or an effect, or one for each outcome. */
  then: string | Record<string, string>;
};

export type Workflow = {
  name: string;
  description: string;
  /** Only the engine files it, and nothing waits on it. */
  advisory: boolean;
  /** The run fails if it exceeds either. Its items count towards them. */
  limits?: { usd?: number; time?: number };
  start: string;
  phases: Record<string, Phase>;
};

/** Only the engine can file a task for it, since only the engine can give it a seed. */
export function isSeeded({ phases, start }: Workflow): boolean {
  return phases[start]?.seeded !== undefined;
}

export function isStartable(workflow: Workflow): boolean {
  return !workflow.advisory && !isSeeded(workflow);
}

/** These judge the criteria of a phase that only reads. */
export const CONCLUSION_GATES = ["criteria", "judge"];

const ALWAYS_BEFORE_LANDING = ["changed", "secrets", "conflict-markers", "checks"];
const AFTER_AN_AGENT = ["report", "protected-paths", "auto-run", "criteria", "criteria-commands"];

/** The gates that it lists, and those that no workflow may leave out. */
export function gatesOf(phase: Phase, work: { isSeed: boolean; criteria: string[] }): string[] {
  if (work.isSeed) return [...ALWAYS_BEFORE_LANDING, ...(phase.seeded ?? [])];
  const needed = phase.then === "land" ? [...ALWAYS_BEFORE_LANDING, ...AFTER_AN_AGENT] : [];
  const gates = [...phase.gates, ...needed];
  if (gates.includes("regression-test")) gates.push("proof");
  if (phase.criteria.length > 0) gates.push("criteria", "criteria-commands");
  if (gates.includes("criteria") && proseOf(work.criteria).length > 0) gates.push("review");
  // Cheap gates go first, and a reviewer may cite a check.
  return ["review", "jury", "proof"].some((name) => gates.includes(name))
    ? [...gates, "checks"]
    : gates;
}

export const fixesBugs = ({ gates }: Phase): boolean => gates.includes("regression-test");

export function branchesOf({ then }: Phase): [branch: string | null, target: string][] {
  return typeof then === "string" ? [[null, then]] : Object.entries(then);
}

export function targetsOf(phase: Phase): string[] {
  return branchesOf(phase).map(([, target]) => target);
}

export function targetOf({ then }: Phase, branch: string | undefined): string | undefined {
  return typeof then === "string" ? then : new Map(Object.entries(then)).get(branch ?? "");
}

/** What it asks, if it is a phase that waits for the operator. */
export function questionOf({ ask, listen }: Phase): string | undefined {
  return ask ?? listen;
}

/** The phases and effects that can be reached from `start`, going on only from phases that `passes`. */
export function reachedFrom(
  phases: Workflow["phases"],
  start: string,
  passes: (phase: Phase) => boolean = () => true,
): Set<string> {
  const own = phases[start];
  const reached = new Set(own ? targetsOf(own) : []);
  for (const name of reached) {
    const phase = phases[name];
    if (phase && passes(phase)) for (const target of targetsOf(phase)) reached.add(target);
  }
  return reached;
}

/** The phases where items that start at `start` stop and wait. */
export function barriersAfter(phases: Workflow["phases"], start: string): string[] {
  const reached = reachedFrom(phases, start, ({ each }) => each);
  return [...reached].filter((name) => phases[name]?.each === false);
}

export function canLand({ phases }: Workflow): boolean {
  return Object.values(phases).some((phase) => targetsOf(phase).includes("land"));
}
