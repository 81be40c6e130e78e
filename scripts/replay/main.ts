// Prints what the free gates would have said of a repository's history. See docs/contributing/replay.md.
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import * as z from "zod";
import { gateRulesShape } from "../../src/config/gate-rules";
import { messageOf } from "../../src/core/refusal";
import { oneLine, plural } from "../../src/core/text";
import type { Rules } from "../../src/core/verdicts/rules";
import { gateNames, gatesNamed } from "../../src/gates/catalogue";
import { Git } from "../../src/git/git";
import type { Repository } from "../../src/git/repository";
import { type Block, blocksOf, commitsFrom } from "./replay";

type Options = { count: number; from: string; gates: string[]; check?: string[]; json?: true };

const DIFF_READERS: string[] = gateNames.slice(0, gateNames.indexOf("checks"));

function parseCount(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 to 999999.");
}

function parseGates(text: string): string[] {
  const names = text.split(",");
  if (names.every((name) => DIFF_READERS.includes(name))) return names;
  throw new InvalidArgumentError(`Choose from ${DIFF_READERS.join(", ")}.`);
}

async function open(folder: string): Promise<Repository> {
  const git = new Git(folder, process.env);
  return { git, root: folder, gitDir: await git.run(["rev-parse", "--absolute-git-dir"]) };
}

function defaultRules(commands: string[]): Rules {
  const checks = Object.fromEntries(commands.map((command) => [command, command]));
  return { ...z.object(gateRulesShape).parse({}), checks, softChecks: {} };
}

function print({ commit, subject, gate, said }: Block): void {
  console.log(`${commit.slice(0, 10)} ${gate}: ${oneLine(subject)}`);
  for (const line of said) console.log(`    ${oneLine(line)}`);
}

/** A commit counts once, under the gravest thing that any gate said of it. */
function byOutcome(blocks: Block[]): [Block["outcome"], number][] {
  const counted = new Set<string>();
  return (["failed", "red", "yellow"] as const).map((outcome) => {
    const earlier = counted.size;
    for (const block of blocks) if (block.outcome === outcome) counted.add(block.commit);
    return [outcome, counted.size - earlier];
  });
}

async function replay(folder: string, options: Options): Promise<void> {
  const repository = await open(folder);
  const gates = gatesNamed(options.gates);
  const rules = defaultRules(options.check ?? []);
  const bench = { repository, gates, rules, dist: join(__dirname, "..", "..", "dist") };
  const commits = await commitsFrom(repository, options.from, options.count);

  const blocks: Block[] = [];
  for (const commit of commits) {
    const found = await blocksOf(bench, commit).catch((error: unknown) => {
      throw new Error(`At ${commit.commit}: ${messageOf(error)}`);
    });
    if (!options.json) found.forEach(print);
    blocks.push(...found);
  }

  const blocked = new Set(blocks.map(({ commit }) => commit)).size;
  const counts = gates.map(({ name }) => [name, blocks.filter(({ gate }) => gate === name).length]);
  const outcomes = byOutcome(blocks);
  const [newest, oldest] = [commits[0]?.commit, commits.at(-1)?.commit];
  if (options.json) {
    const totals = {
      commits: commits.length,
      blocked,
      byGate: Object.fromEntries(counts),
      byOutcome: Object.fromEntries(outcomes),
    };
    console.log(JSON.stringify({ newest, oldest, ...totals, blocks }, null, 2));
    return;
  }
  console.log(`\n${plural(commits.length, "commit")}, from ${newest} back to ${oldest}.`);
  console.log(`${blocked} blocked: ${counts.map((count) => count.join(" ")).join(", ")}.`);
  console.log(`Commits by outcome: ${outcomes.map((count) => count.join(" ")).join(", ")}.`);
}

new Command("npm run replay --")
  .argument("<gitdir>", "a checkout or a bare repository")
  .requiredOption("--count <n>", "how many commits", parseCount)
  .option("--from <rev>", "the newest commit", "HEAD")
  .option("--gates <a,b>", "which gates", parseGates, DIFF_READERS)
  .option("--check <command...>", "the project's checks, which are read and never run")
  .option("--json", "print one JSON value")
  .action(replay)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`${messageOf(error)}\nNext: check the repository and the revision.`);
    process.exitCode = 1;
  });
