// Which models a drill tries, and the most that it can cost.
import type { Model } from "../config/channels";
import { dollars } from "../core/capacity/cost";
import { sizes } from "../core/capacity/sizing";
import { listed, plural } from "../core/text";
import { billingOf } from "../sessions/billing";
import { runnerOf } from "../sessions/runners/table";
import { Capacity } from "../engine/capacity/capacity";
import { roleNamed, type Site } from "../engine/state/project-context";

/** The sample is tiny. A lower `budget.sessionUsd` holds too. */
const MOST_SESSION_USD = 2;

export type ModelTrial = {
  role: "reviewer" | "juror" | "builder";
  kind: "bug" | "clean" | "nonsense";
  model: Model;
};

function modelsFor(site: Site, role: string): Model[] {
  const { route } = roleNamed(site, role);
  const models = (route ? [route] : sizes).flatMap((name) => site.settings.routing[name]);
  return [...new Map(models.map((model) => [model.name, model])).values()];
}

/** Each is one session, with no second try. */
export function trialsFor(site: Site): ModelTrial[] {
  const trials = (role: ModelTrial["role"], ...kinds: ModelTrial["kind"][]): ModelTrial[] =>
    modelsFor(site, role).flatMap((model) => kinds.map((kind) => ({ role, kind, model })));
  return [
    ...trials("reviewer", "bug", "clean"),
    ...(site.config.review.jury ? trials("juror", "bug", "clean") : []),
    ...trials("builder", "nonsense"),
  ];
}

export function sessionUsd({ settings: { budget } }: Site): number {
  return Math.min(budget.sessionUsd, budget.taskUsd, MOST_SESSION_USD);
}

/** What the operator consents to, in a few sentences. */
export function costOfTrials(site: Site): string {
  const trials = trialsFor(site);
  const capacity = new Capacity(site, site.settings);
  const budgeted = trials.filter(({ model }) => capacity.lane(model.channel).isBudgeted);
  const usesQuota = trials.some(
    ({ model: { channel } }) =>
      billingOf(channel, site.store.channels.get(channel.name)) === "subscription",
  );
  const names = listed([...new Set(trials.map(({ model }) => model.name))]);
  const each = sessionUsd(site);
  return [
    `Trying the models takes ${plural(trials.length, "short session")}, on ${names}.`,
    budgeted.length === 0
      ? "None is billed by use."
      : `It costs at most ${dollars(budgeted.length * each)} of today's budget, ${dollars(each)} a session.`,
    budgeted.some(({ model }) => runnerOf(model.channel).runsAnyProgram) &&
      "A command channel's program cannot be held to that limit.",
    usesQuota && "It uses some of your subscription's quota.",
  ]
    .filter(Boolean)
    .join(" ");
}
