import type { Asker, Denial } from "../../core/decisions/access";
import type { Wait } from "../../core/tasks/wait";

/** Why a step cannot go on just now. */
export type Halt =
  /** Something is under way, or the store has moved on. A later tick takes the step again. */
  | { kind: "pending" }
  | { kind: "wait"; wait: Wait }
  /** A session failed, perhaps because the sandbox denied something that can be granted. */
  | ({ kind: "denied"; denial: Denial; detail: string } & Asker)
  /** A session was cut short by its channel or its budget. */
  | { kind: "delay"; because: string; tooLittleUsd?: number }
  /** A session gave no usable result, or git failed. */
  | { kind: "failure"; because: string; detail?: string };

/**
 * A step may be taken any number of times, by any engine. It reads what is stored, starts what is
 * missing, and never waits for a session.
 */
export type Step<T> = { kind: "ready"; value: T } | Halt;

export const pending: Halt = { kind: "pending" };

export function ready<T>(value: T): Step<T> {
  return { kind: "ready", value };
}

export function waitFor(wait: Wait): Halt {
  return { kind: "wait", wait };
}
