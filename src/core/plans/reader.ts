// What a reader of one kind of list is given, and what it gives back.
import type { Outline } from "./outline";
import type { Plan, PlanFault } from "./plan";
import type { JsonRecord } from "./records";

/** A file is parsed once for all readers. It has an outline if it is Markdown, or else records. */
export type PlanFile = {
  outline: Outline;
  records: JsonRecord[];
  /** The folders that hold it, outermost first. Empty if it came as text alone. */
  folders: string[];
};

export type Reading = { plan: Plan; faults: PlanFault[] };

export type PlanReader = {
  /** Completes "Read as …". */
  format: string;
  /** Undefined if the file is not of its kind. */
  read(file: PlanFile): Reading | undefined;
};

export function refused(line: number, message: string): Reading {
  return { plan: { title: "", intro: "", tasks: [], leftOut: [] }, faults: [{ line, message }] };
}
