// Runs the measures named as arguments, or all of them. docs/contributing/performance.md gives their methods.
import { type Figure, isMissed } from "./figure";
import { activation } from "./measures/activation";
import { boundaries } from "./measures/boundaries";
import { bundles } from "./measures/bundles";
import { checkRuns } from "./measures/check-runs";
import { firstRequest } from "./measures/first-request";
import { idle } from "./measures/idle";
import { landing } from "./measures/landing";
import { map } from "./measures/map";
import { parsing } from "./measures/parsers";
import { projects } from "./measures/projects";
import { refresh } from "./measures/refresh";
import { sessions } from "./measures/sessions";
import { start } from "./measures/start";
import { streaming } from "./measures/streaming";
import { workers } from "./measures/workers";
import { closeRigs } from "./rig";
import { hardware, table } from "./table";

const measures = new Map<string, () => Promise<Figure[]>>([
  ["landing", landing],
  ["start", start],
  ["projects", projects],
  ["check-runs", checkRuns],
  ["sessions", sessions],
  ["first-request", firstRequest],
  ["refresh", refresh],
  ["idle", idle],
  ["streaming", streaming],
  ["boundaries", boundaries],
  ["map", map],
  ["parsers", parsing],
  ["bundles", bundles],
  ["activation", activation],
  ["workers", workers],
]);

async function bench(names: string[]): Promise<number> {
  const unknown = names.find((name) => !measures.has(name));
  if (unknown !== undefined) {
    const known = [...measures.keys()].join(", ");
    console.error(`There is no measure "${unknown}".\nNext: choose from ${known}.`);
    return 2;
  }
  if (process.platform !== "linux") {
    console.error("The bench reads /proc.\nNext: run it on Linux.");
    return 2;
  }

  const figures: Figure[] = [];
  let hasFailed = false;
  for (const [name, measure] of measures) {
    if (names.length > 0 && !names.includes(name)) continue;
    console.error(`Measuring ${name}`);
    try {
      figures.push(...(await measure()));
    } catch (error) {
      console.error(`Could not measure ${name}.`, error);
      hasFailed = true;
    }
    await closeRigs();
  }
  console.log(`${hardware()}\n\n${table(figures)}`);
  return hasFailed || figures.some(isMissed) ? 1 : 0;
}

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => void closeRigs().finally(() => process.exit(1)));
}
void bench(process.argv.slice(2)).then((code) => (process.exitCode = code));
