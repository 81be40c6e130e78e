// The code map, for people. Each look first brings it up to trunk.
import { Refusal } from "../../../core/refusal";
import type { Line } from "../../state/context";
import type { Answer, Question } from "../../map/answers";
import { MapCache, READ_PATIENCE_MS } from "../../map/cache";
import { type Done, runMapper } from "../../map/mapper";
import { type Slice, sliceOf } from "../../map/slice";
import { mapOf } from "../../map/refresh";
import { openSite, type Site, trunkTip } from "../../state/project-context";

export type MapSummary = Done["update"] & { trunk: string; commit: string };

async function atTrunk(
  site: Site,
  { isAfresh = false, question }: { isAfresh?: boolean; question?: Question },
): Promise<Done & { commit: string }> {
  const tip = await trunkTip(site);
  if (tip.kind !== "ready") {
    const next = 'Create it, or correct "trunk" in .millwright/config.yaml.';
    throw new Refusal(`There is no branch "${site.trunk}" to map.`, next);
  }
  const { tree, commit } = tip.value;
  const job = { file: mapOf(site), dist: site.installation.dist, tree, isInBackground: false };
  return { ...(await runMapper(site.repository.git, { ...job, isAfresh, question })), commit };
}

export async function mapSummary(
  line: Line,
  projectId: number,
  isAfresh: boolean,
): Promise<MapSummary> {
  const site = openSite(line, projectId);
  const { update, commit } = await atTrunk(site, { isAfresh });
  return { trunk: site.trunk, commit, ...update };
}

export async function askMap(line: Line, projectId: number, question: Question): Promise<Answer> {
  const { answer } = await atTrunk(openSite(line, projectId), { question });
  if (!answer) throw new Error("The code map gave no answer.");
  return answer;
}

/** What a builder would get for a task of these words. */
export async function mapSlice(line: Line, projectId: number, text: string): Promise<Slice> {
  const site = openSite(line, projectId);
  await atTrunk(site, {});
  return MapCache.with(mapOf(site), READ_PATIENCE_MS, (cache) =>
    sliceOf(cache, text, site.config.tests.paths),
  );
}
