// Lists, and then removes, all that Millwright has put on this machine and in each repository.
import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { Refusal, unlessBroken } from "../core/refusal";
import { isTakenOver } from "../core/tasks/take-over";
import { plural } from "../core/text";
import { hasWork } from "../engine/api/views/tasks";
import type { HomeContext } from "../engine/state/context";
import { present } from "../engine/state/presence";
import { repositoryOf, usableSettings } from "../engine/state/project-context";
import { isRepositoryMissing } from "../engine/state/repository-presence";
import { WORK_BRANCH } from "../engine/state/work-branch";
import type { Repository } from "../git/repository";
import { removeTraces, type Traces, tracesIn } from "../git/traces";
import { refsById } from "../git/work-refs";
import { removeThreads, threadOf } from "../sessions/threads";
import { folderOf, type Project } from "../store/projects";
import { remove } from "../system/remove";
import { nextSignal } from "../system/signal";
import { stopEngines } from "./background";
import { pluginFolder } from "./claude-plugin";
import { commandFile, isOurs } from "./launcher";
import { installedService, removeService } from "./service";

/** `MILLWRIGHT_HOME` may name a folder that holds other things too, so only what has our names goes. */
export function ownInHome({ home, store }: Pick<HomeContext, "home" | "store">): string[] {
  const folders = store.projects.all().map(folderOf);
  const isWorker = existsSync(join(home.state, "worker"));
  const isOwn: Record<string, (name: string) => boolean> = {
    worktrees: (name) =>
      folders.some(({ whole }) => whole === name) || /^worker$|-[\da-f]{8,}$/.test(name),
    backups: (name) => /^(daily|before-upgrade).*\.sqlite/.test(name),
    inbox: (name) => folders.some(({ tag }) => tag === name),
    demos: (name) => /^demo-\w{6}$/.test(name),
    projects: (name) => isWorker && /[\da-f]{8,}$/.test(name),
    bin: (name) => isOurs(join(home.root, "bin", name)),
  };
  const inFolders = Object.entries(isOwn).flatMap(([folder, test]) =>
    (unlessBroken(() => readdirSync(join(home.root, folder))) ?? [])
      .filter(test)
      .map((name) => join(home.root, folder, name)),
  );
  const plugin = [pluginFolder(home)].filter(existsSync);
  // The store goes last, so that a removal that is cut short can be run again.
  return [
    ...inFolders,
    ...plugin,
    home.settingsFile,
    home.sessions,
    home.runtimes,
    home.signals,
    home.state,
  ];
}

const STOP_PATIENCE_MS = 30_000;

/** `lost` is the work that exists nowhere else. */
export type Removal = { listed: string[]; lost: string[] };

type Found = { repository: Repository; traces: Traces };

async function inRepositories(context: HomeContext): Promise<Found[]> {
  const { home, store } = context;
  const projects = store.projects.all();
  const look = async (project: Project): Promise<Found> => {
    const repository = repositoryOf(context, project);
    const tasks = store.tasks.resumable(project.id);
    const own = {
      projectUids: projects.map(({ uid }) => uid),
      worktrees: home.worktrees,
      refs: tasks.flatMap(refsById),
      workBranch: WORK_BRANCH,
    };
    return { repository, traces: await tracesIn(repository, own) };
  };
  return Promise.all(projects.filter((one) => !isRepositoryMissing(one)).map(look));
}

function tracesText({ repository, traces: { worktrees, refs } }: Found): string {
  const branch = refs.get(`refs/heads/${WORK_BRANCH}`);
  const parts = [
    plural(worktrees.length, "worktree"),
    plural(refs.size - Number(branch !== undefined), "ref"),
    ...(branch ? [`the branch ${WORK_BRANCH} (${branch.slice(0, 12)})`] : []),
  ];
  return `In ${repository.root}: ${parts.join(", ")}`;
}

function lostIn({ store }: Pick<HomeContext, "store">, { id, root }: Project): string[] {
  return store.tasks
    .resumable(id)
    .filter((task) => hasWork(task) || isTakenOver(task) || task.state === "running")
    .map((task) => {
      const commit = hasWork(task) ? ` (${task.build.work?.commit.slice(0, 12)})` : "";
      return `#${task.id} ${task.title}, in ${root}${commit}`;
    });
}

/** Throws a refusal while a window would make it all again. */
export async function whatUninstallRemoves(context: HomeContext): Promise<Removal> {
  const { env, home } = context;
  if (present(home, "window").length > 0) {
    const next = "Close it, or disable the extension there, then try again.";
    throw new Refusal("An editor window is running Millwright.", next);
  }
  const found = await inRepositories(context);
  const files = [installedService(env), commandFile(env)].filter((one) => one && isOurs(one));
  const projects = context.store.projects.all();
  const inHome = ownInHome(context).map((path) => relative(home.root, path));
  const listed = [
    ...found.map(tracesText),
    ...files.map(String),
    ...projects
      .filter(isRepositoryMissing)
      .map(({ root }) => `Nothing in ${root}, which cannot be found. Its refs stay`),
    `In ${home.root}, with the settings, every task's history and the notes: ${inHome.join(", ")}`,
    "The transcripts of its own sessions in Claude Code's folder",
  ];
  return { listed, lost: projects.flatMap((project) => lostIn(context, project)) };
}

async function endSessions({ executor, home, store }: HomeContext): Promise<void> {
  const deadline = performance.now() + STOP_PATIENCE_MS;
  const ids = store.sessions.open().map(({ id }) => id);
  for (const id of ids) executor.stop(id);
  for (const id of ids)
    while (!(await executor.poll(id)) && performance.now() < deadline)
      await nextSignal(home.signals);
}

async function removeTranscripts(context: HomeContext): Promise<void> {
  const { env, home, store } = context;
  const threads = readdirSync(home.sessions).flatMap(
    (name) => threadOf(join(home.sessions, name)) ?? [],
  );
  const ofChannels = usableSettings(context)?.channels.map((one) => ({ ...env, ...one.env })) ?? [];
  await removeThreads(
    [...threads.map((one) => one.env), ...ofChannels],
    store.sessions.threadIds(),
  );
}

/** All but the home, which `removeHome` takes once the store is closed. It can be run again. */
export async function uninstallOutsideHome(context: HomeContext): Promise<void> {
  await removeService(context.env);
  await stopEngines(context.home);
  await endSessions(context);
  await removeTranscripts(context);
  for (const { repository, traces } of await inRepositories(context))
    await removeTraces(repository, traces);
  if (isOurs(commandFile(context.env))) rmSync(commandFile(context.env));
}

export async function removeHome({
  root,
  paths,
}: {
  root: string;
  paths: string[];
}): Promise<void> {
  for (const path of paths) await remove(path);
  const emptied = new Set([...paths.map(dirname), join(root, "worktrees")]);
  emptied.delete(root);
  // Each stays unless it is empty.
  for (const folder of [...emptied, root]) unlessBroken(() => rmdirSync(folder));
}
