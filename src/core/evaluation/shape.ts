// What an evaluation stores, and what it shows. The latter is the CLI's JSON, and so is public.
import * as z from "zod/mini";
import { costSchema } from "../capacity/cost";
import { ownRouteSchema } from "../capacity/own-routes";
import { sizes } from "../capacity/sizing";
import { rateSchema } from "../rates";

export const USUAL_CASES = 20;
export const MAX_CASES = 200;

/** A model by its name in the settings. `roles` is another folder of them, or null for the project's. */
const entrantSchema = z.object({ model: z.string(), roles: z.nullable(z.string()) });
export type Entrant = z.infer<typeof entrantSchema>;

const faultSchema = z.object({ path: z.string(), line: z.number(), change: z.string() });

export const caseSchema = z.object({
  commit: z.string(),
  /** The task, as its builder gets it. */
  title: z.string(),
  body: z.string(),
  /** The route that such a task would take. */
  size: z.enum(sizes),
  /** How many tests pass on the commit, if its runner says. */
  passingTests: z.nullable(z.number()),
  /** What reviewers get to find. `withoutTests` if the commit's own tests would give it away. */
  fault: z.nullable(
    z.extend(faultSchema, {
      start: z.number(),
      end: z.number(),
      text: z.string(),
      withoutTests: z.boolean(),
    }),
  ),
});
export type Case = z.infer<typeof caseSchema>;

const resultShape = { ...entrantSchema.shape, commit: z.string(), cost: costSchema };

export const attemptSchema = z.object({
  ...resultShape,
  /** Where its diff is stored. */
  key: z.string(),
  isSolved: z.boolean(),
  isSolvedInFirstRound: z.boolean(),
  /** `asked` is a red ballot. `because` says more, unless it would have landed. */
  ending: z.enum(["landed", "asked", "stopped"]),
  because: z.nullable(z.string()),
  rounds: z.number(),
  timeMs: z.number(),
});
export type Attempt = z.infer<typeof attemptSchema>;

export const reviewSchema = z.object({
  ...resultShape,
  key: z.string(),
  isFaulty: z.boolean(),
  isBlocked: z.boolean(),
  /** It blocked the change with a finding at the fault. */
  isCaught: z.boolean(),
});
export type Review = z.infer<typeof reviewSchema>;

/** It says nothing of the model, so it is in no rate, and the next evaluation tries it again, from its work if that `isKept`. */
const missSchema = z.object({ ...resultShape, because: z.string(), isKept: z.boolean() });
export type Miss = z.infer<typeof missSchema>;

export const spotCheckSchema = z.object({
  subject: z.string(),
  isPassed: z.boolean(),
  text: z.string(),
  cost: costSchema,
});
export type SpotCheck = z.infer<typeof spotCheckSchema>;

const wantedSchema = z.object({
  commits: z.number(),
  /** Empty for those on the routes. */
  models: z.array(z.string()),
  roles: z.nullable(z.string()),
});
export type Wanted = z.infer<typeof wantedSchema>;

export const runSchema = z.object({
  wanted: wantedSchema,
  /** The trunk commit whose history it reads. */
  tip: z.string(),
  date: z.string(),
  /** The names on the routes that build, as the settings had them. */
  routes: z.record(z.enum(sizes), z.array(z.string())),
  builders: z.array(entrantSchema),
  reviewers: z.array(entrantSchema),
  cases: z.array(caseSchema),
  leftOut: z.array(z.object({ commit: z.string(), because: z.string() })),
  attempts: z.array(attemptSchema),
  reviews: z.array(reviewSchema),
  notTried: z.array(missSchema),
  spotChecks: z.array(spotCheckSchema),
});
export type Run = z.infer<typeof runSchema>;

const builderSchema = z.extend(entrantSchema, {
  tried: z.number(),
  solved: z.number(),
  /** Null if any part is unknown. */
  costUsd: z.nullable(z.number()),
  cost: costSchema,
  costPerSolved: z.nullable(costSchema),
  meanRounds: z.nullable(z.number()),
  meanTimeMs: z.nullable(z.number()),
  /** `wronglyLanded` is among those that would have landed, and the others among those tried. */
  rates: z.record(z.enum(["solved", "solvedInFirstRound", "landed", "wronglyLanded"]), rateSchema),
});
export type BuilderFigures = z.infer<typeof builderSchema>;

const reviewerSchema = z.extend(entrantSchema, {
  faulty: z.number(),
  caught: z.number(),
  sound: z.number(),
  wronglyBlocked: z.number(),
  cost: costSchema,
  rates: z.record(z.enum(["caught", "wronglyBlocked"]), rateSchema),
});
export type ReviewerFigures = z.infer<typeof reviewerSchema>;

const adviceSchema = z.object({
  sentences: z.array(z.string()),
  routes: z.array(ownRouteSchema),
  /** Where it cannot tell two models apart, and more cases would. */
  moreCases: z.nullable(z.number()),
});
export type Advice = z.infer<typeof adviceSchema>;

/** `interrupted` lost its process, as to a restart, or failed to stop. Its sessions may still be running. */
const states = ["running", "interrupted", "stopped", "done"] as const;

export const evaluationSchema = z.object({
  ...z.pick(runSchema, {
    date: true,
    cases: true,
    leftOut: true,
    attempts: true,
    reviews: true,
    notTried: true,
    spotChecks: true,
  }).shape,
  state: z.enum(states),
  /** What it is doing, or why it has stopped. */
  activity: z.string(),
  builders: z.array(builderSchema),
  reviewers: z.array(reviewerSchema),
  /** Of the line as a whole, with the project's own roles. */
  wronglyLanded: rateSchema,
  cost: costSchema,
  advice: adviceSchema,
  /** Those that the project has taken, from this evaluation or an earlier one. */
  appliedRoutes: z.array(ownRouteSchema),
});
export type Evaluation = z.infer<typeof evaluationSchema>;
