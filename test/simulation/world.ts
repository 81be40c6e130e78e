// Sets one scenario up: a home, a repository, and everyone who acts in them or watches.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { type HomeContext, openHomeContext } from "../../src/engine/state/context";
import { projectAt } from "../../src/engine/api/commands/projects";
import { installationAt } from "../../src/system/installation";
import { checkout, type TestMachine } from "../support/machine";
import { SimulatedAgents } from "./simulated-agents";
import { EngineHost } from "./engine-host";
import { GitReader } from "./git-reader";
import type { Journal } from "./journal";
import { OperatorCheckout } from "./operator-checkout";
import { OperatorCommands } from "./operator-commands";
import { QueueWatch } from "./queue-watch";
import type { Fate, Scenario } from "./scenario";
import { ScriptedExecutor } from "./scripted-executor";
import { SessionWatch } from "./session-watch";
import { firstFiles, SHARED_FILE } from "./toy-project";
import { TrunkWatch } from "./trunk-watch";

/** With the dates fixed, a replay makes the very same commits. */
const GIT_DATE = "2030-01-01T00:00:00Z";

/**
 * Set-up changes the ctime of every file. Git notices that only if a real second has begun since
 * the checkout, and the engine then runs other commands, so a seed would have several stories.
 */
const GIT_SETTINGS = "[core]\ntrustctime = false\n";

/** No supervisor runs. Only the gates load anything that is built. */
const installation = installationAt(checkout);

function makeProject(machine: TestMachine, scenario: Scenario) {
  Object.assign(machine.env, { GIT_AUTHOR_DATE: GIT_DATE, GIT_COMMITTER_DATE: GIT_DATE });
  appendFileSync(join(machine.root, "user", ".gitconfig"), GIT_SETTINGS);
  machine.settings({
    concurrency: scenario.concurrency,
    sandbox: { mode: "off" },
    channels: { scripted: { runner: "command", command: ["never-run"] } },
    models: { scripted: { channel: "scripted", id: "scripted" } },
  });
  const repo = machine.repo("project", {
    ...firstFiles,
    ".gitattributes": `${SHARED_FILE} ${scenario.merging}\n`,
    ".millwright/config.yaml": stringify({
      trunk: "main",
      setup: scenario.hasSetup ? "setup" : undefined,
      checks: Object.fromEntries(scenario.checks.map((name) => [name, name])),
      retrospectives: "off",
      checkConcurrency: scenario.checkConcurrency,
      land: { approval: scenario.approval },
    }),
  });
  return repo;
}

export async function createWorld(
  machine: TestMachine,
  scenario: Scenario,
  journal: Journal,
  fateOf: (sessionId: number) => Fate,
) {
  const repo = makeProject(machine, scenario);
  const git = new GitReader(join(repo.path, ".git"));
  const executor = new ScriptedExecutor(journal, fateOf);
  const opened = await openHomeContext(machine.homeRoot, installation, machine.env);
  const context: HomeContext = { ...opened, executor, now: () => journal.nowMs };
  const project = await projectAt(context, repo.path);
  const queueWatch = new QueueWatch(context, project.id, journal, git);
  return {
    context,
    executor,
    agents: new SimulatedAgents(scenario, journal, git, machine.env),
    commands: new OperatorCommands(context, project.id, journal),
    checkout: new OperatorCheckout(repo, git, journal),
    trunkWatch: new TrunkWatch(scenario, journal, git),
    sessionWatch: new SessionWatch(scenario, journal, executor.sessions),
    queueWatch,
    host: new EngineHost(context, journal, scenario.order, () => queueWatch.engineWrote()),
  };
}

export type World = Awaited<ReturnType<typeof createWorld>>;
