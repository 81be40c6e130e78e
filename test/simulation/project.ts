// One project: its repository, the operator's checkout of it, and the branches that tasks land on.
import { join } from "node:path";
import { stringify } from "yaml";
import { projectAt } from "../../src/engine/api/commands/projects";
import type { HomeContext } from "../../src/engine/state/context";
import type { TestMachine } from "../support/machine";
import { GitReader } from "./git-reader";
import { ShellRepo } from "./host/shell-repo";
import type { Journal } from "./journal";
import { OperatorCheckout } from "./operator/checkout";
import type { Scenario } from "./scenario";
import { configOf } from "./settings";
import { firstFiles, SECOND_BRANCH, SHARED_FILE } from "./toy-project";

type Surroundings = {
  machine: TestMachine;
  context: HomeContext;
  scenario: Scenario;
  journal: Journal;
};

export async function createProject(
  { machine, context, scenario, journal }: Surroundings,
  name: string,
) {
  const repo = new ShellRepo(join(machine.root, name), machine.env);
  repo.write({
    ...firstFiles(name),
    ".gitattributes": `${SHARED_FILE} ${scenario.merging}\n`,
    ".millwright/config.yaml": stringify(configOf(scenario)),
  });
  repo.git("init", "--quiet", "--initial-branch=main");
  repo.git("add", "--all");
  repo.git("commit", "--message", "Start");
  const hasSecondBranch = scenario.features.includes("branches");
  if (hasSecondBranch) repo.git("branch", SECOND_BRANCH);

  const git = new GitReader(join(repo.path, ".git"));
  const filesUnasked = scenario.features.some((one) => one === "jobs" || one === "autoQueue");
  return {
    id: (await projectAt(context, repo.path)).id,
    path: repo.path,
    git,
    branches: hasSecondBranch ? ["main", SECOND_BRANCH] : ["main"],
    checkout: new OperatorCheckout(repo, git, journal, filesUnasked),
  };
}

export type Project = Awaited<ReturnType<typeof createProject>>;
