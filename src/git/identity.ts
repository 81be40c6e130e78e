// How a repository is recognised, wherever it lies.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { withoutLogins } from "../core/text";
import type { Git } from "./git";
import { remoteUrl } from "./remote";
import type { Repository } from "./repository";

/** What its clones have in common with it. */
type Origins = { firstCommit: string | null; remote: string | null };

/** It moves with the repository, and no clone or push carries it. */
export function markFile(gitDir: string, projectUid: string): string {
  return join(gitDir, "millwright", `project-${projectUid}`);
}

export function hasMark(gitDir: string, projectUid: string): boolean {
  return existsSync(markFile(gitDir, projectUid));
}

export function writeMark(gitDir: string, projectUid: string): void {
  const file = markFile(gitDir, projectUid);
  if (existsSync(file)) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    file,
    "Millwright knows this repository by this file's name, wherever it is moved.\n",
  );
}

export async function remoteOf(repository: Repository): Promise<string | null> {
  const url = await remoteUrl(repository, "origin");
  return url === undefined ? null : withoutLogins(url).replace(/\/?(\.git)?\/?$/, "");
}

export async function originsOf(repository: Repository, trunk: string): Promise<Origins> {
  const args = ["rev-list", "--first-parent", "--max-parents=0", `refs/heads/${trunk}`, "--"];
  const { stdout } = await repository.git.attempt(args);
  return { firstCommit: stdout.trim() || null, remote: await remoteOf(repository) };
}

/** Those of `ids` that the repository has. */
export async function presentAmong(git: Git, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const input = [...new Set(ids)].map((id) => `${id}\n`).join("");
  // A partial clone would ask its remote for each that it lacks.
  const options = { input, env: { GIT_NO_LAZY_FETCH: "1" } };
  const rows = await git.lines(["cat-file", "--batch-check=%(objectname)"], options);
  return new Set(rows.filter((row) => !row.endsWith(" missing")));
}
