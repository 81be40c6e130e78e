// Fetches from a forge and pushes to it. Turns git's errors into the forge's refusals.
import { Refusal } from "../../core/refusal";
import type { Tip } from "../../core/tasks/task";
import { clip, oneLine } from "../../core/text";
import { denied, offline } from "../../forge/trouble";
import type { GitResult } from "../../git/git";
import { fetchBranch, pushBranch, upstreamRef } from "../../git/remote";
import { readTip } from "../../git/repository";
import type { ProjectContext } from "../state/project-context";
import type { Connection } from "./connection";

const IS_DENIED = /Authentication failed|could not read Username|error: 401/;
const IS_ANSWERED = /returned error: [34](?!08|29)|not found|\[remote rejected\]/;
const IS_OFFLINE = /unable to access|RPC failed|hung up|early EOF|timed? ?out|^$/i;

function refusalFrom({ host }: Connection, doing: string, { stderr }: GitResult): Refusal {
  const said = clip(oneLine(stderr.replaceAll(/^(fatal|error|remote): /gm, "")), 300);
  if (IS_DENIED.test(stderr)) return denied(host);
  if (IS_OFFLINE.test(stderr) && !IS_ANSWERED.test(stderr))
    return offline(host, said || "git got no answer.");
  return new Refusal(`${host} refused ${doing}. git says: ${said}`, "Clear what git names.");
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
  tip: { branch: string; commit: string },
): Promise<boolean> {
  const result = await pushBranch(repository, connection.remote, tip);
  if (result.code === 0 || result.stderr.includes("[rejected]")) return result.code === 0;
  throw refusalFrom(connection, `a push to ${tip.branch}`, result);
}
