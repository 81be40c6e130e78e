// What a caller would notice between two versions of a declaration.
import { grouped } from "../core/grouping";
import { type Declaration, offered, type Parameter, type Type } from "./outline";
import type { Ecosystem } from "./places";
import { fitOf, resultFitOf } from "./type-changes";

export type Dialect = Ecosystem | "schema";

export type Difference = {
  /** The members that lead to it, from the declaration down. */
  steps: string[];
  /** "unsure" is a change that only a type checker could settle. */
  kind: "added" | "removed" | "breaks" | "unsure";
  /** Completes a sentence about it. */
  how: string;
  /** What `how` leaves out for being too long. */
  unsaid?: string;
};

type Setting = {
  dialect: Dialect;
  /** Callers write this, as they do an argument. */
  isInput: boolean;
};

const MAX_TYPE_CHARACTERS = 80;

export const REMOVED = "is removed";
export const HIDDEN = "is no longer public";

const difference = (kind: Difference["kind"], how: string): Difference[] => [
  { steps: [], kind, how },
];
const isExact = ({ dialect }: Setting): boolean => dialect !== "node" && dialect !== "python";

const shown = (type: Type): string => type.join(" | ").replaceAll(/\b_\b/g, "any");

function typeDifferences(before: Declaration, after: Declaration, setting: Setting): Difference[] {
  if (!before.type || !after.type) return [];
  const isResult = before.parameters !== undefined && setting.dialect !== "schema";
  const kind = (isResult ? resultFitOf : fitOf)(before.type, after.type, isExact(setting));
  if (kind === "fits") return [];
  const [was, is] = [shown(before.type), shown(after.type)];
  if (was.length + is.length <= MAX_TYPE_CHARACTERS)
    return difference(kind, `${isResult ? "returns" : "is"} ${is} instead of ${was}`);
  return [{ steps: [], kind, how: `${isResult ? "returns" : "has"} another type`, unsaid: is }];
}

/** Where an old call's argument for `old` would now go. */
function counterpart(old: Parameter, at: number, now: Parameter[]): Parameter | undefined {
  const rest = (by: Parameter["by"]): Parameter | undefined =>
    now.find((one) => one.isRest && one.by === by);
  if (old.isRest) return rest(old.by);
  if (old.by === "position") return now.filter(({ by }) => by !== "name")[at] ?? rest("position");
  return now.find(({ name, isRest }) => name === old.name && !isRest) ?? rest("name");
}

function hasMoved(parameter: Parameter, old: Parameter[], now: Parameter[]): boolean {
  const isNamesake = ({ name }: Parameter): boolean => name === parameter.name;
  const [match, ...others] = now.filter(isNamesake);
  // Several may be called `_`.
  if (!match || others.length > 0 || old.filter(isNamesake).length > 1 || match.name === "_")
    return false;
  if (parameter.by === "name" || parameter.isRest) return false;
  return match.by === "name" || now.indexOf(match) !== old.indexOf(parameter);
}

function parameterDifferences(old: Parameter[], now: Parameter[], setting: Setting): Difference[] {
  const matches = old.map((parameter, at) => counterpart(parameter, at, now));
  const gone = old.filter(({ name }) => !now.some((one) => one.name === name));
  const come = now.filter(({ name }) => !old.some((one) => one.name === name));
  const lost = old.filter((_, at) => !matches[at]);
  const needed = now.filter((one) => !one.isOptional && !matches.includes(one));
  if (lost.length > 0) {
    // The parameters that replace a catch-all are often all that it ever received.
    const kind = !isExact(setting) && lost.every(({ isRest }) => isRest) ? "unsure" : "breaks";
    return (gone.length === lost.length ? gone : lost).flatMap(({ name }) =>
      difference(kind, `no longer takes ${name}`),
    );
  }
  const weight = old.some(({ isRest }) => isRest) ? "unsure" : "breaks";
  if (needed.length > 0)
    return (come.length === needed.length ? come : needed).flatMap(({ name }) =>
      difference(weight, `has a new required parameter, ${name}`),
    );

  const moved = old.find((parameter) => hasMoved(parameter, old, now));
  if (moved) return difference("breaks", `takes ${moved.name} in another place`);

  return old.flatMap((parameter, at) => {
    const match = matches[at];
    if (!match || (match.isRest && !parameter.isRest && !match.type)) return [];

    return compare(parameter, match, { ...setting, isInput: true })
      .filter(({ kind }) => kind !== "added")
      .map(({ steps, kind, how, unsaid }) => ({
        steps: [],
        unsaid,
        kind: kind === "removed" ? "breaks" : kind,
        how: `has a parameter ${[parameter.name, ...steps].join(".")} that ${how}`,
      }));
  });
}

const byName = (members: Declaration[]): Map<string, Declaration[]> =>
  grouped(members, ({ name }) => name);

function memberDifferences(
  before: Declaration,
  after: Declaration,
  setting: Setting,
): Difference[] {
  const old = byName(offered(before.members));
  const all = byName(after.members ?? []);
  const now = setting.dialect === "python" ? all : byName(offered(after.members));
  const within = (name: string, found: Difference[]): Difference[] =>
    found.map((one) => ({ ...one, steps: [name, ...one.steps] }));
  const changes = [...old].flatMap(([name, versions]) => {
    const kept = now.get(name);
    if (kept) return within(name, compareAll(versions, kept, setting));
    if (all.has(name)) return within(name, difference("removed", HIDDEN));
    const mayBeInherited = difference("unsure", "is removed, unless it is inherited");
    return within(name, after.inherits ? mayBeInherited : difference("removed", REMOVED));
  });
  const additions = [...byName(offered(after.members))].flatMap(([name, [member]]) => {
    if (old.has(name)) return [];
    if (member?.isDemanded)
      return within(name, difference("unsure", "is new, and outside code may have to supply it"));
    const isNeeded = setting.isInput && member?.isOptional === false && !before.inherits;
    if (isNeeded) return within(name, difference("breaks", "is new and required"));
    return within(name, difference("added", "is new"));
  });
  return [...changes, ...additions];
}

function callDifferences(before: Declaration, after: Declaration, setting: Setting): Difference[] {
  if (!before.parameters || !after.parameters) return [];
  // A JavaScript callback need not take every argument that it is given.
  const isGiven = setting.dialect === "node" && setting.isInput;
  const now = isGiven ? after.parameters.slice(0, before.parameters.length) : after.parameters;
  const hasGrown = before.mayBeCallback && now.length > before.parameters.length;
  const found = parameterDifferences(before.parameters, now, setting).map((one): Difference =>
    hasGrown ? { ...one, kind: "unsure" } : one,
  );
  if (!before.isAsync === !after.isAsync) return found;
  // In JavaScript a plain function may have returned a promise all along.
  if (setting.dialect === "node" && (before.isAsync || before.type)) return found;
  const how = after.isAsync ? "is now async" : "is no longer async";
  return [...found, ...difference(setting.dialect === "node" ? "unsure" : "breaks", how)];
}

function compare(before: Declaration, after: Declaration, setting: Setting): Difference[] {
  const isValue = ({ parameters, type }: Declaration): boolean => !parameters && type !== undefined;
  if (before.parameters && isValue(after)) {
    const isCertain = fitOf(after.type ?? [], ["symbol"], false) === "breaks";
    return difference(isCertain ? "breaks" : "unsure", "is no longer declared as a function");
  }
  if (isValue(before) && after.parameters)
    return difference(setting.dialect === "node" ? "unsure" : "breaks", "is now a function");
  const isNowRequired = before.isOptional === true && after.isOptional === false;
  return [
    ...(isNowRequired ? difference(setting.isInput ? "breaks" : "unsure", "is now required") : []),
    ...callDifferences(before, after, setting),
    ...typeDifferences(before, after, setting),
    ...(before.members && after.members ? memberDifferences(before, after, setting) : []),
  ];
}

const WEIGHTS = { added: 0, unsure: 1, breaks: 100, removed: 100 };
const weightOf = (found: Difference[]): number =>
  found.reduce((sum, { kind }) => sum + WEIGHTS[kind], 0);

/** Each old overload is compared with the new one that fits it best. */
function compareAll(before: Declaration[], after: Declaration[], setting: Setting): Difference[] {
  return before.flatMap((old) => {
    const isAlike = (one: Declaration): boolean =>
      !one.parameters === !old.parameters && !one.members === !old.members;
    const candidates = after.some(isAlike) ? after.filter(isAlike) : after;
    const compared = candidates.map((one) => compare(old, one, setting));
    return compared.toSorted((one, other) => weightOf(one) - weightOf(other))[0] ?? [];
  });
}

/** An interface may be declared in parts. */
function merged(versions: Declaration[], dialect: Dialect): Declaration[] {
  const parts = versions.filter(({ members, parameters }) => members && !parameters);
  const [first] = parts;
  if (!first || parts.length === 1 || dialect === "rust" || dialect === "go") return versions;
  const members = parts.flatMap((part) => part.members ?? []);
  const whole = { ...first, members, inherits: parts.some(({ inherits }) => inherits) };
  return [whole, ...versions.filter((one) => !parts.includes(one))];
}

/** `before` and `after` are all the declarations of one name. */
export function differences(
  before: Declaration[],
  after: Declaration[],
  dialect: Dialect,
): Difference[] {
  const setting = { dialect, isInput: dialect === "schema" };
  return compareAll(merged(before, dialect), merged(after, dialect), setting);
}
