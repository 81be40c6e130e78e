// Compares what a public module exports before and after.
import { type Difference, differences } from "../../code/compatibility";
import { type Module, namesOf, type Origin, originsOf, type Stop } from "../../code/exports";
import { type Declaration, isOffered, mayHold } from "../../code/outline";
import { added, hidden, perhapsRemoved, record, removed } from "./differences";
import type { Inspection } from "./inspection";
import { narrowed } from "./narrow";

export type Comparison = {
  inspection: Inspection;
  isPrivate: boolean;
  /** The pairs of modules that have been compared. */
  seen: Set<string>;
  /** The types that are public on both sides, by name. Their methods are public too. */
  owners: Map<string, { paths: string[]; inherits: boolean }>;
};

const declarationsOf = (origins: Origin[]): Declaration[] =>
  origins.flatMap(({ declaration }) => declaration ?? []);
const leadsSomewhere = (origins: Origin[]): boolean =>
  origins.some(({ declaration, module }) => declaration ?? module);

/** The changed files that a name goes through, from its declaration outwards. */
function changedStops({ inspection }: Comparison, origins: Origin[]): Stop[] {
  const stops = origins.flatMap(({ trail }) => trail.toReversed());
  const changed = stops.filter(({ path }) => inspection.isChanged(path));
  return changed.length > 0 ? changed : stops.slice(-1);
}

/** The file that a lost name was taken out of. */
async function placeOfLoss(stops: Stop[], after: Module): Promise<Stop | undefined> {
  if (after.ecosystem === "go") return stops[0];
  for (const stop of stops) {
    const { bindings } = await namesOf({ ...after, path: stop.path });
    if (!isOffered(bindings.get(stop.name))) return stop;
  }
  return stops.at(-1);
}

async function lossOf(
  before: Module,
  after: Module,
  name: string,
): Promise<Difference[] | undefined> {
  const [old, now] = await Promise.all([namesOf(before), namesOf(after)]);
  const bindings = now.bindings.get(name);
  // Python hides nothing from an importer. Only `__all__` can withdraw a name.
  const isReachable = bindings && after.ecosystem === "python" && !old.isListed;
  if (isOffered(bindings) || isReachable) return undefined;
  if (bindings) return [hidden];
  if (mayHold(now.unread, name)) return [];
  const hasNewSource = now.unknownSources.some((source) => !old.unknownSources.includes(source));
  return [hasNewSource || now.bindings.has("__getattr__") ? perhapsRemoved : removed];
}

function noteOwners({ owners }: Comparison, old: Origin[], now: Origin[]): void {
  const inherits = declarationsOf(now).some((one) => one.inherits ?? !(one.members ?? one.type));
  for (const { name, path } of [...old, ...now].flatMap(({ trail }) => trail.slice(-1)))
    owners.set(name, { paths: [...(owners.get(name)?.paths ?? []), path], inherits });
}

async function compareName(
  comparison: Comparison,
  before: Module,
  after: Module,
  name: string,
): Promise<void> {
  const { inspection, isPrivate } = comparison;
  const [old, now] = await Promise.all([originsOf(before, name), originsOf(after, name)]);
  const stops = changedStops(comparison, old);
  const isCutOff = leadsSomewhere(old) && !leadsSomewhere(now);
  const loss = (await lossOf(before, after, name)) ?? (isCutOff ? [removed] : undefined);
  if (loss) {
    const place = await placeOfLoss(stops, after);
    if (place) record(inspection.report, { ...place, line: undefined }, isPrivate, loss);
    return;
  }

  noteOwners(comparison, old, now);
  const [inner, innerNow] = [old, now].map(
    (origins) => origins.find(({ module }) => module)?.module,
  );
  if (inner && innerNow)
    await compareExports(
      comparison,
      { ...inner, code: inspection.before },
      { ...innerNow, code: inspection.after },
    );
  const [was, is] = [declarationsOf(old), declarationsOf(now)];
  const [subject] = changedStops(comparison, now);
  if (!subject || was.every((one) => is.includes(one))) return;
  const isWithdrawn =
    after.ecosystem === "rust" && isOffered(was) && is.length > 0 && !isOffered(is);
  const found = isWithdrawn ? [hidden] : differences(was, is, after.ecosystem);
  record(inspection.report, subject, isPrivate, found);
}

async function compareNames(
  comparison: Comparison,
  before: Module | undefined,
  after: Module,
): Promise<void> {
  const offeredBy = async (module: Module): Promise<string[]> =>
    [...(await namesOf(module)).bindings]
      .filter(([, bindings]) => isOffered(bindings))
      .map(([name]) => name);
  const [old, now] = await Promise.all([before ? offeredBy(before) : [], offeredBy(after)]);
  const known = new Set(old);

  const count = async (name: string): Promise<void> => {
    const [subject] = changedStops(comparison, await originsOf(after, name));
    if (subject) record(comparison.inspection.report, subject, false, [added]);
  };
  await Promise.all([
    ...(before ? old.map((name) => compareName(comparison, before, after, name)) : []),
    ...now.filter((name) => !known.has(name)).map(count),
  ]);
}

/** Without `before`, the module is new. */
export async function compareExports(
  comparison: Comparison,
  before: Module | undefined,
  after: Module,
): Promise<void> {
  const pair = `${before?.path} ${after.path}`;
  if (comparison.seen.has(pair)) return;
  comparison.seen.add(pair);
  if (after.ecosystem !== "node" || before?.path !== after.path)
    return compareNames(comparison, before, after);
  return compareNames(comparison, ...(await narrowed(comparison.inspection, after.path)));
}
