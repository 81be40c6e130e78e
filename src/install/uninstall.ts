// Lists, and then removes, all that Millwright has put on this machine and in each repository.
import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Refusal, unlessBroken } from "../core/refusal";
import { isTakenOver } from "../core/tasks/take-over";
import type { Task } from "../core/tasks/task";
import { plural } from "../core/text";
import { hasWork } from "../engine/api/views/tasks";
import type { HomeContext } from "../engine/state/context";
import { present } from "../engine/state/presence";
import { repositoryOf, usableSettings } from "../engine/state/project-context";
import { isRepositoryMissing } from "../engine/state/repository-presence";
import { WORK_BRANCH } from "../engine/state/work-branch";
import type { Repository } from "../git/repository";
import { removeTraces, type Traces, tracesIn } from "../git/traces";
import { workRef } from "../git/work-refs";
import { removeThreads, threadOf } from "../sessions/threads";
import type { Project } from "../store/projects";
import type { Home } from "../system/home";
import { remove } from "../system/remove";
import { nextSignal } from "../system/signal";
import { stopEngines } from "./background";
import { commandFile, isOurs } from "./launcher";
import { installedService, removeService } from "./service";

/** `MILLWRIGHT_HOME` may name a folder that holds other things too, so only these go. */
const IN_HOME = `settings.yaml backups sessions runtimes worktrees inbox projects demos
  bin/millwright bin/millwright.cmd signals state`.split(/\s+/);

const STOP_PATIENCE_MS = 30_000;

/** `lost` is the work that exists nowhere else. */
export type Removal = { listed: string[]; lost: string[] };

type Found = { repository: Repository; traces: Traces; tasks: Task[] };

async function inRepositories(context: HomeContext): Promise<Found[]> {
  const { home, store } = context;
  const projects = store.projects.all();
  const look = async (project: Project): Promise<Found> => {
    const repository = repositoryOf(context, project);
    const tasks = store.tasks.resumable(project.id);
    const own = {
      projectUids: projects.map(({ uid }) => uid),
      worktrees: home.worktrees,
      refs: tasks.map(workRef),
      workBranch: WORK_BRANCH,
    };
    return { repository, tasks, traces: await tracesIn(repository, own) };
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

function lostIn({ repository, tasks }: Found): string[] {
  return tasks
    .filter((task) => hasWork(task) || isTakenOver(task) || task.state === "running")
    .map((task) => {
      const commit = hasWork(task) ? ` (${task.build.work?.commit.slice(0, 12)})` : "";
      return `#${task.id} ${task.title}, in ${repository.root}${commit}`;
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
  const listed = [
    ...found.map(tracesText),
    ...files.map(String),
    `In ${home.root}: the settings, every task's history, the notes, logs and caches`,
    "The transcripts of its own sessions in Claude Code's folder",
  ];
  return { listed, lost: found.flatMap(lostIn) };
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

export async function removeHome({ root }: Home): Promise<void> {
  for (const name of IN_HOME) await remove(join(root, name));
  // Each stays unless it is empty.
  for (const folder of [join(root, "bin"), root].filter(existsSync))
    unlessBroken(() => rmdirSync(folder));
}
