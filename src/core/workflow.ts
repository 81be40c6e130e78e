import type { OutputName } from "./reports";

export const routes = ["small", "medium", "large", "review", "judge"] as const;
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
  instructions: string;
};

export type Retry = { to: string; rounds: number };

export type Phase = {
  role: string;
  brief: string;
  gates: string[];
  retry: Retry;
  /** Another phase, or the effect `land`. */
  then: string;
};

export type Workflow = {
  name: string;
  description: string;
  start: string;
  phases: Record<string, Phase>;
};

export type WorkflowFault = { path: (string | number)[]; message: string };

/** No workflow may land a change that these have not seen. */
const GATES_BEFORE_LANDING = ["changed", "conflict-markers", "checks"];

export function workflowFaults(
  phases: Record<string, Phase>,
  known: { editingRoles: string[]; gates: string[] },
): WorkflowFault[] {
  const names = Object.keys(phases);
  return Object.entries(phases).flatMap(([name, phase], position) => {
    const faults: WorkflowFault[] = [];
    const expect = (path: (string | number)[], value: string, among: string[]): void => {
      if (among.includes(value)) return;
      const message = `"${value}" is not one of: ${among.join(", ")}`;
      faults.push({ path: ["phases", name, ...path], message });
    };
    expect(["role"], phase.role, known.editingRoles);
    phase.gates.forEach((gate, index) => expect(["gates", index], gate, known.gates));
    // Only a retry edge points backwards, and it has a bound, so every workflow ends.
    expect(["retry", "to"], phase.retry.to, names.slice(0, position + 1));
    expect(["then"], phase.then, [...names.slice(position + 1), "land"]);
    const missing = GATES_BEFORE_LANDING.filter((gate) => !phase.gates.includes(gate));
    if (phase.then === "land" && missing.length > 0) {
      const message = `a phase that lands needs these gates too: ${missing.join(", ")}`;
      faults.push({ path: ["phases", name, "gates"], message });
    }
    return faults;
  });
}
