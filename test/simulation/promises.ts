// What the simulation checks. Each rule belongs to a promise of docs/contributing/architecture.md.
const NOTHING_LOST = "Nothing is lost, nothing happens twice";
const CHEAP_FIRST = "Cheap before dear";
const NEXT_STEP = "Every refusal names the next step";

export const promiseOfRule = {
  engineApplies: "Agents propose; the engine applies",
  operatorObeyed: "Agents propose; the engine applies",
  passedTree: "Trunk moves only to a tree that passed",
  evidence: "No evidence, no pass",
  cheapFirst: CHEAP_FIRST,
  notItsFault: CHEAP_FIRST,
  otherJudge: "Nobody judges their own work",
  nothingLost: NOTHING_LOST,
  nothingTwice: NOTHING_LOST,
  doneFromGit: NOTHING_LOST,
  checkoutWhole: NOTHING_LOST,
  bounded: "Every loop and every spend has a bound",
  nextStep: NEXT_STEP,
  progress: NEXT_STEP,
  vetoUndoes: "A veto undoes",
  confined: "An agent's work runs only in the sandbox",
  proven: "A change carries its proof",
} as const;

export type Rule = keyof typeof promiseOfRule;

export class Breach extends Error {
  constructor(
    readonly rule: Rule,
    detail: string,
  ) {
    super(`Broken: "${promiseOfRule[rule]}". ${detail}`);
  }
}

export function uphold(rule: Rule, holds: boolean, otherwise: string) {
  if (!holds) throw new Breach(rule, otherwise);
}
