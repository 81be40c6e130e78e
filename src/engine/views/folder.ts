import { existsSync } from "node:fs";
import { configFile } from "../../config/project-config";
import { Refusal } from "../../core/refusal";
import { findRepository, guessTrunk } from "../../git/repository";

export type Standing = "noRepository" | "noCommits" | "notSetUp" | "setUp";

/** How far a folder is from being a project. It needs no store, and registers nothing. */
export async function standingOf(folder: string, env: NodeJS.ProcessEnv): Promise<Standing> {
  const repository = await findRepository(folder, env).catch((error: unknown) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
  if (!repository) return "noRepository";
  if ((await guessTrunk(repository)) === undefined) return "noCommits";
  return existsSync(configFile(repository.root)) ? "setUp" : "notSetUp";
}
