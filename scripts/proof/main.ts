// Measures the gate `proof` on a repository's latest commits. docs/contributing/trials.md has the method.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { testChecks } from "../../src/core/verdicts/checks";
import { scratchContext } from "../../src/drills/drill-context";
import { Scratch } from "../../src/drills/scratch";
import { projectAt } from "../../src/engine/api/commands/projects";
import { checkTrunk } from "../../src/engine/runs/checks";
import { openHomeContext } from "../../src/engine/state/context";
import { openProject } from "../../src/engine/state/project-context";
import { tipsOf } from "../../src/git/repository";
import { installationAt } from "../../src/system/installation";
import { commitsFrom } from "../replay/replay";
import { CLI, environmentIn } from "../trial/trial";
import { type Row, rowFor } from "./judge";

const BY_PEOPLE = ["--perl-regexp", "--author=^(?!.*\\[bot\\])"];

function summaryOf(rows: Row[]): object {
  const judged = rows.flatMap(({ real, ...row }) => (real ? { ...row, real } : []));
  const tested = judged.filter((row) => row.changesCodeAndAddsTests);
  const weakened = judged.flatMap((row) => row.withoutAssertions ?? []);
  const runs = judged.flatMap(({ real }) => real.runs ?? []).toSorted((a, b) => a - b);
  return {
    commits: judged.length,
    leftOut: rows.length - judged.length,
    withTests: tested.length,
    proven: tested.filter(({ real }) => real.proof.verdict === "proven").length,
    sentBack: judged.filter(({ real }) => real.isSentBack).length,
    weakened: weakened.length,
    becameUnproven: weakened.filter(({ proof }) => proof.verdict === "unproven").length,
    medianRuns: runs[Math.floor(runs.length / 2)],
  };
}

async function measure(clone: string, folder: string, count: number): Promise<void> {
  const [cwd, env] = [join(folder, "checkout"), environmentIn(folder)];
  mkdirSync(join(folder, "home"));
  writeFileSync(
    join(folder, "home", ".gitconfig"),
    "[user]\nname = Trial\nemail = trial@example.invalid\n",
  );
  execFileSync("git", ["clone", "--quiet", clone, cwd]);
  execFileSync(process.execPath, [CLI, "init", "--yes"], { cwd, env, stdio: ["ignore", 2, 2] });

  const installation = installationAt(join(__dirname, "..", ".."));
  const home = await openHomeContext(join(folder, "millwright"), installation, env);
  const operator = openProject(home, (await projectAt(home, cwd)).id);
  const scratch = await Scratch.open(operator);
  try {
    const whole = scratchContext({ operator, scratch });
    const context = {
      ...whole,
      config: { ...whole.config, checks: testChecks(whole.config.checks) },
    };
    // As before a project's first task. It fills the compiler's cache.
    const [tip] = await tipsOf(context.repository.git, ["HEAD"]);
    await scratch.settle(() => checkTrunk(context, null, tip), new AbortController().signal);
    const rows: Row[] = [];
    for (const commit of await commitsFrom(context.repository, "HEAD", count, BY_PEOPLE)) {
      rows.push(await rowFor({ context, scratch }, commit));
      console.log(JSON.stringify(rows.at(-1)));
    }
    console.log(JSON.stringify(summaryOf(rows)));
  } finally {
    await scratch.close();
    home.close();
  }
}

const options = { count: { type: "string", default: "40" } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [clone] = positionals;
if (clone === undefined)
  throw new Error("Usage: npm run proof-trial -- PATH/TO/REPOSITORY [--count N]");
const folder = mkdtempSync(join(tmpdir(), "mw-proof-"));
void measure(resolve(clone), folder, Number(values.count)).finally(() =>
  rmSync(folder, { recursive: true, force: true }),
);
