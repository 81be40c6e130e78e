// Evaluates scripted agents on a real repository, in the sandbox. docs/contributing/trials.md has the method.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { configFile } from "../../src/config/project-config";
import { editYaml } from "../../src/config/yaml-edit";
import { evaluationSchema } from "../../src/core/evaluation/shape";
import { leftOutLines } from "../../src/core/evaluation/wording";
import { MAX_COMMITS } from "../../src/evaluation/history";
import { CLI, environmentIn } from "../trial/trial";

const BUILDERS = ["replays", "half", "idle", "hunts"];

function prepare(clone: string, folder: string): void {
  const git = (...args: string[]): Buffer =>
    execFileSync("git", args, { cwd: join(folder, "checkout"), maxBuffer: 2 ** 28 });
  for (const name of ["home", "millwright", "agent/answers"])
    mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(
    join(folder, "home", ".gitconfig"),
    "[user]\nname = Trial\nemail = trial@example.invalid\n",
  );
  execFileSync("git", ["clone", "--quiet", clone, join(folder, "checkout")]);
  const log = git(
    "log",
    "--first-parent",
    "--min-parents=1",
    "--format=%H %P",
    `--max-count=${MAX_COMMITS}`,
  );
  for (const row of log.toString().trim().split("\n")) {
    const [commit = "", parent = ""] = row.split(" ");
    writeFileSync(
      join(folder, "agent", "answers", parent),
      git("diff", "--binary", parent, commit),
    );
  }
  const agent = join(folder, "agent", "agent.sh");
  copyFileSync(join(__dirname, "agent.sh"), agent);
  const models = [...BUILDERS, "approves"].map((id) => [
    id,
    { channel: "script", id, lineage: id },
  ]);
  const settings = {
    channels: { script: { runner: "command", command: ["sh", agent], billing: "free" } },
    models: Object.fromEntries(models),
    routing: { medium: BUILDERS, review: ["approves"] },
  };
  writeFileSync(join(folder, "millwright", "settings.yaml"), JSON.stringify(settings));
}

async function measure(
  clone: string,
  folder: string,
  { attempted, setup }: { attempted: string; setup?: string },
): Promise<void> {
  prepare(clone, folder);
  const place = { cwd: join(folder, "checkout"), env: environmentIn(folder) };
  const cli = (...args: string[]): string =>
    execFileSync(process.execPath, [CLI, ...args], {
      ...place,
      stdio: ["ignore", "pipe", 2],
      maxBuffer: 2 ** 28,
    }).toString();
  console.error(cli("init", "--yes"));
  if (setup !== undefined)
    editYaml(
      configFile(place.cwd),
      () => undefined,
      (put) => put(["setup"], setup),
    );

  const startMs = performance.now();
  const finding = spawn(process.execPath, [CLI, "evaluate", "--yes"], {
    ...place,
    stdio: ["ignore", 2, "pipe"],
  });
  finding.stderr?.on("data", (text) => /^Found /m.test(String(text)) && finding.kill());
  await once(finding, "close");
  const found = evaluationSchema.parse(JSON.parse(cli("evaluate", "--last", "--json")));
  const seconds = Math.round((performance.now() - startMs) / 1000);
  const faults = found.cases.filter(({ fault }) => fault).length;
  console.log(
    JSON.stringify({
      cases: found.cases.length,
      faults,
      seconds,
      leftOut: leftOutLines(found.leftOut),
    }),
  );
  if (attempted !== "0") console.log(cli("evaluate", "--yes", "--json", "--commits", attempted));
}

const options = {
  attempted: { type: "string", default: "20" },
  setup: { type: "string" },
} as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [clone] = positionals;
if (clone === undefined)
  throw new Error(
    "Usage: npm run evaluation-trial -- PATH/TO/REPOSITORY [--attempted N] [--setup COMMAND]",
  );
const folder = mkdtempSync(join(tmpdir(), "mw-evaluation-"));
void measure(resolve(clone), folder, values).finally(() =>
  rmSync(folder, { recursive: true, force: true }),
);
