// Puts one prompt to one or several models that do not edit, each in a session of its own.
import type { Model } from "../../config/channels";
import { Refusal } from "../../core/refusal";
import type { OutputName, Outputs } from "../../core/reports";
import type { Task } from "../../core/task";
import type { Session } from "../../store/sessions";
import type { Site } from "../site";
import { ready, type Step } from "../step";
import { agentOutput } from "./agent-output";
import { type AgentRun, agentSession, startAgent } from "./agents";

export type Answer<Name extends OutputName> = {
  output: Outputs[Name];
  model: string;
  sharesLineage: boolean;
};

export type FanOut<Name extends OutputName> = Omit<AgentRun, "avoid" | "round"> & {
  output: Name;
  /** That many different models, or as many as the route has. */
  models: number;
};

/** One judge may fall back on the builder's lineage while the others are unavailable. A jury may not. */
function eligible(site: Site, task: Task, run: FanOut<OutputName>, route: Model[]): Model[] {
  const lineages = site.store.sessions.builderLineages(task.id);
  if (run.output !== "review" || run.role.route === "judge") return route;
  const others = route.filter((model) => !lineages.includes(model.lineage));
  const { strict } = site.config.review;
  if (others.length > 0) return strict || run.models > 1 ? others : route;
  if (!strict) return route;
  throw new Refusal(
    `Review is strict, and every model on the ${run.role.route} route has a builder's lineage (${lineages.join(", ")}).`,
    `Add a model of another lineage to "routing.${run.role.route}" in the settings, or turn off "review.strict".`,
  );
}

/** An answer that was paid for is kept across waits and setbacks. */
function sessionFor(site: Site, task: Task, name: string, output: OutputName): Session | undefined {
  const answered = (session: Session): boolean =>
    session.key.endsWith(` ${name}`) && agentOutput(site, session, output).kind === "ready";
  return site.store.sessions.ofTask(task.id).find(answered) ?? agentSession(site, task, name);
}

/** The sessions take turns, so a task still holds one slot, one worktree and one reservation. */
export async function fanOut<Name extends OutputName>(
  site: Site,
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
  const route = site.settings.routing[role.route ?? task.progress.tier.size];
  const left = new Set(eligible(site, task, run, route).map(({ name }) => name));
  const round = task.progress.rounds;
  const answers: Answer<Name>[] = [];
  while (answers.length < run.models && left.size > 0) {
    const name = `round ${round} ${run.name} ${answers.length}`;
    const session = sessionFor(site, task, name, run.output);
    if (!session) {
      const avoid = route.map((model) => model.name).filter((model) => !left.has(model));
      return startAgent(site, task, { ...run, name, round, avoid });
    }
    const output = agentOutput(site, session, run.output);
    if (output.kind !== "ready") return output;
    const sharesLineage = site.store.sessions
      .builderLineages(task.id)
      .includes(session.lineage ?? "");
    answers.push({ output: output.value, model: session.model ?? "unknown", sharesLineage });
    left.delete(session.modelName ?? "");
  }
  return ready(answers);
}
