// The boundaries that a checkout's uncommitted work crosses. It needs no store.
import { existsSync } from "node:fs";
import { configFile, readProjectConfig } from "../../../config/project-config";
import { type Fact, isAllowed } from "../../../core/decisions/facts";
import { Refusal } from "../../../core/refusal";
import { type Crossings, findCrossings } from "../../../gates/boundaries/crossings";
import { findRepository } from "../../../git/repository";
import { treeAt } from "../../../git/trees";
import { uncommittedFiles, workingTree } from "../../../git/uncommitted";
import { type Terms, TERMS_VARIABLE, termsSchema } from "../../runs/self-check";

export type BoundariesView = Pick<Crossings, "notVerified" | "tallies"> & {
  files: number;
  crossings: Fact[];
  /** Those that the task permits. */
  allowed: Fact[];
};

function termsAt(root: string, given: string | undefined): Terms {
  if (given === undefined)
    return termsSchema.parse(existsSync(configFile(root)) ? readProjectConfig(root) : {});
  try {
    return termsSchema.parse(JSON.parse(given));
  } catch {
    throw new Refusal(`${TERMS_VARIABLE} is not as Millwright set it.`, "Unset it.", "input");
  }
}

export async function boundariesAt(
  folder: string,
  env: NodeJS.ProcessEnv,
  dist: string,
): Promise<BoundariesView> {
  const { git, root } = await findRepository(folder, env);
  const { allow, ...rules } = termsAt(root, env[TERMS_VARIABLE]);
  const head = await git.attempt(["rev-parse", "--verify", "--quiet", "HEAD^{tree}"]);
  if (head.code !== 0)
    throw new Refusal("This repository has no commit to compare with.", "Make a first commit.");

  const before = treeAt(git, { tree: head.stdout.trim() });
  const files = await uncommittedFiles(git);
  const after = workingTree(root, before, files);
  const survey = { before, after, files, rules, dist };
  const { facts, notVerified, tallies } = await findCrossings(survey);
  const allowed = facts.filter(({ kind, name }) => isAllowed(allow, kind, name));
  const crossings = facts.filter((fact) => !allowed.includes(fact));
  return { files: files.length, crossings, allowed, notVerified, tallies };
}
