// Connects to a project's forge with this process's token, fetches from it and pushes to it.
import type { ForgeSettings } from "../../config/forges";
import { remoteAddress } from "../../core/pull-requests/forge";
import { Refusal } from "../../core/refusal";
import type { Tip } from "../../core/tasks/task";
import { clip, oneLine } from "../../core/text";
import type { Forge } from "../../forge/forge";
import { denied, offline } from "../../forge/errors";
import type { GitResult } from "../../git/git";
import {
  fetchBranch,
  type Push,
  pushBranch,
  type Remote,
  remoteUrl,
  upstreamRef,
} from "../../git/remote";
import { readTip } from "../../git/repository";
import type { HomeContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { rememberSignIn } from "../state/secrets";

export type Address = NonNullable<ReturnType<typeof remoteAddress>>;

/** `repository` is such as github.com/owner/name. */
export type Connection = {
  forge: Forge;
  remote: Remote;
  host: string;
  repository: string;
  fork?: { address: Address; remote: Remote; repository: string };
};

/** The same connection, for git to reach the repository that holds the tasks' branches. */
export function toBranches(connection: Connection): Connection {
  return { ...connection, remote: connection.fork?.remote ?? connection.remote };
}

const nameOf = ({ host, owner, name }: Address): string => `${host}/${owner}/${name}`.toLowerCase();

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

/** The remote that `land.fork` names. Without that, a token that cannot push uses the operator's usual one. */
async function forkOf(
  { repository, config }: Pick<ProjectContext, "config" | "repository">,
  address: Address,
  forge: Forge,
): Promise<Address | undefined> {
  const { fork, remote } = config.land;
  const settings = await repository.git.settings();
  const pushDefault = settings.findLast(({ key }) => key === "remote.pushdefault")?.value;
  const names =
    fork === undefined ? [pushDefault ?? "origin"].filter((one) => one !== remote) : [fork];
  for (const name of names) {
    const other = remoteAddress((await remoteUrl(repository, name)) ?? "");
    if (other?.host !== address.host) continue;
    const isNeeded =
      nameOf(other) !== nameOf(address) && (fork !== undefined || !(await forge.mayPush()));
    return isNeeded ? other : undefined;
  }
  if (fork === undefined) return undefined;
  throw new Refusal(
    `The project has no remote "${fork}" that names a repository on ${address.host}.`,
    'Add one with "git remote add", or correct "land.fork" in .millwright/config.yaml.',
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
  const { host } = address;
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
  const account = { ...settings, token };
  const fork = await forkOf(context, address, forgeAt(account, address));
  const placeOf = (one: Address): Pick<Connection, "remote" | "repository"> => ({
    remote: { url: `${settings.url}/${one.owner}/${one.name}.git`, token },
    repository: nameOf(one),
  });
  return {
    forge: forgeAt(account, address, fork),
    host,
    ...placeOf(address),
    fork: fork && { address: fork, ...placeOf(fork) },
  };
}

const IS_DENIED = /Authentication failed|could not read Username|error: 401/;
const IS_ANSWERED = /returned error: [34](?!08|29)|not found|\[remote rejected\]/;
const IS_OFFLINE = /unable to access|RPC failed|hung up|early EOF|timed? ?out|^$/i;

function refusalFrom({ host }: Connection, doing: string, { stderr }: GitResult): Refusal {
  const said = clip(oneLine(stderr.replaceAll(/^(fatal|error|remote): /gm, "")), 300);
  if (IS_DENIED.test(stderr)) return denied(host);
  if (IS_OFFLINE.test(stderr) && !IS_ANSWERED.test(stderr))
    return offline(host, said || "git got no answer.");
  const next = /error: 403/.test(stderr)
    ? 'If you have no write access, fork the repository and name that remote under "land.fork".'
    : "Clear what git names.";
  return new Refusal(`${host} refused ${doing}. git says: ${said}`, next);
}

/** By git folder. Two fetches at once would fight over a ref's lock. */
const lastFetches = new Map<string, Promise<unknown>>();

/** Undefined if the forge has no such branch. */
export async function fetchTip(
  { repository }: Pick<ProjectContext, "repository">,
  connection: Connection,
  branch: string,
  from?: string,
): Promise<Tip | undefined> {
  const fetch = (): Promise<GitResult> =>
    fetchBranch(repository.git, connection.remote, branch, from);
  const own = (lastFetches.get(repository.gitDir) ?? Promise.resolve()).then(fetch, fetch);
  lastFetches.set(repository.gitDir, own);
  const result = await own;
  if (result.code === 0) return readTip(repository, upstreamRef(branch));
  if (result.stderr.includes("couldn't find remote ref")) return undefined;
  throw refusalFrom(connection, `a fetch of ${branch}`, result);
}

export async function fetchTrunk(
  context: Pick<ProjectContext, "repository" | "trunk">,
  connection: Connection,
): Promise<Tip> {
  const tip = await fetchTip(context, connection, context.trunk);
  if (tip) return tip;
  throw new Refusal(
    `${connection.repository} has no branch "${context.trunk}".`,
    'Push it, or correct "trunk" in .millwright/config.yaml.',
  );
}

/** False if somebody else has pushed to the branch first. */
export async function push(
  { repository }: Pick<ProjectContext, "repository">,
  connection: Connection,
  tip: Push,
): Promise<boolean> {
  const result = await pushBranch(repository, toBranches(connection).remote, tip);
  if (result.code === 0 || result.stderr.includes("[rejected]")) return result.code === 0;
  throw refusalFrom(connection, `a push to ${tip.branch}`, result);
}
