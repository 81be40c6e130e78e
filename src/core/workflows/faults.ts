// Validates a workflow. Each fault has the path of the key that causes it.
import { criteriaOf } from "../contract";
import {
  barriersAfter,
  branchesOf,
  effects,
  isEffect,
  type Phase,
  questionOf,
  reachedFrom,
  type Role,
  targetsOf,
} from "./workflow";

export type WorkflowFault = { path: (string | number)[]; message: string };

type Known = { roles: Role[]; gates: string[] };
type Place = { name: string; phase: Phase; phases: Record<string, Phase>; known: Known };
type Rule = [isBroken: boolean, key: string, message: string];

const hasRole = (phase: Phase): boolean => questionOf(phase) === undefined;

function rolesOf({ role, specialists }: Phase, known: Known): Role[] {
  return known.roles.filter(({ name }) => name === role || specialists?.roles.includes(name));
}

function unknownNames({ name, phase, phases, known }: Place): WorkflowFault[] {
  const names = Object.keys(phases);
  const worked = names.filter((other) => phases[other] && hasRole(phases[other]));
  const roles = known.roles
    .filter(({ access, output }) =>
      (access === "edit" ? ["report"] : ["conclusion", "plan"]).includes(output),
    )
    .map((role) => role.name);
  const one = (
    path: WorkflowFault["path"],
    value: string | undefined,
    among: string[],
  ): WorkflowFault[] =>
    !value || among.includes(value)
      ? []
      : [{ path, message: `"${value}" is not one of: ${among.join(", ")}` }];
  const each = (path: string[], values: string[] | undefined, among: string[]): WorkflowFault[] =>
    (values ?? []).flatMap((value, at) => one([...path, at], value, among));
  // A retry edge has its own bound, but only points backwards.
  const earlier = names
    .slice(0, names.indexOf(name) + 1)
    .filter((other) => other === name || worked.includes(other));
  return [
    ...one(["role"], phase.role, roles),
    ...each(["specialists", "roles"], phase.specialists?.roles, roles),
    ...each(["gates"], phase.gates, known.gates),
    ...each(["seeded"], phase.seeded, known.gates),
    ...each(["reads"], phase.reads, worked),
    ...one(["resume"], phase.resume, worked),
    ...one(["retry", "to"], phase.retry.to, earlier),
    ...branchesOf(phase).flatMap(([branch, target]) =>
      one(branch === null ? ["then"] : ["then", branch], target, [
        ...names,
        ...Object.keys(effects),
      ]),
    ),
  ];
}

/** The rules for a phase that depend on who takes it. */
function takerRules({ phase, phases, known }: Place): Rule[] {
  const takers = [phase.role || undefined, phase.specialists, phase.ask, phase.listen];
  const edits = rolesOf(phase, known).some(({ access }) => access === "edit");
  const onlyEdits =
    hasRole(phase) && rolesOf(phase, known).every(({ access }) => access === "edit");
  const branches = typeof phase.then !== "string";
  const fansOut = phase.models > 1 || Object.keys(phase.seats).length > 0;
  const hasCommand = criteriaOf(phase.criteria).some(({ kind }) => kind === "run");
  return [
    [
      takers.filter(Boolean).length !== 1,
      "role",
      'give one of "role", "specialists", "ask" and "listen"',
    ],
    [edits && fansOut, "models", "only a role that does not edit can fan out over models"],
    [edits && phase.resume !== undefined, "resume", "only a role that does not edit can resume"],
    [
      (edits || fansOut) && branches,
      "then",
      "only one session that does not edit can choose a branch",
    ],
    [
      !hasRole(phase) && !branches,
      "then",
      "name your choices, as in { approve: PHASE, reject: cancel }",
    ],
    [branches && targetsOf(phase).length === 0, "then", "name at least one branch"],
    [!onlyEdits && targetsOf(phase).includes("land"), "then", "only a phase that edits can land"],
    [
      edits && !phase.each && targetsOf(phase).some((target) => phases[target]?.each),
      "then",
      "only a role that does not edit can hand on items",
    ],
    [!onlyEdits && phase.gates.length > 0, "gates", "a conclusion is judged by its criteria alone"],
    [!onlyEdits && hasCommand, "criteria", "a command cannot judge a conclusion"],
    [!hasRole(phase) && phase.criteria.length > 0, "criteria", "a choice of yours has no criteria"],
  ];
}

function itemRules({ name, phase, phases }: Place): Rule[] {
  const barriers = phase.each ? barriersAfter(phases, name) : [];
  const unasked = barriers.find(
    (barrier) => !phases[barrier]?.all && targetsOf(phase).includes(barrier),
  );
  const followsItems = Object.values(phases).some(
    (other) => other.each && targetsOf(other).includes(name),
  );
  const { least = 0, most = 0 } = phase.specialists ?? {};
  return [
    [
      unasked !== undefined,
      "then",
      `"${unasked}" follows items, so it needs "each: true" or "all: true"`,
    ],
    [
      barriers.length > 1,
      "then",
      `items can be gathered in only one phase, not in ${barriers.join(" and ")}`,
    ],
    [
      phase.all && (phase.each || !followsItems),
      "all",
      "it must follow a phase that runs for each item, and not be one",
    ],
    [
      phase.each && phases[phase.retry.to]?.each === false,
      "retry",
      "an item cannot go back past where it began",
    ],
    [
      phase.specialists !== undefined && !phase.each,
      "specialists",
      'specialists need "each: true"',
    ],
    [
      least > Math.min(most, phase.specialists?.roles.length ?? 0),
      "specialists",
      "its floor cannot be reached",
    ],
  ];
}

function graphRules({ name, phase, phases, known }: Place): Rule[] {
  const [start = ""] = Object.keys(phases);
  // Items' visit counts reset on each pass, so they do not bound a loop of the task itself.
  const isUnbounded = (one: Phase): boolean =>
    one.visits === undefined || (one.each && !phase.each);
  const loops = isUnbounded(phase) && reachedFrom(phases, name, isUnbounded).has(name);
  const ends = [...reachedFrom(phases, name)].some(isEffect);
  const plans = Object.values(phases).some((one) =>
    rolesOf(one, known).some(({ output }) => output === "plan"),
  );
  return [
    [isEffect(name), "", "a phase cannot have the name of an effect"],
    [name !== start && !reachedFrom(phases, start).has(name), "", "no phase leads here"],
    [loops, "then", 'this loop has no bound. Give this phase "visits"'],
    [!loops && !ends, "then", "no way from here ends in an effect"],
    [
      targetsOf(phase).includes("file-tasks") && !plans,
      "then",
      "no role in this workflow gives a plan",
    ],
  ];
}

export function workflowFaults(phases: Record<string, Phase>, known: Known): WorkflowFault[] {
  const places = Object.entries(phases).map(([name, phase]) => ({ name, phase, phases, known }));
  const within = ({ name }: Place, faults: WorkflowFault[]): WorkflowFault[] =>
    faults.map(({ path, message }) => ({ path: ["phases", name, ...path], message }));
  // Unknown names are reported alone, since one typo would cause many other faults.
  const misnamed = places.flatMap((place) => within(place, unknownNames(place)));
  if (misnamed.length > 0) return misnamed;
  return places.flatMap((place) => {
    const rules = [...takerRules(place), ...itemRules(place), ...graphRules(place)];
    const broken = rules.filter(([isBroken]) => isBroken);
    return within(
      place,
      broken.map(([, key, message]) => ({ path: key ? [key] : [], message })),
    );
  });
}
