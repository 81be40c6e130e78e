import { applySetup, proposeSetup, type SetupProposal } from "../engine/api/commands/projects";
import { requireSoundConfig } from "../engine/api/views/config";
import { withHome } from "./context";
import { confirm } from "./input";
import { print } from "./output";

function describe({ trunk, toolchains, checks }: SetupProposal): void {
  print(`Trunk:  ${trunk}`);
  for (const { setup } of toolchains) if (setup) print(`Set-up: ${setup}`);
  for (const command of Object.values(checks)) print(`Check:  ${command}`);
  for (const { server } of toolchains) if (server) print(`Server: ${server.start}`);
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

export function init({ yes = false }: { yes?: boolean }): Promise<void> {
  return withHome(async (context) => {
    const proposal = await proposeSetup(context, process.cwd());
    if (proposal.isSetUp) requireSoundConfig(context, proposal.project.id);
    else describe(proposal);

    const copy: string[] = [];
    for (const file of yes ? [] : proposal.copyable) {
      if (await confirm(`Copy ${file} into each worktree? Agents could then read it.`))
        copy.push(file);
    }
    const hosts = (await grantsHosts(proposal, yes)) ? proposal.hosts : [];
    if (hosts.length > 0) print(`Granted, in ${context.home.settingsFile}.`);
    else if (proposal.hosts.length > 0) print('Not granted. "millwright init --yes" grants it.');
    applySetup(context, proposal, {
      copy,
      hosts,
      setupSecrets: await grantedSecrets(proposal, yes),
    });

    print(`\n${proposal.isSetUp ? "Kept" : "Wrote"} ${proposal.configFile}.`);
    for (const { because, next } of proposal.warnings) print(`${because}\nNext: ${next}`);
    if (proposal.warnings.length === 0) print('Next: millwright add "What to build"');
  });
}
