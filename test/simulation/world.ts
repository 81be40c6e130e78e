// Sets one scenario up: a home, its projects, and everyone who acts in them or watches.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { type HomeContext, openHomeContext } from "../../src/engine/state/context";
import { installationAt } from "../../src/system/installation";
import { checkout, type TestMachine } from "../support/machine";
import { EngineHost } from "./host/engine-host";
import type { Journal } from "./journal";
import { OperatorBallots } from "./operator/ballots";
import { OperatorCommands } from "./operator/commands";
import { OperatorFilings } from "./operator/filings";
import { OperatorTakeOvers } from "./operator/take-overs";
import { createProject, type Project } from "./project";
import { Queues } from "./queues";
import type { Fate, Scenario } from "./scenario";
import { ScriptedExecutor } from "./sessions/scripted-executor";
import { SimulatedSessions } from "./sessions/simulated-sessions";
import { FIRST_PROJECT, settingsOf } from "./settings";
import { BranchWatch } from "./watchers/branch";
import { BudgetWatch } from "./watchers/budgets";
import { FilingWatch } from "./watchers/filings";
import { QueueWatch } from "./watchers/queue";
import { SandboxWatch } from "./watchers/sandbox";
import { SessionWatch } from "./watchers/sessions";

/** With the dates fixed, a replay makes the very same commits. */
const GIT_DATE = "2030-01-01T00:00:00Z";

/**
 * Set-up changes the ctime of every file. Git notices that only if a real second has begun since
 * the checkout, and the engine then runs other commands, so a seed would have several stories.
 * The rest spares each of the operator's commits a process.
 */
const GIT_SETTINGS = "[core]\ntrustctime = false\n[maintenance]\nauto = false\n";

/** No supervisor runs. Only the gates load anything that is built. */
const installation = installationAt(checkout);

function setUp(machine: TestMachine, scenario: Scenario) {
  // In any other locale, git spends a good part of each command on loading it.
  Object.assign(machine.env, {
    GIT_AUTHOR_DATE: GIT_DATE,
    GIT_COMMITTER_DATE: GIT_DATE,
    LANG: "C",
  });
  appendFileSync(join(machine.root, "user", ".gitconfig"), GIT_SETTINGS);
  machine.settings(settingsOf(scenario));
}

export async function createWorld(
  machine: TestMachine,
  scenario: Scenario,
  journal: Journal,
  fateOf: (sessionId: number) => Fate,
) {
  setUp(machine, scenario);
  const executor = new ScriptedExecutor(journal, fateOf);
  const { sessions } = executor;
  const opened = await openHomeContext(machine.homeRoot, installation, machine.env);
  const context: HomeContext = { ...opened, executor, now: () => journal.nowMs };
  const projects: Project[] = [];
  for (const name of [FIRST_PROJECT, ...(scenario.features.includes("projects") ? ["till"] : [])])
    projects.push(await createProject({ machine, context, scenario, journal }, name));

  const queues = new Queues(context, projects);
  const commands = new OperatorCommands(context, queues, journal);
  return {
    context,
    executor,
    projects,
    queues,
    sessions: new SimulatedSessions(scenario, journal, projects, machine.env),
    commands,
    filings: new OperatorFilings(commands, projects, journal),
    ballots: new OperatorBallots(commands, queues, journal),
    takeOvers: new OperatorTakeOvers(commands, queues, journal),
    branchWatches: projects.flatMap((project) =>
      project.branches.map((branch) => new BranchWatch(scenario, journal, project, branch)),
    ),
    sessionWatch: new SessionWatch(scenario, journal, sessions, () =>
      queues.lent().map(({ path }) => path),
    ),
    sandboxWatch: new SandboxWatch(machine, context.home, projects, sessions),
    budgetWatch: new BudgetWatch(scenario, journal, sessions),
    filingWatch: new FilingWatch(context.store, journal),
    queueWatch: new QueueWatch(context.store, queues, journal, sessions),
    host: new EngineHost(context, journal, scenario.order, () => queues.engineWrote()),
  };
}

export type World = Awaited<ReturnType<typeof createWorld>>;
