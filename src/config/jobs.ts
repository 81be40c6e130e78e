// Scheduled jobs. They spend money unasked, so they are machine settings and no repository's.
import { Cron } from "croner";
import * as z from "zod";
import type { Timetable } from "../core/learning/schedule";
import { messageOf } from "../core/refusal";
import { text } from "./scalars";
import { mapping } from "./yaml-file";

const FIVE_FIELDS = 'expected five fields in quotes, such as "0 3 * * *"';

/** Throws if either is not valid. With no time zone it is the machine's. */
function timetableOf(cron: string, timezone: string | undefined): Timetable {
  // A job at set times runs once on the night that the clocks change, and never twice or not at all.
  const pattern = new Cron(cron, { timezone, mode: "5-part", fixedTimeRule: "no-wildcard" });
  const next = (afterMs: number): number | null =>
    pattern.nextRun(new Date(afterMs))?.getTime() ?? null;
  if (next(Date.now()) === null) throw new Error("it names no time that will ever come");
  return { schedule: [cron, timezone].filter(Boolean).join(" "), next };
}

const jobSchema = mapping({
  project: z.string().describe("The project's path, or its folder's name."),
  task: text.pipe(z.string().trim().min(1).max(300)).describe("The title of each run."),
  description: text.default("").describe("The description of each run."),
  // The library would read a text with a colon as one date, after which no settings could be read.
  cron: z
    .string(FIVE_FIELDS)
    .trim()
    .regex(/^[^:]+$/, FIVE_FIELDS)
    .describe("When it runs: five fields, in quotes."),
  timezone: z.string().optional().describe("Such as `Europe/Lisbon`. The machine's if left out."),
  workflow: z
    .string()
    .optional()
    .describe("The workflow to run. With no `role` either, it is `feature`, which lands a change."),
  role: z
    .string()
    .optional()
    .describe("Takes the first phase. With no `workflow`, it only reports."),
  skill: z
    .string()
    .regex(/^\w[\w.-]*$/, "expected a skill's name")
    .optional()
    .describe("A Claude Code skill to follow, the project's or your own."),
  items: z.array(z.string()).default([]).describe("The folders or projects for a survey."),
}).transform((job, context) => {
  try {
    return { ...job, timetable: timetableOf(job.cron, job.timezone) };
  } catch (error) {
    const key = /time ?zone/i.test(messageOf(error)) ? "timezone" : "cron";
    const message = key === "cron" ? messageOf(error) : "expected a zone such as Europe/Lisbon";
    context.addIssue({ code: "custom", path: [key], message });
    return z.NEVER;
  }
});

export const jobsSchema = z
  .record(z.string(), jobSchema)
  .default({})
  .transform((jobs) => Object.entries(jobs).map(([name, job]) => ({ name, ...job })));

export type Job = z.infer<typeof jobsSchema>[number];
