// What is sampled while the queue is empty, and how much each may grow.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { descendantsOf, memoryMb, openFiles, statusOf } from "../../scripts/bench/procfs";
import type { Home } from "../../src/system/home";
import type { TestMachine } from "../support/machine";
import { processesIn } from "../support/processes";
import { diskUse } from "./disk";
import type { RunningEngine } from "./engine";
import type { Measure } from "./growth";
import { sum } from "./history";
import type { Project } from "./projects";
import { tempEntries } from "./temp-folder";

/** Three for agents and one for checks, by default. A pool fills only as it is needed. */
const WORKTREES_PER_PROJECT = 4;
const TASK_REFS = /^refs\/millwright\/(ids|tasks)\//;

export function refsOf(projects: Project[]) {
  const all = projects.flatMap(({ repo }) =>
    repo.git("for-each-ref", "--format=%(refname)").split("\n"),
  );
  return {
    ofTasks: all.filter((ref) => TASK_REFS.test(ref)),
    others: all.filter((ref) => !TASK_REFS.test(ref)),
  };
}

export function processMeasures(machine: TestMachine, engine: RunningEngine): Measure[] {
  const { pid } = engine;
  const leftovers = () => {
    const own = [pid, ...descendantsOf(pid)];
    return processesIn(machine.root).filter((one) => !own.includes(one.pid));
  };
  return [
    {
      title: "Engine's heap after a collection, MB",
      limit: { growth: 2 },
      read: async () => (await engine.heapBytes()) / 2 ** 20,
    },
    {
      title: "Engine's resident memory, MB",
      limit: { growth: 25 },
      read: () => memoryMb(statusOf(pid), "VmRSS"),
    },
    { title: "Engine's open files and sockets", limit: { growth: 4 }, read: () => openFiles(pid) },
    { title: "Engine's descendants", limit: { growth: 1 }, read: () => descendantsOf(pid).length },
    { title: "Leftover processes", limit: { most: 0 }, read: () => leftovers().length },
  ];
}

export function diskMeasures(machine: TestMachine, home: Home, projects: Project[]): Measure[] {
  const inside = (folder: string) => readdirSync(folder).map((name) => join(folder, name));
  const records = projects.map(({ repo }) => join(repo.path, ".git", "worktrees"));
  const worktrees = () =>
    inside(home.worktrees)
      .flatMap(inside)
      .filter((path) => existsSync(join(path, ".git")));
  const homes = [home.root, join(machine.root, "user")];
  // A store is copied daily, and `state/work` has a bundle for each cancelled task.
  const otherFiles = () =>
    diskUse(homes, ["backups", "sessions", "state", "worktrees"]).entries +
    diskUse([home.state], ["work"]).entries;
  return [
    {
      title: "Temporary files and sockets",
      limit: { most: 0 },
      read: () => tempEntries(machine).length,
    },
    {
      title: "Worktrees",
      limit: { most: WORKTREES_PER_PROJECT * projects.length },
      read: () => Math.max(worktrees().length, records.filter(existsSync).flatMap(inside).length),
    },
    {
      title: "Files per worktree, but for the tasks' own",
      limit: { growth: 10 },
      read() {
        const all = worktrees();
        const ofTasks = diskUse(all.flatMap((path) => [join(path, "src"), join(path, "test")]));
        return (diskUse([home.worktrees, ...records]).entries - ofTasks.entries) / all.length;
      },
    },
    {
      title: "Other files in the two home folders",
      limit: { growth: 4 },
      read: otherFiles,
    },
    {
      title: "Size per worktree, kB",
      limit: { perTask: 1 },
      read: () => diskUse([home.worktrees, ...records]).kb / worktrees().length,
    },
    {
      title: "Store and code maps, kB",
      limit: { perTask: 50 },
      read: () => diskUse([home.state]).kb,
    },
    { title: "Session logs, kB", limit: { perTask: 120 }, read: () => diskUse([home.sessions]).kb },
  ];
}

export function gitMeasures(projects: Project[]): Measure[] {
  const gitDirs = projects.map(({ repo }) => join(repo.path, ".git"));
  const objects = (field: RegExp) =>
    sum(
      projects.flatMap(({ repo }) =>
        [...repo.git("count-objects", "--verbose").matchAll(field)].map(([, count]) =>
          Number(count),
        ),
      ),
    );
  return [
    {
      title: "Other files in `.git`",
      // Git's first gc in a repository adds `packed-refs`, `info/refs` and perhaps `gc.log`.
      limit: { growth: 3 * projects.length },
      read: () => diskUse(gitDirs, ["objects", "refs", "worktrees"]).entries,
    },
    { title: "Refs of no task", limit: { growth: 0 }, read: () => refsOf(projects).others.length },
    {
      title: "Refs of tasks",
      limit: { perTask: 3 },
      read: () => refsOf(projects).ofTasks.length,
    },
    {
      title: "Git objects",
      limit: { perTask: 50 },
      read: () => objects(/^(?:count|in-pack): (\d+)/gm),
    },
    {
      title: "Loose ones among them",
      limit: { perTask: 50 },
      read: () => objects(/^count: (\d+)/gm),
    },
    {
      title: "Size of `.git`, kB",
      limit: { perTask: 60 },
      read: () => diskUse(gitDirs, ["worktrees"]).kb,
    },
  ];
}
