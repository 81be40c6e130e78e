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
const MAX_TEXT_CHARACTERS = 160;

type Sources = { cache: MapCache; tree: Tree; dist: string };
type Location = Omit<Place, "text">;

/** The files that may hold the name, product code before tests. */
function filesWith({ cache }: Sources, index: Index, name: string): string[] {
  const isProduct = productMatcher([]);
  const terms = [wordsOf(name).join("")].filter(Boolean);
  return cache
    .search(index, terms, MAX_FILES_SEARCHED)
    .map(({ path }) => path)
    .toSorted((a, b) => Number(isProduct(b)) - Number(isProduct(a)) || a.localeCompare(b));
}

async function placesAt(tree: Tree, locations: Location[], max: number): Promise<Place[]> {
  const shown = locations.slice(0, max);
  const texts = await tree.read([...new Set(shown.map(({ path }) => path))]);
  const lines = new Map([...texts].map(([path, text]) => [path, text.split("\n")]));
  return shown.map((location) => {
    const text = lines.get(location.path)?.[location.line - 1] ?? "";
    return { ...location, text: clip(oneLine(text), MAX_TEXT_CHARACTERS) };
  });
}

function locationOf(path: string, definition: Definition): Location {
  return { path, line: definition.line, name: fullName(definition), kind: definition.kind };
}

/** A name may come with its owner, as `Cart.total` or `Cart::total`. */
async function lookUp(sources: Sources, asks: "where" | "uses", subject: string): Promise<Answer> {
  const [name = "", owner] = subject.trim().replace(/\(\)$/, "").split(/\.|::/).toReversed();
  const { cache, tree } = sources;
  const defined = (path: string): Location[] =>
    (cache.factsOf(path, "definitions") ?? [])
      .filter((one) => one.name === name)
      .map((one) => locationOf(path, one));
  const used = (path: string): Location[] => {
    const [, lines = []] = cache.factsOf(path, "references")?.find(([one]) => one === name) ?? [];
    return lines.map((line) => ({ path, line }));
  };
  const files = filesWith(sources, asks === "where" ? "byNames" : "byText", name);
  const all = files.flatMap(asks === "where" ? defined : used);
  // The qualifier may be a module, which the map does not record as an owner.
  const owned = all.filter((location) => owner && location.name === `${owner}.${name}`);
  const locations = owned.length > 0 ? owned : all;
  const places = await placesAt(tree, locations, MAX_PLACES);
  return { places, more: locations.length - places.length };
}

async function importersOf({ cache }: Sources, code: Codebase, path: string): Promise<string[]> {
  const likely = cache
    .imports()
    .filter((one) => one.path !== path && sourceEcosystem(one.path) === sourceEcosystem(path))
    .filter(({ specifier }) => mayLeadTo(path, specifier))
    .slice(0, MAX_IMPORTS_RESOLVED);
  const targets = await Promise.all(likely.map((one) => targetOf(code, one.path, one.specifier)));
  const importers = likely.filter((_, at) => targets[at] === moduleOf(path));
  return [...new Set(importers.map((one) => one.path))].toSorted();
}

async function outline(sources: Sources, subject: string): Promise<Answer> {
  const { cache, tree, dist } = sources;
  const path = joined(subject);
  const definitions = cache.factsOf(path, "definitions");
  if (!definitions) {
    throw new Refusal(
      `The code map has no file ${clip(oneLine(subject), MAX_TEXT_CHARACTERS)}.`,
      "Name a TypeScript, JavaScript, Python, Go or Rust file on trunk, from the top of the repository.",
    );
  }
  const code = new Codebase(tree, dist);
  const own = cache.factsOf(path, "imports") ?? [];
  const targets = own.map(
    async ({ specifier }) => (await targetOf(code, path, specifier)) ?? specifier,
  );
  const imports = [...new Set(await Promise.all(targets))].filter((target) => target !== path);
  const importedBy = await importersOf(sources, code, path);
  // Where there are too many, a type's fields are the first to go.
  const isCrowded = definitions.length > MAX_DEFINITIONS;
  const kept = definitions.filter(({ kind }) => !isCrowded || kind !== "field");
  const locations = kept.map((one) => locationOf(path, one));
  const places = await placesAt(tree, locations, MAX_DEFINITIONS);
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
  const sources = { cache, tree: treeAt(git, { tree }), dist };
  return asks === "outline" ? outline(sources, subject) : lookUp(sources, asks, subject);
}
