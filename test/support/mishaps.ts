// What happens to repositories and stores in ordinary life.
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openHomeContext } from "../../src/engine/state/context";
import { projectAt } from "../../src/engine/api/commands/projects";
import { installationAt } from "../../src/system/installation";
import { checkout, Repo } from "./machine";
import type { Shop } from "./shop";

export const ASKS_TO_LAND = { land: { approval: "ask" } };

export function collectGarbage(repo: Repo) {
  repo.git("reflog", "expire", "--expire-unreachable=now", "--all");
  repo.git("gc", "--quiet", "--prune=now");
}

/** As `git pull --rebase` does: every commit since `base` gets a new id. */
export function rebaseOnNews(repo: Repo, base: string) {
  repo.git("switch", "--quiet", "--detach", base);
  const theirs = repo.commit("Theirs", { "theirs.txt": "x" });
  repo.git("rebase", "--quiet", theirs, "main");
}

export function moveRepository(shop: Shop, name: string) {
  const path = join(shop.machine.root, name);
  renameSync(shop.repo.path, path);
  shop.repo = new Repo(path, shop.machine.env);
}

/** The new clone has trunk and the config, and nothing else of Millwright's. */
export function cloneAgain(shop: Shop, path = shop.repo.path) {
  const config = shop.repo.read(".millwright/config.yaml");
  const clone = join(shop.machine.root, "clone");
  shop.repo.git("clone", "--quiet", "--no-local", "--single-branch", shop.repo.path, clone);
  rmSync(shop.repo.path, { recursive: true });
  renameSync(clone, path);
  shop.repo = new Repo(path, shop.machine.env);
  shop.repo.write({ ".millwright/config.yaml": config });
}

/** Closes the store, lets `mishap` happen, and opens whatever is there then. */
export async function whileClosed(shop: Shop, mishap: () => unknown) {
  await shop.stop();
  shop.context.close();
  try {
    await mishap();
  } finally {
    const context = await openHomeContext(
      shop.machine.homeRoot,
      installationAt(checkout),
      shop.machine.env,
    );
    shop.context = { ...context, now: () => Date.now() + shop.clockOffsetMs };
    shop.projectId = (await projectAt(shop.context, shop.repo.path)).id;
  }
}

export async function approveLandings(shop: Shop) {
  for (const { id } of shop.ballots()) shop.do("vote", { ballot: id, option: "approve" });
  await shop.settle();
}

export const filesOnTrunk = ({ repo }: Shop) =>
  repo.git("ls-tree", "--name-only", "main").split("\n");
