import * as z from "zod";
import { pathMatcher } from "../../core/paths";
import { Refusal } from "../../core/refusal";
import { chosenTier, classify, sizes } from "../../core/sizing";
import { freshProgress } from "../../core/task";
import { oneLine } from "../../core/text";
import { openSite } from "../site";
import { logEvent } from "../transitions";
import { command, taskId, taskIn } from "./command";

const MOST_TITLE_CHARACTERS = 300;
export const MOST_BODY_BYTES = 256 * 1024;

export const BODY_TOO_LARGE = "The description is over the limit of 256 KB.";

const phrase = (most: number): z.ZodType<string, string> =>
  z
    .string()
    .max(most, `is over the limit of ${most} characters`)
    .transform(oneLine)
    .refine((text) => text !== "", "is empty");

const input = z.object({
  title: phrase(MOST_TITLE_CHARACTERS),
  body: z
    .string()
    .refine((text) => Buffer.byteLength(text) <= MOST_BODY_BYTES, BODY_TOO_LARGE)
    .transform((text) => text.replaceAll(/\r\n?/g, "\n").trim())
    .default(""),
  workflow: z.string().default("feature"),
  priority: z.int("expected a whole number").default(0),
  after: z.array(taskId).default([]),
  size: z.enum(sizes).optional(),
  stream: phrase(100).optional(),
  criteria: z.array(phrase(2000)).max(50).default([]),
  allow: z
    .array(
      z
        .string()
        .max(500)
        .regex(/^[\w-]+:\S.*$/, "expected KIND:NAME"),
    )
    .max(50)
    .default([]),
  key: z.string().min(1).max(500).optional(),
  fixesTrunk: z.boolean().default(false),
  budgetUsd: z.number().min(0).nullable().default(null),
});

export const add = command({
  input,
  run(line, project, { body, criteria, allow, after, key, size, stream, ...rest }) {
    const { tasks } = line.store;
    const existing = key === undefined ? undefined : tasks.withKey(project.id, key);
    if (existing) return { said: `#${existing.id} already has this key.`, taskId: existing.id };

    const {
      staff: { workflows },
      config,
    } = openSite(line, project.id);
    const workflow = workflows.get(rest.workflow);
    if (!workflow) {
      const next = `Choose one of: ${[...workflows.keys()].join(", ")}.`;
      throw new Refusal(`There is no workflow "${rest.workflow}".`, next, "input");
    }
    for (const id of after) taskIn(line, project, id);

    const tier = size
      ? chosenTier(size)
      : classify({ title: rest.title, body, criteria }, pathMatcher(config.riskyPaths));
    const nowMs = line.now();
    const { id } = tasks.add(
      {
        ...rest,
        projectId: project.id,
        stream: stream ?? null,
        state: "queued",
        wait: null,
        progress: freshProgress(workflow.start, tier),
        commit: null,
        createdAtMs: nowMs,
        changedAtMs: nowMs,
      },
      key ?? null,
      { body, criteria, allow },
    );
    tasks.setDependencies(id, after);
    logEvent(line, { projectId: project.id, taskId: id }, `Queued: ${rest.title}`);
    return { said: `Queued #${id}: ${rest.title}`, taskId: id };
  },
});
