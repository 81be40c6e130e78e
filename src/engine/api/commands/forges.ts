// Connects a project's forge. This changes only the machine's settings.
import type { ForgeSettings } from "../../../config/forges";
import { addForge } from "../../../config/settings-edits";
import type { EditorSignIn } from "../../../forge/forge";
import { forgeKinds } from "../../../forge/kinds";
import { addressOf, storedTokenName } from "../../forge/connection";
import { pollForgeNow } from "../../forge/holds";
import { describeForgeAccess } from "../../learning/issue-import";
import type { HomeContext } from "../../state/context";
import { openProject } from "../../state/project-context";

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
