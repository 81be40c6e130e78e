// Puts a gate through its drills in a scratch repository.
import { exec } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { NO_BROWSER_FILES } from "../core/browser/plan";
import { isAllowed } from "../core/decisions/facts";
import { messageOf } from "../core/refusal";
import type { Change, Tip } from "../core/tasks/task";
import type { CheckVerdict } from "../core/verdicts/checks";
import { PROVER_FOLDER } from "../core/verdicts/proof";
import type { Rules } from "../core/verdicts/rules";
import { checkedOutput } from "../core/workflows/output-checks";
import { diffLeftBy, readOutputs } from "../engine/worktrees/command-outputs";
import type { Drill } from "../gates/drills/drill";
import type {
  CommandsRequest,
  DriveRequest,
  Gate,
  GateInput,
  ProofRequest,
  RunRequest,
  RunResult,
} from "../gates/gate";
import { PROVER_FILE, proverFiles, type Step } from "../gates/proof/orders";
import { fileDiffs } from "../git/diffs";
import { Git } from "../git/git";
import { importCommits } from "../git/fast-import";
import type { Repository } from "../git/repository";
import { filesWith, treeAt } from "../git/trees";
import { allowedEnvironment } from "../sessions/host-environment";
import { commandLine, nodeCommand } from "../system/processes";
import { driveTree } from "./drive";

export type DrillResult = {
  gate: string;
  name: string;
  isDefect: boolean;
  isRight: boolean;
  /** The gate's message. */
  said: string;
};

export type GateDrillContext = {
  folder: string;
  env: NodeJS.ProcessEnv;
  rules: Rules;
  dist: string;
  /** The browser's path, for the gates that drive one. */
  browser?: string;
  signal?: AbortSignal;
};
type Exercise = {
  drillContext: GateDrillContext;
  repository: Repository;
  drill: Drill;
  change: Change;
};

const NODE = commandLine(process.execPath);
/** Enough for every fault, so that a busy machine changes no result. */
const PROVER_TIMES = { testsMs: 60_000, limitMs: 600_000 };

/** Only a drill's own commands are run here, never the project's, so they need no sandbox. */
function ownCommand({ name }: Drill, command: string): string {
  if (!command.includes("$NODE")) throw new Error(`"${name}" would run: ${command}`);
  return command.replaceAll("$NODE", nodeCommand);
}

function runCommand(
  { drillContext, repository, drill }: Exercise,
  check: string,
  command: string,
): Promise<CheckVerdict> {
  const options = { cwd: repository.root, env: allowedEnvironment(drillContext.env) };
  return new Promise((resolve) => {
    exec(ownCommand(drill, command), options, (error, printed, errors) => {
      const how = `exited with code ${error?.code}.`;
      const [couldNotRun, tail] = [error?.code === 127, printed + errors];
      resolve({
        failure: error && { check, command, how, couldNotRun, tail, hint: null },
        printed,
      });
    });
  });
}

async function checkOut({ repository: { git }, change }: Exercise): Promise<void> {
  await git.run(["read-tree", "--reset", "-u", change.tree]);
  await git.run(["clean", "-ffdxq"]);
}

async function runProver(exercise: Exercise, { orders }: ProofRequest): Promise<RunResult> {
  const { drillContext, repository, drill } = exercise;
  const own = (steps: Step[]): Step[] =>
    steps.map((step) => ({ ...step, command: ownCommand(drill, step.command) }));
  const commands = { near: undefined, all: own(orders.all), written: own(orders.written) };
  await checkOut(exercise);
  await mkdir(join(repository.root, PROVER_FOLDER));
  const files = proverFiles(drillContext.dist, { ...orders, ...commands }, PROVER_TIMES);
  for (const [path, text] of Object.entries(files))
    await writeFile(join(repository.root, path), text);
  return { kind: "commands", ...(await runCommand(exercise, "proof", `$NODE ${PROVER_FILE}`)) };
}

async function runCommands(exercise: Exercise, request: CommandsRequest): Promise<RunResult> {
  const { git, root } = exercise.repository;
  await checkOut(exercise);
  for (const [check, command] of Object.entries(request.commands)) {
    let { failure } = await runCommand(exercise, check, command);
    if (request.mustLeaveNoDiff) failure ??= await diffLeftBy(git, { check, command }, []);
    if (failure) return { kind: "commands", failure };
  }
  const outputs = request.outputs && (await readOutputs(root, request.outputs));
  return { kind: "commands", failure: null, outputs };
}

function runDrive(
  { drillContext, repository, drill, change }: Exercise,
  { side, plan }: DriveRequest,
): Promise<RunResult> {
  const { browser } = drillContext;
  if (!plan.start.includes("$NODE")) throw new Error(`"${drill.name}" would run: ${plan.start}`);
  if (browser === undefined) throw new Error(`"${drill.name}" needs a browser.`);
  const own = { ...plan, start: plan.start.replace("$NODE", () => NODE) };
  const { tree } = side === "after" ? change : change.base;
  return driveTree(drillContext, repository, tree, { plan: own, browser });
}

export function gateInput(
  repository: Repository,
  change: Change,
  given: Pick<GateInput, "assignment" | "report" | "rules" | "dist"> & Partial<GateInput>,
): Omit<GateInput, "results"> {
  return {
    before: treeAt(repository.git, change.base),
    after: treeAt(repository.git, change),
    filesWith: (pattern) => filesWith(repository.git, change.base.tree, pattern),
    diff: () => fileDiffs(repository, change),
    earlier: { findings: [], isUntouched: false },
    browserFiles: () => NO_BROWSER_FILES,
    ...given,
  };
}

/** Why the change was stopped, or null if it may go on. */
async function objection(exercise: Exercise, gate: Gate): Promise<string | null> {
  const { drillContext, repository, drill, change } = exercise;
  const rules = { ...drillContext.rules, ...drill.rules };
  const task = { id: 1, title: drill.name, body: "", criteria: [], allow: [], messages: [] };
  const input = gateInput(repository, change, {
    assignment: { ...task, ...drill.task },
    report: drill.report ?? null,
    rules,
    dist: drillContext.dist,
    ...(drill.earlier && { earlier: drill.earlier }),
  });
  const sessions = [...(drill.sessions ?? [])];
  const fulfil = async (request: RunRequest): Promise<RunResult | string> => {
    if (request.kind === "commands") return runCommands(exercise, request);
    if (request.kind === "proof") return runProver(exercise, request);
    if (request.kind === "drive") return runDrive(exercise, request);
    if (request.kind === "checks")
      return runCommands(exercise, { kind: "commands", commands: rules.checks });
    const ended = sessions.splice(0, request.models ?? 1);
    if (ended.length === 0)
      throw new Error(`"${drill.name}" has no script for the ${request.role}.`);
    const replies: Extract<RunResult, { kind: "agents" }>["replies"] = [];
    for (const script of ended) {
      const outcome = typeof script === "function" ? script(request) : script;
      const session = { role: request.role, outcome, costUsd: null, reservedUsd: null };
      const checked = checkedOutput(session, "review", false, request.conclusion);
      if ("fault" in checked) return checked.fault;
      replies.push({ output: checked.output, model: "scripted", sharesLineage: false });
    }
    return { kind: "agents", replies };
  };

  for (const results: RunResult[] = []; ;) {
    const result = await gate.judge({ ...input, results });
    if (result.kind === "failed") return `${result.because}\n${result.next}`;
    if (result.kind === "cannotJudge") throw new Error(`${result.because}\n${result.detail}`);
    if (result.kind === "needsDecision") {
      const open = result.facts.filter(
        ({ kind, name }) => !isAllowed(input.assignment.allow, kind, name),
      );
      return (
        open.map(({ floor, kind, name, text }) => `${floor} ${kind}:${name} ${text}`).join("\n") ||
        null
      );
    }
    if (result.kind !== "needsRuns")
      return result.debts?.map(({ text }) => `Debt: ${text}`).join("\n") || null;
    for (const request of result.requests) {
      const run = await fulfil(request);
      if (typeof run === "string") return run;
      results.push(run);
    }
  }
}

async function plant(repository: Repository, drills: Drill[]): Promise<Change[]> {
  const commits = drills.flatMap(({ name, trunk = {}, change }, at) => [
    { ref: `refs/trunks/${at}`, message: "Trunk", files: trunk },
    { ref: `refs/changes/${at}`, parent: `refs/trunks/${at}`, message: name, files: change },
  ]);
  await importCommits(repository.git, commits);
  const names = commits.flatMap(({ ref }) => [ref, `${ref}^{tree}`]);
  const ids = (await repository.git.run(["rev-parse", ...names])).split("\n");
  const tip = (at: number): Tip => ({ commit: ids[2 * at] ?? "", tree: ids[2 * at + 1] ?? "" });
  return drills.map((_, at) => ({ base: tip(2 * at), ...tip(2 * at + 1) }));
}

export async function runDrills(
  drillContext: GateDrillContext,
  gate: Gate,
  drills: Drill[],
): Promise<DrillResult[]> {
  const root = join(drillContext.folder, gate.name);
  await mkdir(root, { recursive: true });
  // The operator's own git config must not decide what a planted file holds, or whether it is seen.
  const config = ["core.autocrlf=false", `core.excludesFile=${devNull}`];
  const git = new Git(root, drillContext.env, { config });
  const repository = { root, gitDir: join(root, ".git"), git };
  await git.run(["init", "--quiet"]);

  const results: DrillResult[] = [];
  for (const [at, change] of (await plant(repository, drills)).entries()) {
    drillContext.signal?.throwIfAborted();
    const drill = drills[at] as Drill;
    const { name, caughtAs } = drill;
    const result = await objection({ drillContext, repository, drill, change }, gate).then(
      (said) => ({
        isRight: caughtAs ? said !== null && caughtAs.test(said) : said === null,
        said: said ?? "It was let through.",
      }),
      (error: unknown) => ({ isRight: false, said: `The gate crashed: ${messageOf(error)}` }),
    );
    results.push({ gate: gate.name, name, isDefect: caughtAs !== null, ...result });
  }
  return results;
}
