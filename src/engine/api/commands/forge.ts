// Connects a project's forge, which changes only the machine's settings, and works with its issues.
import * as z from "zod";
import type { ForgeSettings } from "../../../config/forges";
import { addForge } from "../../../config/settings-edits";
import { Refusal } from "../../../core/refusal";
import { plural } from "../../../core/text";
import type { EditorSignIn } from "../../../forge/forge";
import { forgeKinds } from "../../../forge/kinds";
import { addressOf, connect, type Connection, storedTokenName } from "../../forge/connection";
import { holdOn, isOutage, pollForgeNow, putOnHold } from "../../forge/holds";
import { fileAsIssue } from "../../forge/outbox";
import {
  describeForgeAccess,
  type Imported,
  importIssue,
  refuseReadOnlyToken,
} from "../../learning/issue-import";
import type { HomeContext } from "../../state/context";
import { openProject, type ProjectContext } from "../../state/project-context";
import { ideaIn } from "./backlog";
import { command, parsedInput, shortText } from "./command";

export type NewForge = Pick<ForgeSettings, "kind" | "url" | "tokenEnv">;

export { type EditorSignIn, forgeKinds };

/** `known` is its entry in the settings. The editor keeps its token under `keyName`. */
export type ProjectForge = { host: string; keyName: string; known: ForgeSettings | undefined };

export async function forgeOf(homeContext: HomeContext, projectId: number): Promise<ProjectForge> {
  const context = openProject(homeContext, projectId);
  const { host } = await addressOf(context);
  const known = context.settings.forges.find((forge) => forge.host === host);
  return { host, keyName: storedTokenName(host), known };
}

/** Adds the forge to the settings and reports its status. Throws a refusal if it is unusable. */
export async function allowForge(
  homeContext: HomeContext,
  projectId: number,
  host: string,
  { url, ...forge }: NewForge,
): Promise<{ said: string; landsThere: boolean }> {
  addForge(homeContext.home.settingsFile, host, {
    ...forge,
    ...(url !== `https://${host}` && { url }),
  });
  const context = openProject(homeContext, projectId);
  const said = await describeForgeAccess(context);
  homeContext.store.transaction(() => {
    for (const { id } of homeContext.store.projects.all()) pollForgeNow(homeContext.store, id);
  });
  return { said, landsThere: context.config.land.via === "pull-request" };
}

const label = shortText(100).refine(
  (name) => !name.includes(","),
  "must be one label, with no comma",
);

const requestSchema = z.object({
  numbers: z.array(z.int().positive("expected an issue's number")).max(100).default([]),
  label: label.optional(),
  isTrusted: z.boolean().default(false),
});

async function importAll(
  context: ProjectContext,
  connection: Connection,
  request: z.output<typeof requestSchema>,
  cancel?: AbortSignal,
): Promise<Imported[]> {
  const { forge, repository } = connection;
  await refuseReadOnlyToken(connection);
  const results: Imported[] = [];
  for (const number of new Set(request.numbers)) {
    if (cancel?.aborted) return results;
    const issue = await forge.issue(number);
    const said = `${repository} has no issue ${number}.`;
    const trust = { isTrusted: request.isTrusted };
    results.push(
      issue
        ? await importIssue(context, connection, issue, trust)
        : { number, task: null, isNew: false, said },
    );
  }
  for (const issue of request.label === undefined ? [] : await forge.labelled(request.label)) {
    if (cancel?.aborted) return results;
    results.push(await importIssue(context, connection, issue, { label: request.label }));
  }
  return results;
}

/** Awaits the forge, so each issue is its own transaction, and a cancel keeps those imported. */
export async function importIssues(
  homeContext: HomeContext,
  projectId: number,
  input: z.input<typeof requestSchema>,
  cancel?: AbortSignal,
): Promise<Imported[]> {
  const request = parsedInput(requestSchema, input);
  const context = openProject(homeContext, projectId);
  const limit = holdOn(homeContext, projectId);
  if (limit?.isRateLimit) throw new Refusal(limit.because, "Try again in a few minutes.");
  const connection = await connect(context);
  try {
    return await importAll(context, connection, request, cancel);
  } catch (error) {
    if (!isOutage(error) || error.what.kind === "denied") throw error;
    if (error.what.kind === "limited") putOnHold(context, error, connection.host);
    throw new Refusal(error.because, "Try again later. No issue is imported twice.");
  }
}

export const watchLabel = command({
  cli: {
    name: "issues unwatch",
    description: "stop importing by label",
    fixedInput: { label: null },
  },
  input: z.object({ label: label.nullable() }),
  run(context, project, input) {
    context.store.forgeWatches.update(project.id, { label: input.label, turnedDown: [] });
    pollForgeNow(context.store, project.id);
    if (input.label === null) return { said: "No label is watched." };
    return { said: `Issues labelled "${input.label}" are imported as they appear.` };
  },
});

export const fileIssues = command({
  cli: {
    name: "issues file",
    description: "file a plan's open tasks, or an idea, as issues",
    args: {
      stream: { syntax: "--stream <name>", help: "the plan's stream" },
      idea: { syntax: "--idea <n>", help: "the idea's number", type: "integer" },
    },
  },
  needsEngine: true,
  input: z.object({ stream: z.string().optional(), idea: z.int().optional() }),
  run(context, project, { stream, idea }) {
    const tasks = context.store.tasks.openIn(project.id).filter((task) => task.stream === stream);
    const subjects = [
      ...tasks.filter(({ parent }) => parent === null).map(({ id }) => ({ taskId: id })),
      ...(idea === undefined ? [] : [{ ideaId: ideaIn(context.store, project, idea).id }]),
    ];
    if (subjects.length === 0) {
      const because = stream ? `The stream "${stream}" has no open task.` : "Nothing was named.";
      throw new Refusal(because, "Name a plan's stream, or an idea.", "input");
    }
    const fresh = subjects.filter((subject) => fileAsIssue(context.store, project.id, subject));
    if (fresh.length === 0) return { said: "That is filed already." };
    return { said: `The engine files ${plural(fresh.length, "issue")}.` };
  },
});
