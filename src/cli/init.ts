import {
  applySetup,
  hasGrants,
  proposeSetup,
  type SetupProposal,
} from "../engine/operator/projects";
import { requireSoundConfig } from "../engine/views/config";
import { confirm } from "./confirm";
import { withLine } from "./context";
import { print } from "./output";

function describe({ trunk, toolchains, checks }: SetupProposal): void {
  print(`Trunk:  ${trunk}`);
  for (const { setup } of toolchains) if (setup) print(`Set-up: ${setup}`);
  for (const command of Object.values(checks)) print(`Check:  ${command}`);
  for (const { server } of toolchains) if (server) print(`Server: ${server.start}`);
}

async function wantsGrants(proposal: SetupProposal, yes: boolean): Promise<boolean> {
  if (!hasGrants(proposal)) return false;
  const { write, hosts } = proposal.grants;
  print("\nTo install dependencies inside the sandbox, this toolchain needs to:");
  if (write.length > 0) print(`  write to ${write.join(", ")}`);
  if (hosts.length > 0) print(`  reach ${hosts.join(", ")}`);
  return yes || confirm("Grant that to this project's agents and checks?");
}

export function init({ yes = false }: { yes?: boolean }): Promise<void> {
  return withLine(async (line) => {
    const proposal = await proposeSetup(line, process.cwd());
    if (proposal.isSetUp) requireSoundConfig(line, proposal.project.id);
    else describe(proposal);

    const copy: string[] = [];
    for (const file of yes ? [] : proposal.copyable) {
      if (await confirm(`Copy ${file} into each worktree? Agents could then read it.`))
        copy.push(file);
    }
    const grant = await wantsGrants(proposal, yes);
    applySetup(line, proposal, { copy, grant });

    if (grant) print(`Granted, in ${line.home.settingsFile}.`);
    else if (hasGrants(proposal)) print('Not granted. "millwright init --yes" grants it.');
    print(`\n${proposal.isSetUp ? "Kept" : "Wrote"} ${proposal.configFile}.`);
    for (const { because, next } of proposal.warnings) print(`${because}\nNext: ${next}`);
    if (proposal.warnings.length === 0) print('Next: millwright add "What to build"');
  });
}
