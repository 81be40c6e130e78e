// One worker process: where its files lie, and what all its attempts share.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Git } from "../git/git";
import type { Repository } from "../git/repository";
import type { Home } from "../system/home";
import type { Installation } from "../system/installation";

export type WorkerContext = {
  name: string;
  /** The task queue that only this worker polls, for notes and for its logs. */
  ownQueue: string;
  /** This machine's address for the repository that trees travel through. */
  remote: string;
  /** A lock file that this process holds. Its sessions stop when it is released. */
  ownerLock: string;
  home: Home;
  installation: Installation;
  env: NodeJS.ProcessEnv;
  /** Aborts when the operator stops the worker without draining. */
  leaving: AbortSignal;
  say: (text: string) => void;
};

export type WorkerFolders = Record<
  "own" | "sdk" | "attempts" | "ownerLocks" | "worktrees" | "projects",
  string
>;

/** An engine may share the home. No session can read what is under `state`. */
export function workerFolders(home: Home): WorkerFolders {
  const own = join(home.state, "worker");
  return {
    own,
    sdk: join(own, "sdk"),
    attempts: join(own, "attempts"),
    ownerLocks: join(own, "tethers"),
    worktrees: join(home.worktrees, "worker"),
    projects: join(home.root, "projects"),
  };
}

const opened = new Map<string, Promise<Repository>>();

async function initialise(root: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const git = new Git(root, env);
  await git.run(["init", "--quiet"]);
  // A worktree of an earlier process may still be listed. Every fetch leaves objects behind.
  await git.run(["worktree", "prune"]);
  await git.attempt(["gc", "--auto", "--quiet"], {
    config: ["gc.auto=6700", "gc.autoDetach=false"],
  });
  return { git, root, gitDir: join(root, ".git") };
}

/** It has objects and no checkout. The files that `copy` names are put in it by hand. */
export function repositoryFor({ home, env }: WorkerContext, project: string): Promise<Repository> {
  const root = join(workerFolders(home).projects, project);
  const repository = opened.get(root) ?? initialise(root, env);
  opened.set(root, repository);
  repository.catch(() => opened.delete(root));
  return repository;
}
