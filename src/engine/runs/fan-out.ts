// Asks one or several models that do not edit, each in a session of its own.
import type { Model } from "../../config/channels";
import { fenced, section, sections } from "../../core/markdown";
import { Refusal } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import type { OutputName, Outputs } from "../../core/workflows/outputs";
import { runnerOf } from "../../sessions/runners/table";
import type { Session } from "../../store/sessions";
import { routeOf } from "../capacity/capacity";
import type { GitContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { type Halt, ready, type Step } from "../state/step";
import { agentOutput } from "./agent-output";
import { type AgentRun, agentSession, startAgent } from "./agents";
import { trunkGuidance } from "./guidance";
import { hasFreeSlot } from "./slots";

export type Answer<Name extends OutputName> = {
  output: Outputs[Name];
  session: Session;
  sharesLineage: boolean;
};

export type Turn = Pick<AgentRun, "prompt" | "resumes"> & { model?: string };

export type FanOut<Name extends OutputName> = Omit<AgentRun, "avoid" | "round" | keyof Turn> & {
  output: Name;
  /** A session each, on different models. A turn's own `model` is used if the route still has it. */
  turns: Turn[];
  /** Past this many turns, a model joins only if it brings a new lineage. */
  minModels?: number;
  /** Every turn is taken, even if a model must take several. */
  mayRepeat?: boolean;
  /** A `command` agent need not know the role. If it gives nothing of use, the turns end there. */
  mayBeUnknown?: boolean;
  /** As many turns start together as there are slots, quota and money for. The rest follow when those end. */
  isSideBySide?: boolean;
};

/** One judge may fall back on the builder's lineage while the others are unavailable. A jury may not. */
function eligible(
  context: Pick<ProjectContext, "config" | "store">,
  task: Task,
  run: FanOut<OutputName>,
  route: Model[],
): Model[] {
  const lineages = context.store.sessions.builderLineages(task.id);
  if (run.output !== "review" || run.role.route === "judge") return route;
  const others = route.filter((model) => !lineages.includes(model.lineage));
  const { strict } = context.config.review;
  if (others.length > 0) return strict || run.turns.length > 1 ? others : route;
  if (!strict) return route;
  throw new Refusal(
    `Review is strict, and every model that your settings list for "${run.role.route}" has a builder's lineage (${lineages.join(", ")}).`,
    `Add a model of another lineage to "routing.${run.role.route}" in the settings, or turn off "review.strict".`,
  );
}

/** An answer that was paid for is kept across waits and failures. */
function sessionFor(
  context: GitContext,
  task: Task,
  name: string,
  run: FanOut<OutputName>,
): Session | undefined {
  const answered = (session: Session): boolean =>
    session.key.endsWith(` ${name}`) &&
    agentOutput(context, session, run.output, run.schema).kind === "ready";
  return (
    context.store.sessions.ofTask(task.id).find(answered) ?? agentSession(context.store, task, name)
  );
}

/** Tells the model why its last answer was unusable, or it may repeat the mistake. */
function lastFault(context: GitContext, task: Task, name: string, run: FanOut<OutputName>): string {
  const last = context.store.sessions
    .ofTask(task.id)
    .findLast(({ key }) => key.endsWith(` ${name}`));
  const output =
    last?.outcome?.kind === "finished" && agentOutput(context, last, run.output, run.schema);
  if (!output || output.kind !== "failure") return "";
  return section("An earlier try could not be used", fenced(output.because));
}

/** The models for a turn: a new lineage, else a new model, else the least used. */
function modelsFor(
  run: FanOut<OutputName>,
  at: number,
  models: Model[],
  taken: Session[],
): Model[] {
  const own = models.filter(({ name }) => name === run.turns[at]?.model);
  const turnsOf = ({ name }: Model): number =>
    taken.filter(({ modelName }) => modelName === name).length;
  const fewestTurns = Math.min(...models.map(turnsOf));
  const unused = models.filter((model) => turnsOf(model) === 0);
  const newLineages = unused.filter(
    (model) => !taken.some(({ lineage }) => lineage === model.lineage),
  );
  const choices = [
    own,
    newLineages,
    at < (run.minModels ?? Infinity) ? unused : [],
    run.mayRepeat ? models.filter((model) => turnsOf(model) === fewestTurns) : [],
  ];
  return choices.find((choice) => choice.length > 0) ?? [];
}

/** Whether the session was the operator's own program, and ran to an end, good or bad. */
function isOwnProgram(route: Model[], { modelName, outcome }: Session): boolean {
  const model = route.find(({ name }) => name === modelName);
  const isOwn = model !== undefined && runnerOf(model.channel).runsAnyProgram === true;
  return isOwn && (outcome?.kind === "finished" || outcome?.kind === "failed");
}

const nameOf = (task: Task, run: FanOut<OutputName>, at: number): string =>
  `round ${task.progress.rounds} ${run.name} ${at}`;

/** `models` are those of the route that may take a turn, and `sessions` has a place for each turn. */
type Turns = { route: Model[]; models: Model[]; sessions: (Session | undefined)[] };

/** Undefined if no model is left for that turn. */
async function startTurn(
  context: ProjectContext,
  task: Task,
  run: FanOut<OutputName>,
  { route, models, sessions }: Turns,
  at: number,
): Promise<Halt | undefined> {
  const turn = run.turns[at];
  const taken = sessions.filter((session) => session !== undefined);
  const wanted = modelsFor(run, at, models, taken);
  if (!turn || wanted.length === 0) return undefined;
  const name = nameOf(task, run, at);
  const avoid = route.filter((model) => !wanted.includes(model)).map((model) => model.name);
  const told = (prompt: string): string => sections(prompt, lastFault(context, task, name, run));
  const resumes = turn.resumes && { ...turn.resumes, prompt: told(turn.resumes.prompt) };
  const prompt = told(turn.prompt);
  const guidance =
    run.output === "review"
      ? await trunkGuidance(context, task, run.role, run.change.base)
      : undefined;
  const round = task.progress.rounds;
  return startAgent(context, task, { ...run, name, round, prompt, guidance, resumes, avoid });
}

/**
 * Starts more turns beside the one at `first`, until one cannot start. Why it cannot is dropped: a
 * halt would stop those that run, and that turn meets it again once they have ended.
 */
async function startBeside(
  context: ProjectContext,
  task: Task,
  run: FanOut<OutputName>,
  turns: Turns,
  first: number,
): Promise<void> {
  const sessions = [...turns.sessions];
  const beside = { ...run, isBeside: true };
  for (let at = first; at >= 0;) {
    sessions[at] = agentSession(context.store, task, nameOf(task, run, at));
    if (!sessions[at] || !hasFreeSlot(context)) return;
    at = sessions.indexOf(undefined);
    if (at >= 0)
      await startTurn(context, task, beside, { ...turns, sessions }, at).catch(() => undefined);
  }
}

/** The answers are in the order of the turns, whichever ended first. */
export async function fanOut<Name extends OutputName>(
  context: ProjectContext,
  task: Task,
  run: FanOut<Name>,
): Promise<Step<Answer<Name>[]>> {
  const { role } = run;
  if (role.access === "edit" || role.output !== run.output) {
    const next = `Set "access: read" and "output: ${run.output}" in its file.`;
    throw new Refusal(
      `The role "${role.name}" must not edit, and must give a ${run.output}.`,
      next,
    );
  }
  const routeName = role.route ?? task.progress.tier.size;
  const route = routeOf(context.store, context.settings, task, routeName).models;
  const models = eligible(context, task, run, route);
  const lineages = context.store.sessions.builderLineages(task.id);
  const sessions = run.turns.map((_, at) => sessionFor(context, task, nameOf(task, run, at), run));
  const turns = { route, models, sessions };
  const answers: Answer<Name>[] = [];
  for (const [at, session] of sessions.entries()) {
    if (!session) {
      const halt = await startTurn(context, task, run, turns, at);
      if (!halt) break;
      if (run.isSideBySide) await startBeside(context, task, run, turns, at);
      return halt;
    }
    const output = agentOutput(context, session, run.output, run.schema);
    if (output.kind === "failure" && run.mayBeUnknown && isOwnProgram(route, session)) break;
    if (output.kind !== "ready") return output;
    const sharesLineage = lineages.includes(session.lineage ?? "");
    answers.push({ output: output.value, session, sharesLineage });
  }
  return ready(answers);
}
