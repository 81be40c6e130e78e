// Which models a drill tries, and the most that it can cost.
import type { Model } from "../config/channels";
import { dollars } from "../core/capacity/cost";
import { sizes } from "../core/capacity/sizing";
import { listed, plural } from "../core/text";
import { Capacity } from "../engine/capacity/capacity";
import { type ProjectContext, roleNamed } from "../engine/state/project-context";
import { billingOf } from "../sessions/billing";
import { runnerOf } from "../sessions/runners/table";

/** The sample is tiny. A lower `budget.sessionUsd` holds too. */
const MAX_SESSION_USD = 2;

export type ModelDrill = {
  role: "reviewer" | "juror" | "builder";
  kind: "bug" | "clean" | "nonsense";
  model: Model;
};

export function modelsFor(
  context: Pick<ProjectContext, "definitions" | "settings">,
  role: string,
): Model[] {
  const { route } = roleNamed(context, role);
  const models = (route ? [route] : sizes).flatMap((name) => context.settings.routing[name]);
  return [...new Map(models.map((model) => [model.name, model])).values()];
}

/** Each is one session, with no second try. */
export function modelDrillsFor(
  context: Pick<ProjectContext, "config" | "definitions" | "settings">,
): ModelDrill[] {
  const modelDrills = (role: ModelDrill["role"], ...kinds: ModelDrill["kind"][]): ModelDrill[] =>
    modelsFor(context, role).flatMap((model) => kinds.map((kind) => ({ role, kind, model })));
  return [
    ...modelDrills("reviewer", "bug", "clean"),
    ...(context.config.review.jury ? modelDrills("juror", "bug", "clean") : []),
    ...modelDrills("builder", "nonsense"),
  ];
}

export function sessionUsd({ settings: { budget } }: Pick<ProjectContext, "settings">): number {
  return Math.min(budget.sessionUsd, budget.taskUsd, MAX_SESSION_USD);
}

/** The most that some work on these models can cost. */
export type Spend = { models: Model[]; maxUsd: number };

/** The sum that budgets hold it to, or null if none of it is billed by use, and what that sum leaves out. */
export function limitOf(
  context: ProjectContext,
  spends: Spend[],
): { usd: number | null; cautions: string[] } {
  const capacity = new Capacity(context, context.settings);
  const isBudgeted = ({ channel }: Model): boolean => capacity.status(channel).isBudgeted;
  const budgeted = spends.filter(({ models }) => models.some(isBudgeted));
  const all = spends.flatMap(({ models }) => models);
  const usesQuota = all.some(
    ({ channel }) =>
      billingOf(channel, context.store.channels.get(channel.name)) === "subscription",
  );
  return {
    usd: budgeted.length > 0 ? budgeted.reduce((sum, { maxUsd }) => sum + maxUsd, 0) : null,
    cautions: [
      ...(all.some((model) => isBudgeted(model) && runnerOf(model.channel).runsAnyProgram)
        ? ["A command channel's program cannot be held to that limit."]
        : []),
      ...(usesQuota ? ["It uses some of your subscription's quota."] : []),
    ],
  };
}

/** What the operator consents to, in a few sentences. */
export function costOfModelDrills(context: ProjectContext): string {
  const modelDrills = modelDrillsFor(context);
  const names = listed([...new Set(modelDrills.map(({ model }) => model.name))]);
  const each = sessionUsd(context);
  const { usd, cautions } = limitOf(
    context,
    modelDrills.map(({ model }) => ({ models: [model], maxUsd: each })),
  );
  return [
    `Trying the models takes ${plural(modelDrills.length, "short session")}, on ${names}.`,
    usd === null
      ? "None is billed by use."
      : `It costs at most ${dollars(usd)} of today's budget, ${dollars(each)} a session.`,
    ...cautions,
  ].join(" ");
}
