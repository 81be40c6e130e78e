import { Refusal } from "../core/refusal";
import { requireSoundConfig } from "../engine/api/views/config";
import type { HomeContext } from "../engine/state/context";
import { chooseBackground, isBackgroundUnasked } from "../install/handover";
import { leftOutLines } from "../setup/first-config";
import { applySetup, proposeSetup, type SetupProposal } from "../setup/proposal";
import type { SetupAnswer, SetupQuestion } from "../setup/questions";
import { type Rehearsal, rehearse, rehearseUnasked } from "../setup/rehearsal";
import { withHome } from "./context";
import { confirm, typed } from "./input";
import { print } from "./output";
import { interruption, showActivity } from "./progress";

const MAX_DETAIL_LINES = 15;

function describe({ trunk, found }: SetupProposal): void {
  const { setup, checks, services, server, leftOut } = found;
  print(`Trunk:  ${trunk}`);
  if (setup) print(`Set-up: ${setup}`);
  for (const { command, source } of checks)
    print(`Check:  ${command}${source ? ` (${source})` : ""}`);
  for (const [name, { prepare }] of Object.entries(services))
    print(`Starts: a fresh ${name} for each run${prepare ? `, prepared by ${prepare}` : ""}`);
  if (server) print(`Server: ${server.start}`);
  if (leftOut.length > 0) print(`\n${leftOutLines(leftOut).join("\n")}`);
}

function printStop({ because, detail }: Pick<SetupQuestion, "because" | "detail">): void {
  const [command, ...output] = detail.split("\n");
  if (command) print(["", command, ...output.slice(-MAX_DETAIL_LINES)].join("\n  "));
  print(`\n${because}`);
}

async function ask(question: SetupQuestion): Promise<SetupAnswer | undefined> {
  if (!process.stdin.isTTY) return undefined;
  showActivity("");
  printStop(question);
  for (const [at, { label, consequence }] of question.answers.entries())
    print(`  ${at + 1}. ${label}. ${consequence}`);
  return question.answers[Number(await typed("Its number, or Enter to stop: ")) - 1];
}

/** A script that calls `init` for a project that is set up only wants the hosts, and no test run. */
async function rehearsed(
  context: HomeContext,
  proposal: SetupProposal,
  yes: boolean,
): Promise<Rehearsal | undefined> {
  const isSetupOnly = proposal.isSetUp && !process.stdin.isTTY;
  if (!proposal.canRehearse || (isSetupOnly && !(yes && proposal.isConfined))) return undefined;
  print(
    `\nTrying ${isSetupOnly ? "set-up" : "set-up and the checks"} in a worktree. Ctrl+C stops that.`,
  );
  const options = { isSetupOnly, signal: interruption(), onActivity: showActivity };
  try {
    if (!yes) return await rehearse(context, proposal, { ...options, ask });
    return await rehearseUnasked(context, proposal, options, (text) => {
      showActivity("");
      print(`\n${text}`);
    });
  } catch (error) {
    // The config is written, so what keeps a rehearsal from starting is only reported.
    if (!(error instanceof Refusal)) throw error;
    return { kind: "stopped", because: error.because, next: error.next, detail: "" };
  } finally {
    showActivity("");
  }
}

async function grantsHosts({ hosts }: SetupProposal, yes: boolean): Promise<boolean> {
  if (hosts.length === 0) return false;
  print(`\nTo install dependencies, the sandbox needs to reach ${hosts.join(", ")}.`);
  return yes || confirm("Grant that to this project's set-up, agents and checks?");
}

async function grantedSecrets({ secrets }: SetupProposal, yes: boolean): Promise<string[]> {
  const granted: string[] = [];
  for (const { name } of secrets) {
    print(`\nThe package manager's settings name the secret ${name}.`);
    if (!yes && (await confirm("Give it to set-up? Agents and checks never get it.")))
      granted.push(name);
    else print("Set-up does not get it. If it fails without it, a ballot asks you.");
  }
  return granted;
}

async function confirmedAmong(all: string[], ask: (one: string) => string): Promise<string[]> {
  const confirmed: string[] = [];
  for (const one of all) if (await confirm(ask(one))) confirmed.push(one);
  return confirmed;
}

export function init({ yes = false }: { yes?: boolean }): Promise<void> {
  return withHome(async (context) => {
    const proposal = await proposeSetup(context, process.cwd());
    if (proposal.isSetUp) requireSoundConfig(context, proposal.project.id);
    else describe(proposal);

    const copy = await confirmedAmong(
      yes ? [] : proposal.copyable,
      (file) => `Copy ${file} into each worktree? Agents could then read it.`,
    );
    const mcpServers = await confirmedAmong(
      yes ? [] : proposal.mcpServers,
      (name) => `Give builders your MCP server ${name}? They could then use all its tools unasked.`,
    );
    const hosts = (await grantsHosts(proposal, yes)) ? proposal.hosts : [];
    if (hosts.length > 0) print(`Granted, in ${context.home.settingsFile}.`);
    else if (proposal.hosts.length > 0) print('Not granted. "millwright init --yes" grants it.');
    applySetup(context, proposal, {
      copy,
      hosts,
      mcpServers,
      setupSecrets: await grantedSecrets(proposal, yes),
    });

    if (!yes && process.stdin.isTTY && isBackgroundUnasked(context))
      chooseBackground(context, await confirm("Keep working after you close the editor?"));

    print(`\n${proposal.isSetUp ? "Kept" : "Wrote"} ${proposal.configFile}.`);
    const rehearsal = await rehearsed(context, proposal, yes);
    if (rehearsal?.kind === "passed") print(["\nThat passed.", ...rehearsal.notes].join(" "));
    if (rehearsal?.kind === "cancelled") print('\nStopped. "millwright init" tries again.');
    if (rehearsal?.kind === "stopped") {
      // A question that was asked has shown it already.
      if (yes || !process.stdin.isTTY || !rehearsal.detail) printStop(rehearsal);
      print(`Next: ${rehearsal.next}`);
    }
    for (const { because, next } of [...proposal.missingAgents, ...proposal.warnings])
      print(`${because}\nNext: ${next}`);
    if (proposal.warnings.length === 0 && rehearsal?.kind !== "stopped")
      print('Next: millwright add "What to build"');
  });
}
