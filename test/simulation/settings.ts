// The machine's settings and a project's config, as a scenario has them.
import type { Scenario } from "./scenario";

export const FIRST_PROJECT = "shop";
export const JOB_TITLE = "The nightly job";
export const JOB_HOUR = 3;
export const VALIDATIONS_PER_DAY = 1;

/** Each model's id is its lineage. The first reviewer on the route shares the builder's. */
const MODELS = {
  models: Object.fromEntries(
    ["north", "south"].map((id) => [id, { channel: "scripted", id, lineage: id }]),
  ),
  routing: { small: ["north"], medium: ["north"], large: ["north"], review: ["north", "south"] },
};

/** In dollars. A session usually costs a quarter. */
export function budgetOf({ features }: Scenario) {
  return features.includes("budgets")
    ? { sessionUsd: 0.5, taskUsd: 0.75, dailyUsd: 1.5 }
    : { sessionUsd: 5, taskUsd: 100, dailyUsd: 500 };
}

export function settingsOf(scenario: Scenario) {
  const { features, concurrency, job } = scenario;
  const nightly = {
    project: FIRST_PROJECT,
    task: JOB_TITLE,
    cron: `0 ${JOB_HOUR} * * *`,
    role: job === "reports" ? "reporter" : undefined,
  };
  return {
    ...MODELS,
    concurrency,
    channels: { scripted: { runner: "command", command: ["never-run"] } },
    budget: budgetOf(scenario),
    autoQueue: { enabled: features.includes("autoQueue"), validationsPerDay: VALIDATIONS_PER_DAY },
    jobs: features.includes("jobs") ? { nightly } : {},
  };
}

export function configOf({ features, setup, checks, checkConcurrency, approval }: Scenario) {
  return {
    trunk: "main",
    setup: setup === "none" ? undefined : "setup",
    checks: Object.fromEntries(checks.map((name) => [name, name])),
    retrospectives: features.includes("autoQueue") ? "always" : "off",
    // An evaluation runs so many attempts side by side, in an order that no seed decides.
    checkConcurrency: features.includes("evaluation") ? 1 : checkConcurrency,
    land: { approval },
  };
}
