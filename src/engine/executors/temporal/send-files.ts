// Pushes the files from which a worker makes its worktree.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { messageOf, type Obstacle, Refusal } from "../../../core/refusal";
import { secretsAdded } from "../../../core/secrets/in-change";
import { clip } from "../../../core/text";
import { fileDiffs } from "../../../git/diffs";
import { Exchange, sentFilesRef } from "../../../git/exchange";
import { isUnlocked } from "../../../git/git-crypt";
import { gitConfigFiles, type Repository } from "../../../git/repository";
import { siblingsOf } from "../../../git/siblings";
import { treeAt } from "../../../git/trees";
import { obstacleIn } from "../../../sessions/executors/temporal/fleet";
import type { SentFiles } from "../../../sessions/executors/temporal/protocol";
import { folderOf, type Project } from "../../../store/projects";
import { type ProjectContext, whenFilesChange } from "../../state/project-context";
import { knownSecrets } from "../../state/secrets";
import { type Halt, ready, type Step, waitFor } from "../../state/step";
import { remoteChecksKey } from "../../worktrees/commands";
import { hasBegunHere } from "../../worktrees/pool";
import type { Contents, Job } from "../../worktrees/prepare";
import { setupStamp } from "../../worktrees/set-up";
import { workerLinkOf, refreshWorkerList, type WorkerLink, workerListFile } from "./worker-list";

/** A worker's folder for the project, which its grants and its `copy` files go by. People type it. */
export function nameOnWorkers(project: Project): string {
  const name = folderOf(project).name.replaceAll(/\W+/g, "-").replace(/^-/, "");
  return `${name.slice(0, 60) || "project"}-${project.id}`;
}

/** What the project has that a push cannot carry, so a worker would check another tree. */
export function unsendableFeature({ root, gitDir }: Project): string | undefined {
  if (existsSync(join(root, ".gitmodules"))) return "submodules";
  if (isUnlocked({ gitDir })) return "git-crypt's files";
  // Git refuses a push whose history has been cut off.
  if (existsSync(join(gitDir, "shallow"))) return "a shallow history";
  const attributes = join(root, ".gitattributes");
  const namesLfs =
    existsSync(attributes) && readFileSync(attributes, "utf8").includes("filter=lfs");
  return namesLfs || existsSync(join(gitDir, "lfs", "objects")) ? "LFS files" : undefined;
}

export function waitForWorkers(
  context: Pick<ProjectContext, "home" | "repository">,
  { because, next }: Obstacle,
): Halt {
  const files = [
    workerListFile(context),
    context.home.settingsFile,
    ...gitConfigFiles(context.repository),
  ];
  return waitFor({ because, next, wake: whenFilesChange(files) });
}

/** Normalises a repository's URL for comparison. Forges ignore case. */
function normalised(url: string): string {
  const path = url.replace(/^file:\/\//, "");
  const place = existsSync(path) ? realpathSync(path) : url.replace(/^(\w+:\/\/)?([^/@]+@)?/, "");
  return place
    .toLowerCase()
    .replace(/:(\d+\/|\/)?/, "/")
    .replace(/\/?(\.git)?\/?$/, "");
}

/** Refuses the project's own remotes, since a worker that can push there could move trunk. */
export async function refuseProjectRemote(repository: Repository, remote: string): Promise<void> {
  const { stdout } = await repository.git.attempt(["remote", "--verbose"]);
  const urls = [...stdout.matchAll(/\t(.+) \(\w+\)/g)].map(([, url = ""]) => url);
  if (![repository.gitDir, ...urls].map(normalised).includes(normalised(remote))) return;
  throw new Refusal(
    `"executor.remote" is this project's own repository or one of its remotes, where a worker could move trunk.`,
    'Make a separate repository with "git init --bare", and name that in the settings.',
  );
}

async function contentsToPush(
  context: ProjectContext,
  { commit, trunk, needsSetup }: Contents,
): Promise<SentFiles> {
  const command = needsSetup ? context.config.setup : undefined;
  if (command === undefined) return { commit, trunk, setup: null };
  const stamp = await setupStamp(context, command, commit);
  const isTrunks = commit === trunk || stamp === (await setupStamp(context, command, trunk));
  return { commit, trunk, setup: { command, stamp, isTrunks } };
}

/** Work that was sent back for a secret still holds it, and the exchange would keep it for good. */
async function addsASecret(context: ProjectContext, { commit, trunk }: Contents): Promise<boolean> {
  const known = commit === trunk ? [] : knownSecrets(context);
  if (known.length === 0) return false;
  const { repository } = context;
  const matches = await secretsAdded(known, {
    files: await fileDiffs(repository, { base: { commit: trunk }, commit }),
    before: treeAt(repository.git, { tree: trunk }),
    after: treeAt(repository.git, { tree: commit }),
  });
  return matches.length > 0;
}

async function push(
  context: ProjectContext,
  name: string,
  link: WorkerLink,
  wanted: Contents,
): Promise<Step<null>> {
  const { remoteRuns } = context.store;
  const { remote } = link.settings;
  await refuseProjectRemote(context.repository, remote);
  const pushed = await contentsToPush(context, wanted);
  // On record first, so that the ref is deleted whatever becomes of this engine.
  const id =
    remoteRuns.named(name)?.id ??
    remoteRuns.add({ name, projectId: context.project.id, remote, createdAtMs: context.now() });
  try {
    const anchor = { project: nameOnWorkers(context.project), commit: pushed.trunk };
    const exchange = new Exchange(context.repository.git, remote);
    await exchange.push(pushed.commit, sentFilesRef(name), anchor);
  } catch (error) {
    return waitForWorkers(context, {
      because: `Its files cannot be pushed to ${remote} for a worker. ${clip(messageOf(error), 400)}`,
      next: 'Correct "executor.remote" in the settings, or your access to it. It is tried again by itself.',
    });
  }
  remoteRuns.update(id, { remote, pushed });
  return ready(null);
}

/** Undefined if what runs under this lease runs here. */
export async function pushForWorker(job: Job): Promise<Step<null> | undefined> {
  const { context, worktree, contents: wanted } = job;
  const { lease } = worktree;
  // Checks that were sent are followed to their end, whatever the settings say since.
  if (context.store.sessions.withKey(remoteChecksKey(worktree))) return ready(null);
  if (wanted.staysHere) return undefined;
  const link = workerLinkOf(context, context.settings);
  if (!link || hasBegunHere(lease) || unsendableFeature(context.project)) return undefined;
  if ((await siblingsOf(context.repository)).length > 0) return undefined;
  const run = context.store.remoteRuns.named(lease.id);
  if (run?.staysHere) return undefined;
  const obstacle = obstacleIn(await refreshWorkerList(context, link), link.settings);
  if (obstacle) return waitForWorkers(context, obstacle);
  const isThere = run?.pushed && run.remote === link.settings.remote;
  if (isThere) return ready(null);
  return (await addsASecret(context, wanted)) ? undefined : push(context, lease.id, link, wanted);
}
