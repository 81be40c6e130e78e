// The names behind a Node module that a change can affect. Any other leads to the same declaration
// before and after.
import { withoutLines } from "../../code/outline";
import { grouped } from "../../core/grouping";
import type { Inspection } from "./inspection";
import {
  isNamespace,
  isStar,
  type Link,
  linksOf,
  type ParsedFile,
  parseLeaf,
  type ReexportGraph,
  type Side,
} from "./reexport-graph";

export const DEFAULT = "default";

/** No `export *` passes a default on, so each file's is a name of its own. */
export function keyOf(path: string, name: string): string {
  return name === DEFAULT ? `${DEFAULT} ${path}` : name;
}

function bindingsOf({ outline, links }: Side): Map<string, object[]> {
  const named = links.filter((link) => !isStar(link));
  const all = [
    ...(outline?.declarations ?? []),
    ...named.map(({ reexport, target }) => ({ ...reexport, target })),
  ];
  return grouped(all, ({ name }) => name);
}

function namesThatDiffer({ before, after }: ParsedFile): string[] {
  if (before === after) return [];
  const [old, now] = [bindingsOf(before), bindingsOf(after)];
  return [...old.keys(), ...now.keys()].filter(
    (name) => withoutLines(old.get(name)) !== withoutLines(now.get(name)),
  );
}

/** Those on one side only. If the others have changed places it is all of them, as the first wins. */
function starsThatDiffer({ before, after }: ParsedFile): Link[] {
  if (before === after) return [];
  const idOf = ({ reexport, target }: Link): string =>
    `${reexport.isHidden} ${target === undefined ? `? ${reexport.from}` : target}`;
  const [old, now] = [before.links.filter(isStar), after.links.filter(isStar)];
  const [oldIds, nowIds] = [new Set(old.map(idOf)), new Set(now.map(idOf))];
  const isKept = (id: string): boolean => oldIds.has(id) && nowIds.has(id);
  const isInOrder = [...oldIds].filter(isKept).join() === [...nowIds].filter(isKept).join();
  return [...old, ...now].filter((link) => !isInOrder || !isKept(idOf(link)));
}

/** Undefined where those names cannot be listed. */
async function keysBehind(
  inspection: Inspection,
  graph: ReexportGraph,
  stars: Link[],
): Promise<string[] | undefined> {
  const keys: string[] = [];
  const targets = new Set(stars.map(({ target }) => target));
  for (const path of targets) {
    if (path === undefined) return undefined;
    await parseLeaf(inspection, graph, path);
    const file = graph.parsed.get(path);
    for (const side of file ? [file.before, file.after] : []) {
      if (side.outline?.unread) return undefined;
      for (const name of bindingsOf(side).keys()) keys.push(keyOf(path, name));
      for (const { target } of side.links.filter(isStar)) targets.add(target);
    }
  }
  return keys;
}

/** Adds every name that one of `keys` has in another file. */
function withOtherNames(graph: ReexportGraph, keys: string[]): Set<string> {
  const pairs = [...graph.parsed].flatMap(([path, file]) =>
    linksOf(file).flatMap((link) => {
      const { reexport, target } = link;
      if (target === undefined || isNamespace(link)) return [];
      const [outer, inner] = [keyOf(path, reexport.name), keyOf(target, reexport.original)];
      if (outer === inner) return [];
      return [
        { key: outer, other: inner },
        { key: inner, other: outer },
      ];
    }),
  );
  const others = grouped(pairs, ({ key }) => key);
  const all = new Set(keys);
  for (const key of all) for (const { other } of others.get(key) ?? []) all.add(other);
  return all;
}

/** Their keys. Undefined if the change can affect any name, as a new `export *` of a package can. */
export async function affectedNames(
  inspection: Inspection,
  graph: ReexportGraph,
): Promise<Set<string> | undefined> {
  const files = [...graph.parsed];
  if (files.some(([, { before, after }]) => before.outline?.unread !== after.outline?.unread))
    return undefined;
  const stars = files.flatMap(([, file]) => starsThatDiffer(file));
  const behindStars = await keysBehind(inspection, graph, stars);
  if (!behindStars) return undefined;
  const own = files.flatMap(([path, file]) => {
    const namespaces = linksOf(file).filter(isNamespace);
    const names = [...namesThatDiffer(file), ...namespaces.map(({ reexport }) => reexport.name)];
    return names.map((name) => keyOf(path, name));
  });
  return withOtherNames(graph, [...own, ...behindStars]);
}
