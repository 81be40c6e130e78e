// The questions that a map answers, for agents and people alike. Every answer is bounded.
import { Codebase } from "../../code/codebase";
import { type Definition, fullName } from "../../code/map/facts";
import { mayLeadTo, moduleOf, targetOf } from "../../code/map/links";
import { wordsOf } from "../../code/map/words";
import { joined, sourceEcosystem } from "../../code/places";
import type { Tree } from "../../core/changes/tree";
import { Refusal } from "../../core/refusal";
import { clip, oneLine } from "../../core/text";
import type { Git } from "../../git/git";
import { treeAt } from "../../git/trees";
import type { Answer, Place, Question } from "./answers";
import type { Index, MapCache } from "./cache";
import { productMatcher } from "./slice";

const MAX_PLACES = 40;
const MAX_DEFINITIONS = 100;
const MAX_FILES_SEARCHED = 2000;
const MAX_IMPORTS_RESOLVED = 500;
const LONGEST_TEXT = 160;

type Atlas = { cache: MapCache; tree: Tree; dist: string };
type Spot = Omit<Place, "text">;

/** The files that may hold the name, product code before tests. */
function filesWith({ cache }: Atlas, index: Index, name: string): string[] {
  const isProduct = productMatcher([]);
  const terms = [wordsOf(name).join("")].filter(Boolean);
  return cache
    .search(index, terms, MAX_FILES_SEARCHED)
    .map(({ path }) => path)
    .toSorted((a, b) => Number(isProduct(b)) - Number(isProduct(a)) || a.localeCompare(b));
}

async function placesAt(tree: Tree, spots: Spot[], most: number): Promise<Place[]> {
  const shown = spots.slice(0, most);
  const texts = await tree.read([...new Set(shown.map(({ path }) => path))]);
  const lines = new Map([...texts].map(([path, text]) => [path, text.split("\n")]));
  return shown.map((spot) => {
    const text = lines.get(spot.path)?.[spot.line - 1] ?? "";
    return { ...spot, text: clip(oneLine(text), LONGEST_TEXT) };
  });
}

function spotOf(path: string, definition: Definition): Spot {
  return { path, line: definition.line, name: fullName(definition), kind: definition.kind };
}

/** A name may come with its owner, as `Cart.total` or `Cart::total`. */
async function lookUp(atlas: Atlas, asks: "where" | "uses", subject: string): Promise<Answer> {
  const [name = "", owner] = subject.trim().replace(/\(\)$/, "").split(/\.|::/).toReversed();
  const { cache, tree } = atlas;
  const defined = (path: string): Spot[] =>
    (cache.factsOf(path, "definitions") ?? [])
      .filter((one) => one.name === name)
      .map((one) => spotOf(path, one));
  const used = (path: string): Spot[] => {
    const [, lines = []] = cache.factsOf(path, "references")?.find(([one]) => one === name) ?? [];
    return lines.map((line) => ({ path, line }));
  };
  const files = filesWith(atlas, asks === "where" ? "byNames" : "byText", name);
  const all = files.flatMap(asks === "where" ? defined : used);
  // The qualifier may be a module, which the map does not record as an owner.
  const owned = all.filter((spot) => owner && spot.name === `${owner}.${name}`);
  const spots = owned.length > 0 ? owned : all;
  const places = await placesAt(tree, spots, MAX_PLACES);
  return { places, more: spots.length - places.length };
}

async function importersOf({ cache }: Atlas, code: Codebase, path: string): Promise<string[]> {
  const likely = cache
    .imports()
    .filter((one) => one.path !== path && sourceEcosystem(one.path) === sourceEcosystem(path))
    .filter(({ specifier }) => mayLeadTo(path, specifier))
    .slice(0, MAX_IMPORTS_RESOLVED);
  const targets = await Promise.all(likely.map((one) => targetOf(code, one.path, one.specifier)));
  const importers = likely.filter((_, at) => targets[at] === moduleOf(path));
  return [...new Set(importers.map((one) => one.path))].toSorted();
}

async function outline(atlas: Atlas, subject: string): Promise<Answer> {
  const { cache, tree, dist } = atlas;
  const path = joined(subject);
  const definitions = cache.factsOf(path, "definitions");
  if (!definitions) {
    throw new Refusal(
      `The code map has no file ${clip(oneLine(subject), LONGEST_TEXT)}.`,
      "Name a TypeScript, JavaScript, Python, Go or Rust file on trunk, from the top of the repository.",
    );
  }
  const code = new Codebase(tree, dist);
  const own = cache.factsOf(path, "imports") ?? [];
  const targets = own.map(
    async ({ specifier }) => (await targetOf(code, path, specifier)) ?? specifier,
  );
  const imports = [...new Set(await Promise.all(targets))].filter((target) => target !== path);
  const importedBy = await importersOf(atlas, code, path);
  // Where there are too many, a type's fields are the first to go.
  const isCrowded = definitions.length > MAX_DEFINITIONS;
  const kept = definitions.filter(({ kind }) => !isCrowded || kind !== "field");
  const spots = kept.map((one) => spotOf(path, one));
  const places = await placesAt(tree, spots, MAX_DEFINITIONS);
  return { places, more: definitions.length - places.length, imports, importedBy };
}

export function answer(
  git: Git,
  cache: MapCache,
  dist: string,
  { asks, subject }: Question,
): Promise<Answer> {
  const { tree } = cache;
  if (tree === null)
    throw new Refusal("The code map is not built yet.", "Search the files instead.");
  const atlas = { cache, tree: treeAt(git, { tree }), dist };
  return asks === "outline" ? outline(atlas, subject) : lookUp(atlas, asks, subject);
}
