// Cuts a Node module down to the names that a change can affect. One entry point may pass on tens
// of thousands, and comparing the rest would find nothing.
import type { Module } from "../../code/exports";
import { type Outline, outlineOf } from "../../code/outline";
import { mentionsAny } from "../../code/outlines/typescript-text";
import { grouped } from "../../core/grouping";
import { affectedNames, DEFAULT, keyOf } from "./affected-names";
import type { Inspection } from "./inspection";
import {
  isStar,
  type Link,
  linksOf,
  parseLeaf,
  type ReexportGraph,
  reexportGraph,
} from "./reexport-graph";

/** A module that has this may supply any name that it lacks. */
const CATCH_ALL = "__getattr__";

/** Parses each file that may declare one of the names, or hold it in a part that has an error. */
async function parseHolders(
  inspection: Inspection,
  graph: ReexportGraph,
  keys: Set<string>,
): Promise<void> {
  const names = [...keys].filter((key) => !key.startsWith(`${DEFAULT} `));
  const seeksDefault = [...graph.parsed].some(
    ([path, file]) => keys.has(keyOf(path, DEFAULT)) && linksOf(file).some(isStar),
  );
  const mayHold = mentionsAny(seeksDefault ? [...names, DEFAULT] : names);
  for (const [path, text] of graph.unparsed)
    if (keys.has(keyOf(path, DEFAULT)) || mayHold(text)) await parseLeaf(inspection, graph, path);
}

function narrowedOutlines(
  graph: ReexportGraph,
  side: "before" | "after",
  keys: Set<string>,
): Map<string, Outline> {
  const files = [...graph.parsed].map(([path, file]) => {
    const { outline, links } = file[side];
    const isAffected = ({ name }: { name: string }): boolean => keys.has(keyOf(path, name));
    const declarations = outline?.declarations.filter(isAffected) ?? [];
    const isKept = (link: Link): boolean =>
      isStar(link) ? link.target === undefined : isAffected(link.reexport);
    const matters = declarations.length > 0 || links.some(isKept) || Boolean(outline?.unread);
    return { path, declarations, links, unread: outline?.unread, isKept, matters };
  });
  const stars = files.flatMap(({ path, links }) =>
    links.filter(isStar).map(({ target }) => ({ path, target })),
  );
  const starsTo = grouped(stars, ({ target }) => target);
  const kept = new Set<string | undefined>(files.flatMap((one) => (one.matters ? one.path : [])));
  for (const target of kept) for (const { path } of starsTo.get(target) ?? []) kept.add(path);

  const outlines = new Map<string, Outline>();
  for (const { path, declarations, links, unread, isKept } of files) {
    if (!kept.has(path)) continue;
    const reexports = links
      .filter((link) => isKept(link) || (isStar(link) && kept.has(link.target)))
      .map(({ reexport }) => reexport);
    outlines.set(path, outlineOf({ declarations, reexports, unread }));
  }
  return outlines;
}

/** The module at `path` before and after, with all of its names where none can be ruled out. */
export async function narrowed(inspection: Inspection, path: string): Promise<[Module, Module]> {
  const graph = await reexportGraph(inspection, path);
  const keys = await affectedNames(inspection, graph);
  if (keys && keys.size > 0) await parseHolders(inspection, graph, keys.add(CATCH_ALL));
  const moduleAt = (side: "before" | "after"): Module => {
    const whole = inspection[side];
    const code = keys ? whole.withOutlines(narrowedOutlines(graph, side, keys)) : whole;
    return { code, ecosystem: "node", path };
  };
  return [moduleAt("before"), moduleAt("after")];
}
