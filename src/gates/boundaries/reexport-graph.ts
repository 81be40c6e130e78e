// The files behind one Node module, before and after a change. Only those that may pass names on
// are parsed.
import type { Codebase } from "../../code/codebase";
import { conventions } from "../../code/ecosystems/catalogue";
import { ALL, type Outline, type Reexport } from "../../code/outline";
import { mayReexport } from "../../code/outlines/typescript-text";
import { sourceEcosystem } from "../../code/places";
import type { Inspection } from "./inspection";

export type Link = { reexport: Reexport; target: string | undefined };
export type Side = { outline: Outline | undefined; links: Link[] };

/** `before` and `after` are one object where nothing can differ. */
export type ParsedFile = { before: Side; after: Side };

export type ReexportGraph = {
  parsed: Map<string, ParsedFile>;
  /** The texts of the rest, which are unchanged and declare all that they export. */
  unparsed: Map<string, string>;
};

export const isStar = ({ reexport }: Link): boolean => reexport.name === ALL;

/** It exports a whole module under one name, and that module is compared by itself. */
export const isNamespace = (link: Link): boolean => !isStar(link) && link.reexport.original === ALL;

export const linksOf = ({ before, after }: ParsedFile): Link[] =>
  before === after ? before.links : [...before.links, ...after.links];

async function sideOf(code: Codebase, path: string): Promise<Side> {
  const outline = await code.outline(path);
  const links = (outline?.reexports ?? []).map(async (reexport) => ({
    reexport,
    target: await conventions.node.resolve(code, path, reexport.from),
  }));
  return { outline, links: await Promise.all(links) };
}

/** Whether every specifier leads where it did. No source has come or gone, and no config has changed. */
async function resolvesAlike({ before, after, changedPaths }: Inspection): Promise<boolean> {
  if (changedPaths.some((path) => path.endsWith(".json"))) return false;
  const sources = changedPaths.filter((path) => sourceEcosystem(path) === "node");
  const texts = sources.flatMap((path) => [before.text(path), after.text(path)]);
  return !(await Promise.all(texts)).includes(undefined);
}

export async function reexportGraph(inspection: Inspection, entry: string): Promise<ReexportGraph> {
  const graph: ReexportGraph = { parsed: new Map(), unparsed: new Map() };
  const visited = new Set([entry]);
  const keepsTargets = await inspection.after.once("targets", () => resolvesAlike(inspection));

  const parse = async (path: string): Promise<void> => {
    const old = sideOf(inspection.before, path);
    const isAlike = keepsTargets && !inspection.isChanged(path);
    const now = isAlike ? old : sideOf(inspection.after, path);
    const [before, after] = await Promise.all([old, now]);
    graph.parsed.set(path, { before, after });
    const next: Promise<void>[] = [];
    for (const link of linksOf({ before, after })) {
      if (link.target === undefined || isNamespace(link) || visited.has(link.target)) continue;
      visited.add(link.target);
      next.push(visit(link.target));
    }
    await Promise.all(next);
  };
  const visit = async (path: string): Promise<void> => {
    const text = inspection.isChanged(path) ? undefined : await inspection.before.text(path);
    if (text === undefined || sourceEcosystem(path) !== "node" || mayReexport(text))
      return parse(path);
    graph.unparsed.set(path, text);
  };
  await parse(entry);
  return graph;
}

/** It passes nothing on, so the graph gains no link. */
export async function parseLeaf(
  { before }: Inspection,
  { parsed, unparsed }: ReexportGraph,
  path: string,
): Promise<void> {
  if (!unparsed.has(path)) return;
  const side = { outline: await before.outline(path), links: [] };
  unparsed.delete(path);
  parsed.set(path, { before: side, after: side });
}
