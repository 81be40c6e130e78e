// A report as the editor and the CLI get it. It is the CLI's JSON, and so is public.
import * as z from "zod/mini";
import { costSchema } from "../capacity/cost";
import { rateSchema } from "../rates";

/** `input` includes what was read from and written to the cache. */
const tokenCountSchema = z.object({
  input: z.number(),
  output: z.number(),
  unknownSessions: z.number(),
});
export type TokenCount = z.infer<typeof tokenCountSchema>;

/** A ratio with nothing to divide by is null. */
const figuresSchema = z.object({
  tasks: z.number(),
  landed: z.number(),
  unsuccessful: z.number(),
  successRate: z.nullable(z.number()),
  cost: costSchema,
  costPerLanded: z.nullable(costSchema),
  tokens: tokenCountSchema,
  medianTimeToLandMs: z.nullable(z.number()),
});
export type Figures = z.infer<typeof figuresSchema>;

const rowSchema = z.extend(figuresSchema, { name: z.string() });
export type Row = z.infer<typeof rowSchema>;

const modelRowSchema = z.object({
  name: z.string(),
  /** The sample: ended tasks that it made an attempt at. */
  tasks: z.number(),
  isSmallSample: z.boolean(),
  /** Those that landed from an attempt of its own. */
  landed: z.number(),
  /** Those whose last attempt was another model's. */
  handedOver: z.number(),
  /** Sessions that stopped to ask. They are not attempts. */
  cleanStops: z.number(),
  attempts: z.number(),
  attemptsToGreen: z.nullable(z.number()),
  cost: costSchema,
  costPerLanded: z.nullable(costSchema),
});
export type ModelRow = z.infer<typeof modelRowSchema>;

/** For a model that a project has evaluated. All but `forecast` are of its real changes that landed. */
const forecastSchema = z.object({
  project: z.string(),
  model: z.string(),
  forecast: rateSchema,
  undone: rateSchema,
  vetoed: rateSchema,
  fixedAgain: rateSchema,
  wrong: rateSchema,
});

export const reportSchema = z.object({
  /** `days` is null for all time. Both dates are inside the period. */
  period: z.object({ days: z.nullable(z.number()), from: z.string(), to: z.string() }),
  total: figuresSchema,
  projects: z.array(rowSchema),
  channels: z.array(rowSchema),
  /** Every day of the period, oldest first. */
  days: z.array(rowSchema),
  models: z.array(modelRowSchema),
  forecasts: z.array(forecastSchema),
});
export type Report = z.infer<typeof reportSchema>;
