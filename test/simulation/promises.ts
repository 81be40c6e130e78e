// What the simulation checks. A failure carries one of these names.
const promises = {
  engineApplies: "Agents propose; the engine applies",
  passedTree: "Trunk moves only to a tree that passed",
  evidence: "No evidence, no pass",
  cheapFirst: "Cheap before dear",
  notItsFault: "No model is paid for a fault that is not the change's",
  nothingLost: "Nothing is lost",
  nothingTwice: "Nothing happens twice",
  doneFromGit: "Done means on trunk",
  checkoutWhole: "The operator's checkout stays whole",
  operatorObeyed: "The operator is obeyed",
  bounded: "Every loop and every spend has a bound",
  nextStep: "Every refusal names the next step",
  progress: "Work lands once faults stop",
} as const;

export type PromiseName = keyof typeof promises;

export class Breach extends Error {
  constructor(
    readonly promise: PromiseName,
    detail: string,
  ) {
    super(`Broken: "${promises[promise]}". ${detail}`);
  }
}

export function uphold(promise: PromiseName, holds: boolean, otherwise: string) {
  if (!holds) throw new Breach(promise, otherwise);
}
