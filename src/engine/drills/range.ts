import { Refusal } from "../../core/refusal";
import type { Tip } from "../../core/tasks/task";
import type { Site } from "../site";
import type { Step } from "../step";
import type { Scratch } from "./scratch";

/** What each part of a drill works with. */
export type Range = {
  /** The operator's own project. A drill writes nothing there but the ledger's entries. */
  operator: Site;
  /** Trunk, as the drill began. */
  tip: Tip;
  scratch: Scratch;
  signal: AbortSignal;
  /** Tells the operator what is under way. */
  say: (activity: string) => void;
};

/** A drill neither waits nor tries again. */
export function readyOrRefused<T>(step: Step<T>): T {
  if (step.kind === "ready") return step.value;
  if (step.kind === "wait") throw new Refusal(step.wait.because, step.wait.next);
  if (step.kind === "pending") throw new Error("A drill's step is still under way.");
  throw new Refusal(step.because, "Remove the cause, then drill again.");
}
