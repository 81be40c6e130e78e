// Queries on the code map. Each first updates the map to trunk.
import { Refusal } from "../../../core/refusal";
import type { Answer, Question } from "../../map/answers";
import { MapCache, READ_TIMEOUT_MS } from "../../map/cache";
import { type Done, runMapper } from "../../map/mapper";
import { mapOf } from "../../map/refresh";
import { type Slice, sliceOf } from "../../map/slice";
import type { HomeContext } from "../../state/context";
import { openProject, type ProjectContext, trunkTip } from "../../state/project-context";

export type MapSummary = Done["update"] & { trunk: string; commit: string };

async function atTrunk(
  context: ProjectContext,
  { isAfresh = false, question }: { isAfresh?: boolean; question?: Question },
): Promise<Done & { commit: string }> {
  const tip = await trunkTip(context);
  if (tip.kind !== "ready") {
    const next = 'Create it, or correct "trunk" in .millwright/config.yaml.';
    throw new Refusal(`There is no branch "${context.trunk}" to map.`, next);
  }
  const { tree, commit } = tip.value;
  const { dist } = context.installation;
  const job = { file: mapOf(context), dist, tree, isInBackground: false };
  return { ...(await runMapper(context.repository.git, { ...job, isAfresh, question })), commit };
}

export async function mapSummary(
  homeContext: HomeContext,
  projectId: number,
  isAfresh: boolean,
): Promise<MapSummary> {
  const context = openProject(homeContext, projectId);
  const { update, commit } = await atTrunk(context, { isAfresh });
  return { trunk: context.trunk, commit, ...update };
}

export async function askMap(
  context: HomeContext,
  projectId: number,
  question: Question,
): Promise<Answer> {
  const { answer } = await atTrunk(openProject(context, projectId), { question });
  if (!answer) throw new Error("The code map gave no answer.");
  return answer;
}

/** The files that a builder would be given for a task with this text. */
export async function mapSlice(
  homeContext: HomeContext,
  projectId: number,
  text: string,
): Promise<Slice> {
  const context = openProject(homeContext, projectId);
  await atTrunk(context, {});
  return MapCache.with(mapOf(context), READ_TIMEOUT_MS, (cache) =>
    sliceOf(cache, text, context.config.tests.paths),
  );
}
