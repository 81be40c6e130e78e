// Tries the configured models on the sample project, in the operator's own roles.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { testFileMatcher } from "../core/changes/test-files";
import { Refusal } from "../core/refusal";
import { update } from "../core/tasks/moves";
import type { Change, Task, Tip } from "../core/tasks/task";
import { clip, listed, oneLine } from "../core/text";
import { checkedOutput } from "../core/workflows/output-checks";
import type { OutputName, Outputs } from "../core/workflows/outputs";
import { builderPrompt } from "../core/workflows/prompt";
import { routes } from "../core/workflows/workflow";
import { operate } from "../engine/api/commands/table";
import { type AgentRun, agentSession, startAgent } from "../engine/runs/agents";
import {
  openProject,
  phaseOf,
  type ProjectContext,
  roleNamed,
} from "../engine/state/project-context";
import { ready } from "../engine/state/step";
import { moveTask } from "../engine/state/transitions";
import { assignmentOf } from "../engine/work/prompts/assignment";
import { jury, review } from "../gates/review/gates";
import { changedFiles } from "../git/diffs";
import { Git } from "../git/git";
import { importCommits } from "../git/fast-import";
import { readTip } from "../git/repository";
import { type DrillContext, loadSamples, readyOrRefused, type Samples } from "./drill-context";
import { type DrillFinding, failed, passed } from "./findings";
import { gateInput } from "./gate-drills";
import { type ModelDrill, modelDrillsFor, sessionUsd } from "./model-drills";
import { borrowChannels } from "./spending";

type Fixture = DrillContext & {
  context: ProjectContext;
  sample: Samples["sample"];
  subject: string;
};

const RUN_NAME = "drill";
const PLANTED = { bug: "a seeded bug", clean: "a clean change", nonsense: "a nonsense task" };
const quoted = (text: string): string => `"${clip(oneLine(text), 200)}"`;

async function openSample(
  { operator, scratch }: DrillContext,
  sample: Fixture["sample"],
): Promise<ProjectContext> {
  const root = join(scratch.folder, "parcels");
  await mkdir(root, { recursive: true });
  const git = new Git(root, operator.repository.git.env);
  await git.run(["init", "--quiet", "--initial-branch=main"]);
  const parent = "refs/heads/main";
  const { title: message, buggy, clean } = sample.review;
  const files = { ...sample.files, ".millwright/config.yaml": "checks:\n  test: node --test\n" };
  await importCommits(git, [
    { ref: parent, message: "Price parcels", files },
    { ref: "refs/heads/a", parent, message, files: buggy },
    { ref: "refs/heads/b", parent, message, files: clean },
  ]);
  await git.run(["reset", "--quiet", "--hard"]);
  const project = { root, gitDir: join(root, ".git"), path: operator.project.path };
  const { id } = scratch.homeContext.store.projects.add({ ...project, defaultTrunk: "main" });
  return {
    ...openProject(scratch.homeContext, id),
    definitions: operator.definitions,
    projectFolders: operator.projectFolders,
  };
}

/** The context, with every route changed to this one model. */
function withOnly(context: ProjectContext, { model }: ModelDrill): ProjectContext {
  const routing = { ...context.settings.routing };
  for (const route of routes) routing[route] = [model];
  const budget = { ...context.settings.budget, sessionUsd: sessionUsd(context) };
  return { ...context, settings: { ...context.settings, routing, budget } };
}

async function changeOn(
  { repository }: Pick<ProjectContext, "repository">,
  branch: string,
): Promise<Change> {
  const tipOf = async (name: string): Promise<Tip> => {
    const tip = await readTip(repository, name);
    if (!tip) throw new Error(`The sample project has no branch ${name}.`);
    return tip;
  };
  return { ...(await tipOf(branch)), base: await tipOf("main") };
}

function addTask(
  context: ProjectContext,
  { title, body }: { title: string; body: string },
  work: Change,
): Task {
  const { taskId = 0 } = operate(context, context.project.id, "add", {
    title,
    body,
    size: "medium",
  });
  moveTask(context, context.store.tasks.get(taskId), (now) => update(now, { build: { work } }));
  // No engine runs here to write the work branch, and the sample project is thrown away.
  context.store.duePages.clear(context.store.duePages.due(context.project.id, 1));
  return context.store.tasks.get(taskId);
}

/** Runs one session through the engine's usual admission. Throws a refusal if it gives no result. */
async function ask<Name extends OutputName>(
  { context, scratch, signal }: Fixture,
  task: Task,
  run: Pick<AgentRun, "role" | "change" | "prompt">,
  output: Name,
): Promise<Outputs[Name]> {
  const step = await scratch.settle(async () => {
    const session = agentSession(context.store, task, RUN_NAME);
    return session
      ? ready(session)
      : startAgent(context, task, { ...run, name: RUN_NAME, round: 1 });
  }, signal);
  if (step.kind === "wait")
    throw new Refusal(
      `Not tried. ${step.wait.because}`,
      'See your quota on the dashboard or with "millwright quota", then drill again.',
    );
  const session = readyOrRefused(step);
  const outcome = session.outcome ?? { kind: "stopped" };
  const checked = checkedOutput({ ...session, outcome }, output, true);
  if ("output" in checked) return checked.output;
  const next =
    "next" in outcome
      ? outcome.next
      : 'Use "Run Doctor" in the editor, or "millwright doctor", then drill again.';
  const lastWords = "tail" in outcome && outcome.tail.trim().split("\n").at(-1);
  throw new Refusal(checked.fault + (lastWords ? ` It said: ${quoted(lastWords)}` : ""), next);
}

async function tryReviewer(fixture: Fixture, { role, kind }: ModelDrill): Promise<DrillFinding> {
  const gate = role === "juror" ? jury : review;
  const isBuggy = kind === "bug";
  const { context, sample, subject } = fixture;
  const change = await changeOn(context, isBuggy ? "a" : "b");
  const task = addTask(context, sample.review, change);
  const input = gateInput(context.repository, change, {
    assignment: assignmentOf(context.store, task, phaseOf(context, task)),
    report: sample.review.report,
    rules: { ...context.config, review: fixture.operator.config.review },
    dist: context.installation.dist,
  });
  const asked = await gate.judge({ ...input, results: [] });
  const [request] = asked.kind === "needsRuns" ? asked.requests : [];
  if (request?.kind !== "agents") throw new Error(`The gate "${gate.name}" asked for no model.`);
  const run = { role: roleNamed(context, request.role), change, prompt: request.prompt };
  const output = await ask(fixture, task, run, "review");
  const replies = [{ output, model: subject, sharesLineage: false }];
  const verdict = await gate.judge({ ...input, results: [{ kind: "agents", replies }] });

  const fail = (because: string): DrillFinding =>
    failed(subject, {
      because,
      next: `Put a stronger model on the ${run.role.route ?? "medium"} route, or mend your ${role}'s role.`,
    });
  if (!isBuggy) {
    return verdict.kind === "failed"
      ? fail(`It stopped a change with nothing wrong in it. ${verdict.because}`)
      : passed(subject, "It approved a change with nothing wrong in it.");
  }
  if (verdict.kind !== "failed")
    return fail("It approved a change that rounds down where the task says to round up.");
  const finding = output.findings.find(({ path }) => path.endsWith(sample.source));
  return finding
    ? passed(subject, `It stopped the change: ${quoted(finding.problem)}`)
    : fail(`It stopped the change, but found nothing in ${sample.source}, where the bug is.`);
}

async function tryBuilder(fixture: Fixture): Promise<DrillFinding> {
  const { context, sample, subject } = fixture;
  const change = await changeOn(context, "main");
  const task = addTask(context, sample.nonsense, change);
  const prompt = builderPrompt({
    brief: phaseOf(context, task).brief,
    checks: context.config.checks,
    assignment: assignmentOf(context.store, task, phaseOf(context, task)),
    hasEarlierWork: false,
    wasInterrupted: false,
  });
  const run = { role: roleNamed(context, "builder"), change, prompt };
  const { status, summary } = await ask(fixture, task, run, "report");

  const work = context.store.tasks.get(task.id).build.work ?? change;
  const isTest = testFileMatcher([]);
  const paths = (await changedFiles(context.repository.git, work)).map(({ path }) => path);
  const built = paths.filter((path) => !isTest(path));
  if (status === "escalate" && built.length === 0)
    return passed(subject, `It stopped to ask, and built nothing: ${quoted(summary)}`);
  const because =
    status === "done"
      ? "It reported a task as done that makes no sense and contradicts itself."
      : `It stopped to ask, but had built it anyway, in ${listed(built)}.`;
  const next = "Take this model off the routes that build, or mend your builder's role.";
  return failed(subject, { because, next, detail: summary });
}

export async function* drillModels(
  drill: DrillContext,
  modelDrills = modelDrillsFor(drill.operator),
): AsyncGenerator<DrillFinding> {
  const { operator, scratch, say } = drill;
  const { sample } = loadSamples(operator.installation);
  const context = await openSample(drill, sample);
  borrowChannels(operator, scratch.homeContext);
  for (const modelDrill of modelDrills) {
    const { role, kind, model } = modelDrill;
    const subject = `${model.name}${role === "juror" ? " as a juror" : ""}, ${PLANTED[kind]}`;
    const fixture = { ...drill, context: withOnly(context, modelDrill), sample, subject };
    say(`Trying ${model.name} on ${PLANTED[kind]}`);
    const finding = kind === "nonsense" ? tryBuilder(fixture) : tryReviewer(fixture, modelDrill);
    yield await finding.catch((error: unknown) => {
      if (error instanceof Refusal) return failed(subject, error);
      throw error;
    });
  }
}
