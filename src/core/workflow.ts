import { criteriaOf, proseOf } from "./criteria";
import type { OutputName } from "./reports";

export const routes = ["small", "medium", "large", "review", "jury", "judge"] as const;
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
  /** How many different models each take the phase. Only a role that does not edit can fan out. */
  models: number;
  /** Its own, besides the task's. */
  criteria: string[];
  gates: string[];
  /** Present if the engine makes the first change itself: the further gates for that change. */
  seeded?: string[];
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

/** Only the engine can file a task for it, since only the engine can give it a seed. */
export function isSeeded({ phases, start }: Workflow): boolean {
  return phases[start]?.seeded !== undefined;
}

/** These judge the criteria of a phase that only reads. */
export const CONCLUSION_GATES = ["criteria", "judge"];

const ALWAYS_BEFORE_LANDING = ["changed", "conflict-markers", "checks"];
const AFTER_AN_AGENT = ["report", "protected-paths", "criteria", "criteria-commands"];

/** The gates that it lists, and those that no workflow may leave out. */
export function gatesOf(phase: Phase, work: { isSeed: boolean; criteria: string[] }): string[] {
  if (work.isSeed) return [...ALWAYS_BEFORE_LANDING, ...(phase.seeded ?? [])];
  const needed = phase.then === "land" ? [...ALWAYS_BEFORE_LANDING, ...AFTER_AN_AGENT] : [];
  const gates = [...phase.gates, ...needed];
  if (phase.criteria.length > 0) gates.push("criteria", "criteria-commands");
  if (gates.includes("criteria") && proseOf(work.criteria).length > 0) gates.push("review");
  // Cheap before dear, and a reviewer may cite a check.
  return gates.includes("review") || gates.includes("jury") ? [...gates, "checks"] : gates;
}

/** What a phase must keep to, which depends on whether its role edits. */
function accessFaults(phase: Phase, edits: boolean): [key: string, message: string][] {
  const rules: [isBroken: boolean, key: string, message: string][] = [
    [edits && phase.models > 1, "models", "only a role that does not edit can fan out"],
    [!edits && phase.then === "land", "then", "a role that does not edit has nothing to land"],
    [!edits && phase.gates.length > 0, "gates", "a conclusion is judged by its criteria alone"],
    [
      !edits && criteriaOf(phase.criteria).some(({ kind }) => kind === "run"),
      "criteria",
      "a command cannot judge a conclusion",
    ],
  ];
  return rules.flatMap(([isBroken, key, message]) => (isBroken ? [[key, message]] : []));
}

export function workflowFaults(
  phases: Record<string, Phase>,
  known: { roles: Role[]; gates: string[] },
): WorkflowFault[] {
  const names = Object.keys(phases);
  const workers = known.roles.filter(({ output }) => output === "report");
  return Object.entries(phases).flatMap(([name, phase], position) => {
    const faults: WorkflowFault[] = [];
    const expect = (path: (string | number)[], value: string, among: string[]): void => {
      if (among.includes(value)) return;
      const message = `"${value}" is not one of: ${among.join(", ")}`;
      faults.push({ path: ["phases", name, ...path], message });
    };
    expect(
      ["role"],
      phase.role,
      workers.map((worker) => worker.name),
    );
    phase.gates.forEach((gate, index) => expect(["gates", index], gate, known.gates));
    phase.seeded?.forEach((gate, index) => expect(["seeded", index], gate, known.gates));
    // Only a retry edge points backwards, and it has a bound, so every workflow ends.
    expect(["retry", "to"], phase.retry.to, names.slice(0, position + 1));
    expect(["then"], phase.then, [...names.slice(position + 1), "land"]);
    const role = workers.find((worker) => worker.name === phase.role);
    for (const [key, message] of role ? accessFaults(phase, role.access === "edit") : [])
      faults.push({ path: ["phases", name, key], message });
    return faults;
  });
}
