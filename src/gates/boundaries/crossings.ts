// The whole check, for the gate and for `millwright boundaries`.
import {
  isForeign,
  isSchema,
  isUncovered,
  manifestEcosystem,
  sourceEcosystem,
} from "../../code/places";
import type { Fact } from "../../core/decisions/facts";
import { folderHolds } from "../../core/paths";
import { listed } from "../../core/text";
import type { Notes } from "../../core/verdicts/notes";
import { folderCrossings } from "./folders";
import { inspected } from "./inspector";
import { type Counted, emptyReport, type Report, type Survey } from "./report";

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
    paths.some(isReadable) ? inspected(survey) : emptyReport(),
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
