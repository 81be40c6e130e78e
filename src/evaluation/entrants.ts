// Who is evaluated, and the most that it can cost.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { canBuild, type Model } from "../config/channels";
import {
  holdsDefinitions,
  readDefinitions,
  type RolesAndWorkflows,
} from "../config/roles-and-workflows";
import { dollars } from "../core/capacity/cost";
import { sizes } from "../core/capacity/sizing";
import { type Entrant, MAX_CASES, type Wanted } from "../core/evaluation/shape";
import { Refusal } from "../core/refusal";
import { listed, plural } from "../core/text";
import {
  limitOf,
  type ModelDrill,
  modelDrillsFor,
  modelsFor,
  sessionUsd,
} from "../drills/model-drills";
import type { HomeContext } from "../engine/state/context";
import { openProject, type ProjectContext, readOnBranch } from "../engine/state/project-context";
import { gateNames } from "../gates/catalogue";
import { digest } from "../system/fingerprint";

/** The parts of a config that play no part in an attempt. */
const BESIDE_THE_GATES = {
  checkConcurrency: 0,
  land: 0,
  issues: 0,
  ballots: 0,
  retrospectives: 0,
  memory: 0,
};

/** `print` changes with the models, roles and rules that decide its results. */
export type Contestant = { entrant: Entrant; model: Model; print: string };
export type Entrants = { builders: Contestant[]; reviewers: Contestant[]; drills: ModelDrill[] };

/** The project's `.millwright`, as trunk has it. */
export function ownFolder({ home, repository, trunk }: ProjectContext): string {
  return readOnBranch(home, repository, trunk, (root) => join(root, ".millwright"));
}

function definitionsWith(operator: ProjectContext, folder: string): RolesAndWorkflows {
  if (existsSync(folder) && holdsDefinitions(folder))
    return readDefinitions([operator.installation.agents, ownFolder(operator), folder], gateNames);
  const next = 'Name a folder that holds "roles" or "workflows", as .millwright does.';
  throw new Refusal(`${folder} has no role and no workflow.`, next, "input");
}

function named({ settings: { models } }: ProjectContext, name: string): Model {
  const model = models.find((one) => one.name === name);
  if (model) return model;
  const next = `Choose among: ${listed(
    models.map((one) => one.name),
    30,
  )}.`;
  throw new Refusal(`Your settings have no model "${name}".`, next, "input");
}

/** What decides a model's answers. Its limits and its price do not. */
export function printOf({ name, id, channel }: Model): unknown {
  return [name, id, { ...channel, limits: null, reserve: null, billing: null }];
}

export function entrantsFor(operator: ProjectContext, wanted: Wanted): Entrants {
  if (!(wanted.commits >= 1 && wanted.commits <= MAX_CASES))
    throw new Refusal(
      `An evaluation has 1 to ${MAX_CASES} cases.`,
      "Ask for a number in that range.",
      "input",
    );
  const asked = [...new Set(wanted.models)].map((name) => named(operator, name));
  const builders = asked.some(canBuild) ? asked.filter(canBuild) : modelsFor(operator, "builder");
  const inLine = modelsFor(operator, "reviewer");
  const reviewers = [...new Set([...inLine, ...asked.filter((model) => !canBuild(model))])];
  const variants = [
    { roles: null, definitions: operator.definitions },
    ...(wanted.roles === null
      ? []
      : [{ roles: wanted.roles, definitions: definitionsWith(operator, wanted.roles) }]),
  ];
  for (const { definitions } of variants)
    if (Object.values(definitions.workflows.get("feature")?.phases ?? {}).some(({ each }) => each))
      throw new Refusal(
        'The workflow "feature" splits a task into items, so an attempt would have no one change to judge.',
        'Take "each" out of it.',
        "input",
      );
  const contestants = (
    models: Model[],
    decides: (all: RolesAndWorkflows) => unknown,
  ): Contestant[] =>
    variants.flatMap(({ roles, definitions }) =>
      models.map((model) => ({
        entrant: { model: model.name, roles },
        model,
        print: digest([printOf(model), decides(definitions)]),
      })),
    );
  const routing = { ...operator.settings.routing };
  for (const size of sizes) routing[size] = builders;
  return {
    builders: contestants(builders, ({ roles, workflows }) => [
      [...roles.values()].map((role) => digest(role)).toSorted(),
      workflows.get("feature"),
      [...inLine, ...(operator.config.review.jury ? routing.jury : [])].map(printOf),
      { ...operator.config, ...BESIDE_THE_GATES },
    ]),
    reviewers: contestants(reviewers, ({ roles }) => roles.get("reviewer")),
    drills: modelDrillsFor({ ...operator, settings: { ...operator.settings, routing } }),
  };
}

export function reviewUsd({ settings: { budget } }: Pick<ProjectContext, "settings">): number {
  return Math.min(budget.sessionUsd, budget.taskUsd);
}

/** The names of the models that can build, and whether each is on a route that does. */
export function buildersToOffer(
  home: HomeContext,
  projectId: number,
): { name: string; isRouted: boolean }[] {
  const operator = openProject(home, projectId);
  const routed = modelsFor(operator, "builder");
  return operator.settings.models
    .filter(canBuild)
    .map((model) => ({ name: model.name, isRouted: routed.includes(model) }));
}

/** What the operator consents to, in a few sentences. */
export function costOfEvaluation(home: HomeContext, projectId: number, wanted: Wanted): string {
  const operator = openProject(home, projectId);
  const { builders, reviewers, drills } = entrantsFor(operator, wanted);
  const { routing, budget } = operator.settings;
  const others = [...routing.review, ...routing.judge, ...routing.jury];
  const { usd, cautions } = limitOf(operator, [
    ...builders.map(({ model }) => ({
      models: [model, ...others],
      maxUsd: wanted.commits * budget.taskUsd,
    })),
    ...reviewers.map(({ model }) => ({
      models: [model],
      maxUsd: wanted.commits * 2 * reviewUsd(operator),
    })),
    ...drills.map(({ model }) => ({ models: [model], maxUsd: sessionUsd(operator) })),
  ]);
  const names = (all: Contestant[]): string =>
    listed([...new Set(all.map(({ model }) => model.name))]);
  return [
    `Up to ${plural(wanted.commits, "case")} make ${plural(wanted.commits * builders.length, "task")} for ${names(builders)}, and ${plural(wanted.commits * 2 * reviewers.length, "review")} for ${names(reviewers)}.`,
    usd === null
      ? "None is billed by use."
      : `That costs at most ${dollars(usd)}, if every task spends its whole budget of ${dollars(budget.taskUsd)}, and at most ${dollars(budget.dailyUsd)} a day.`,
    ...cautions,
    "No attempt is paid for twice.",
  ].join(" ");
}
