// Git works on copies of the operator's index, so one that is killed leaves no lock on theirs.
import * as fs from "node:fs";
import { join } from "node:path";
import type { GitOptions } from "../git";
import type { CheckoutPaths } from "./journal";

export const indexOf = ({ gitDir }: CheckoutPaths): string => join(gitDir, "index");

/** A split index would have git expire the shared part that the real one still needs. */
export function onIndex(file: string, env: Record<string, string> = {}): GitOptions {
  return { env: { ...env, GIT_INDEX_FILE: file }, config: ["core.splitIndex=false"] };
}

/** Git re-reads any file that is no older than the index, so a copy must keep the original's time. */
export function dateLike(copy: string, original: string): void {
  const seconds = Math.floor(fs.statSync(original).mtimeMs / 1000);
  fs.utimesSync(copy, seconds, seconds);
}

export function copyIndex(gitDir: string, copy: string): void {
  const index = join(gitDir, "index");
  for (const left of [copy, `${copy}.lock`]) fs.rmSync(left, { force: true });
  // A repository with no files may have none.
  if (!fs.existsSync(index)) return;
  fs.copyFileSync(index, copy);
  dateLike(copy, index);
}
