// What a branch holds beyond trunk. Commands call these inside a transaction, so they are synchronous.
import type { Repository } from "./repository";

const TIMEOUT_MS = 10_000;

export type BranchCommit = { author: string; message: string };

function outputOf({ git }: Repository, ...args: string[]): string | undefined {
  return git.outputNow(args, TIMEOUT_MS)?.toString().trim();
}

/** A branch goes before a tag of the same name. */
export function commitNamed(repository: Repository, name: string): string | undefined {
  const find = (revision: string): string | undefined =>
    outputOf(repository, "rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`);
  return find(`refs/heads/${name}`) ?? find(name);
}

export function mergeBase(repository: Repository, a: string, b: string): string | undefined {
  return outputOf(repository, "merge-base", a, b);
}

/** Oldest first, without merges. */
export function commitsBeyond(
  repository: Repository,
  commit: string,
  known: string[],
): BranchCommit[] {
  const flags = ["-z", "--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8"];
  const range = [commit, ...known.map((other) => `^${other}`), "--"];
  const log = outputOf(repository, "log", ...flags, "--format=%aN <%aE>%n%B", ...range) ?? "";
  return log
    .split("\0")
    .filter(Boolean)
    .map((entry) => {
      const [author = "", ...lines] = entry.split(/\r?\n/);
      return { author, message: lines.join("\n").trim() };
    });
}
