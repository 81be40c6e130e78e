// A copy of the project that ends at a case's parent, with a store, settings and caches of its own.
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { configFile, parseProjectConfig } from "../config/project-config";
import { readSettings } from "../config/settings";
import { writeSettingsForCopy } from "../config/settings-edits";
import { editYaml } from "../config/yaml-edit";
import { storedSecretName } from "../core/decisions/grants";
import type { Route } from "../core/workflows/workflow";
import { Scratch } from "../drills/scratch";
import type { HomeContext } from "../engine/state/context";
import { openProject, type ProjectContext } from "../engine/state/project-context";
import { release } from "../engine/worktrees/pool";
import { Exchange, isOfRun } from "../git/exchange";
import { copyUntracked, isolatedCopy } from "../git/isolated";
import type { Repository } from "../git/repository";
import { cloneOf, declaredSubmodules } from "../git/submodules";
import { isolatedGrants } from "../sessions/access/host";
import { setupSecretsOf } from "../sessions/access/setup-secrets";
import type { Store } from "../store/store";
import { fingerprint } from "../system/fingerprint";
import { isWithin, real } from "../system/paths";
import { remove } from "../system/remove";
import { ownFolder } from "./entrants";

export type Terms = {
  /** The same key finds the copy again. */
  key: string;
  parent: string;
  /** Every one of `routes` has only this model. */
  model: string;
  routes: readonly Route[];
  /** Another folder of roles and workflows. */
  roles: string | null;
  /** The text of a workflow that is added, by its name. Its copy runs no set-up and no check. */
  onlyWorkflow?: { name: string; text: string };
};

export type Copy = {
  scratch: Scratch;
  home: HomeContext;
  /** Brings its settings up to date, since the operator may have raised a budget. */
  open(): ProjectContext;
};

/** Today's config, roles and workflows, in place of any that the old commit had. */
async function configure(
  operator: ProjectContext,
  { root }: Repository,
  terms: Terms,
): Promise<void> {
  const folder = join(root, ".millwright");
  const options = { recursive: true, dereference: true };
  await remove(folder);
  cpSync(ownFolder(operator), folder, options);
  for (const name of ["roles", "workflows"])
    if (terms.roles !== null && existsSync(join(terms.roles, name)))
      cpSync(join(terms.roles, name), join(folder, name), options);
  const { onlyWorkflow: only } = terms;
  if (only) {
    mkdirSync(join(folder, "workflows"), { recursive: true });
    writeFileSync(join(folder, "workflows", `${only.name}.yaml`), only.text);
  }
  editYaml(configFile(root), parseProjectConfig, (put) => {
    put(["land", "via"], "local");
    if (only) put(["checks"], "none");
  });
}

async function make(operator: ProjectContext, root: string, terms: Terms): Promise<Repository> {
  const { repository: source, trunk, config } = operator;
  const copy = await isolatedCopy(source, root, { commit: terms.parent, branch: trunk });
  await copy.git.run(["reset", "--quiet", "--hard"], { env: { GIT_LFS_SKIP_SMUDGE: "1" } });
  for (const path of (await declaredSubmodules(copy.git, terms.parent)).values())
    if (cloneOf(source, path) && existsSync(join(root, path)))
      await copy.git.run([
        "clone",
        "--quiet",
        "--no-checkout",
        "--",
        join(source.root, path),
        path,
      ]);
  await copyUntracked(source, copy, config.copy);
  await configure(operator, copy, terms);
  return copy;
}

function writeSettings(operator: ProjectContext, file: string, root: string, terms: Terms): void {
  const { settingsFile } = operator.home;
  const settings = readSettings(settingsFile);
  // Each is spelt out, since a route that is not listed follows those that build.
  const routing = Object.entries(settings.routing).map(([route, models]) => [
    route,
    terms.routes.some((one) => one === route) ? [terms.model] : models.map(({ name }) => name),
  ]);
  const grants = { [root]: isolatedGrants({ ...operator, settings }) };
  writeSettingsForCopy(settingsFile, file, { routing: Object.fromEntries(routing), grants });
}

export async function openCopy(operator: ProjectContext, terms: Terms): Promise<Copy> {
  const scratch = Scratch.kept(operator, terms.key);
  const { state, sessions, backups, settingsFile } = operator.home;
  const isolatedFrom = (): string[] => [...operator.projectFolders(), state, sessions, backups];
  const home = { ...scratch.homeContext, isolatedFrom };
  const root = join(scratch.folder, "project", basename(operator.project.root));
  // With the real project's number and name, so that a worker finds its grants and files.
  const { id, folder } = operator.project;
  const closed = operator.projectFolders();
  // The sandbox opens what is on the PATH, such as a virtual environment with today's code.
  const path = operator.project.path
    .split(delimiter)
    .filter((entry) => ![entry, real(entry)].some((one) => isWithin(one, closed)))
    .join(delimiter);
  if (home.store.projects.all().length === 0) {
    const { gitDir } = await make(operator, root, terms).catch((error: unknown) => {
      home.close();
      throw error;
    });
    home.store.projects.add({ id, folder, path, root, gitDir, defaultTrunk: operator.trunk });
  }
  for (const [name, value] of Object.entries(setupSecretsOf(operator)))
    home.storedKeys.set(storedSecretName(root, name), value);
  let written: string | undefined;
  const open = (): ProjectContext => {
    const print = fingerprint([settingsFile]);
    if (print !== written) writeSettings(operator, home.home.settingsFile, root, terms);
    written = print;
    return openProject(home, id);
  };
  return { scratch, home, open };
}

/** Call it once no session is running. */
export function releaseWorktrees(store: Store): void {
  for (const { id } of store.projects.all())
    for (const worktree of store.worktrees.ofProject(id)) release(store, worktree);
}

/** Deletes it, with what it has sent to workers. A ref that cannot be deleted only takes up room. */
export async function discard({ repository }: ProjectContext, scratch: Scratch): Promise<void> {
  const { store } = scratch.homeContext;
  await scratch.stopSessions();
  releaseWorktrees(store);
  const runs = store.remoteRuns.over();
  for (const remote of new Set(runs.map((run) => run.remote))) {
    const exchange = new Exchange(repository.git, remote);
    const isOwn = (ref: string): boolean => runs.some(({ name }) => isOfRun(ref, name));
    await exchange
      .refs()
      .then((refs) => exchange.delete([...refs.keys()].filter(isOwn)))
      .catch(() => undefined);
  }
  await scratch.close();
}
