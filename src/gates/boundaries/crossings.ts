// The whole check, for the gate and for `millwright boundaries`.
import {
  isForeign,
  isSchema,
  isUncovered,
  joined,
  manifestEcosystem,
  sourceEcosystem,
} from "../../code/places";
import type { Fact } from "../../core/decisions/facts";
import { folderHolds, foldersAbove, pathMatcher } from "../../core/paths";
import { listed } from "../../core/text";
import type { Notes } from "../../core/verdicts/notes";
import { inspected } from "../inspector/inspector";
import { type Counted, emptyReport, floorOf, type Report, type Survey } from "./report";

// New top-level folders, and files outside the declared ones. No file is read for this.

/** Adding one of these commits the project to nothing. */
const CUSTOMARY =
  /^(\..*|_*tests?_*|specs?|e2e|testdata|fixtures|docs?|examples?|bench(es|marks?)?)$/i;

function fact(name: string, path: string, isOneWay: boolean, text: string): Fact {
  return { kind: "package", name, floor: floorOf(isOneWay), text, path };
}

/** The highest folder that is neither declared nor on the way to one that is. */
function strayFolder(path: string, declared: string[]): string | undefined {
  const steps = declared.map((pattern) => joined(pattern).split("/"));
  const leadsToDeclared = (folder: string): boolean => {
    const depth = folder.split("/").length;
    return folder === "" || pathMatcher(steps.map((own) => own.slice(0, depth).join("/")))(folder);
  };
  return foldersAbove(path).findLast((folder) => !leadsToDeclared(folder));
}

async function folderCrossings({ before, files, rules }: Survey): Promise<Fact[]> {
  const added = files
    .filter(({ path, status }) => status === "added" && !folderHolds(".millwright", path))
    .map(({ path }) => path);
  const { folders } = rules.boundaries;
  if (folders.length > 0) {
    const isDeclared = pathMatcher(folders);
    // A README or a tool's config has to be at the top.
    const needsFolder = (path: string): boolean =>
      path.includes("/") ||
      (!/^\.|\.config\./.test(path) && (sourceEcosystem(path) !== undefined || isUncovered(path)));
    return added
      .filter((path) => needsFolder(path) && !isDeclared(path))
      .map((path) => {
        const name = strayFolder(path, folders) ?? path;
        const text = `${path} is outside the folders that the config declares.`;
        return fact(name, path, !name.startsWith("."), text);
      });
  }

  const nested = added.filter((path) => path.includes("/"));
  const existing = new Set(nested.length === 0 ? [] : await before.list(""));
  return nested.flatMap((path) => {
    const name = path.slice(0, path.indexOf("/"));
    if (existing.has(`${name}/`)) return [];
    return fact(name, path, !CUSTOMARY.test(name), `${name}/ is a new top-level folder.`);
  });
}

export type Crossings = Pick<Report, "facts" | "folderImports"> &
  Required<Pick<Notes, "notVerified" | "tallies">>;

const MAX_NAMES = 10;
const KINDS = ["package", "dependency", "interface", "facade"];

const isReadable = (path: string): boolean =>
  (sourceEcosystem(path) ?? manifestEcosystem(path)) !== undefined || isSchema(path);

const plain = (text: string): string => text.replaceAll(/[^ -~]/gu, "?");

const byText = (one: string, other: string): number => Number(one > other) - Number(one < other);

/** Red first, in an order that does not depend on which file was read first. */
function distinct(facts: Fact[]): Fact[] {
  const keyOf = ({ kind, name, detail }: Fact): string =>
    `${KINDS.indexOf(kind)} ${name} ${detail}`;
  const rankOf = (fact: Fact): string => `${fact.floor} ${keyOf(fact)}`;
  const kept = new Map<string, Fact>();
  for (const fact of facts.toSorted((one, other) => byText(rankOf(one), rankOf(other))))
    if (!kept.has(keyOf(fact))) kept.set(keyOf(fact), { ...fact, text: plain(fact.text) });
  return [...kept.values()];
}

function talliesOf(counted: Counted[]): Crossings["tallies"] {
  return (["dependencies", "surface"] as const).flatMap((of) =>
    (["added", "removed", "changed"] as const).map((how) => {
      const own = counted.filter((one) => one.of === of && one.how === how);
      const names = [...new Set(own.map(({ name }) => name))].sort();
      return { of, how, count: names.length, names: names.slice(0, MAX_NAMES) };
    }),
  );
}

export async function findCrossings(survey: Survey): Promise<Crossings> {
  const paths = survey.files.map(({ path }) => path).filter((path) => !isForeign(path));
  const [folders, report] = await Promise.all([
    folderCrossings(survey),
    paths.some(isReadable) ? inspected("boundaries", survey) : emptyReport(),
  ]);
  // A new package is one crossing, whichever folders were made for it.
  const roots = report.facts.filter(({ kind }) => kind === "package");
  const others = folders.filter(
    ({ path = "", floor }) =>
      !roots.some(
        (root) => folderHolds(root.name, path) && (root.floor === "red" || floor === "yellow"),
      ),
  );
  const uncovered = paths.filter(isUncovered);
  const gaps =
    uncovered.length === 0
      ? []
      : [`Boundaries were not checked in ${listed(uncovered)}: the language is not covered.`];
  return {
    facts: distinct([...others, ...report.facts]),
    folderImports: report.folderImports,
    notVerified: [...new Set([...gaps, ...report.notVerified.sort()])].map(plain),
    tallies: talliesOf(report.counted),
  };
}
