// Connects to the forge that a project's remote names, with this process's token.
import type { ForgeSettings } from "../../config/forges";
import { remoteAddress } from "../../core/pull-requests/forge";
import { Refusal } from "../../core/refusal";
import type { Forge } from "../../forge/forge";
import { type Remote, remoteUrl } from "../../git/remote";
import type { HomeContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { rememberSignIn } from "../state/secrets";

export type Address = NonNullable<ReturnType<typeof remoteAddress>>;

/** `repository` is such as github.com/owner/name. */
export type Connection = { forge: Forge; remote: Remote; host: string; repository: string };

/** The token's name among the editor's stored keys. The space sets it apart from channels. */
export const storedTokenName = (host: string): string => `forge ${host}`;

export async function addressOf({
  repository,
  config,
}: Pick<ProjectContext, "config" | "repository">): Promise<Address> {
  const { remote } = config.land;
  const address = remoteAddress((await remoteUrl(repository, remote)) ?? "");
  if (address) return address;
  throw new Refusal(
    `The project has no remote "${remote}" that names a repository on a forge.`,
    'Add one with "git remote add", or correct "land.remote" in .millwright/config.yaml.',
  );
}

async function tokenFor(
  context: Pick<HomeContext, "env" | "signIn" | "storedKeys">,
  forge: ForgeSettings,
): Promise<string> {
  const { host, tokenEnv } = forge;
  const token =
    (tokenEnv && context.env[tokenEnv]?.trim()) ||
    context.storedKeys.get(storedTokenName(host)) ||
    (await context.signIn?.(forge));
  if (token) {
    rememberSignIn(host, token);
    return token;
  }
  throw new Refusal(
    `This process has no token for ${host}.`,
    tokenEnv
      ? `Set ${tokenEnv} where the engine runs, or run "Millwright: Connect Forge" in the editor.`
      : 'Run "Millwright: Connect Forge" in the editor, or give the forge a "tokenEnv" in the settings.',
  );
}

/** Throws a refusal if the operator has not allowed this forge, or has given no token. */
export async function connect(context: ProjectContext): Promise<Connection> {
  const address = await addressOf(context);
  const { host, owner, name } = address;
  const settings = context.settings.forges.find((forge) => forge.host === host);
  if (!settings) {
    throw new Refusal(
      `${host} is not among your forges, so nothing is sent to it.`,
      `Run "Millwright: Connect Forge" in the editor, or add it under "forges" in ${context.home.settingsFile}.`,
    );
  }
  const token = await tokenFor(context, settings);
  // Octokit is loaded only by those who have a forge.
  const { forgeAt } = await import("../../forge/clients");
  return {
    forge: forgeAt({ ...settings, token }, address),
    remote: { url: `${settings.url}/${owner}/${name}.git`, token },
    host,
    repository: `${host}/${owner}/${name}`.toLowerCase(),
  };
}
