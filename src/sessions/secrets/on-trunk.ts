// Which values trunk holds. Everyone who can read the repository has those, so they are no secret.
import { spawnSync } from "node:child_process";
import { linesOf } from "../../core/secrets/secret";

export type Repository = { root: string; git: { cwd: string; safeEnv(): NodeJS.ProcessEnv } };

/** The cached results for a repository, at the tree that was last searched. */
type Searched = { tree: string; isHeld: Map<string, boolean> };

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

const searched = new Map<string, Searched>();

/** Runs git synchronously, since notes are checked inside a transaction. Undefined if git fails. */
function ask({ git }: Repository, args: string[], input?: string): string | undefined {
  const { status, stdout } = spawnSync("git", ["-c", "core.fsmonitor=false", ...args], {
    cwd: git.cwd,
    env: git.safeEnv(),
    input,
    encoding: "utf8",
    maxBuffer: MAX_OUTPUT_BYTES,
    windowsHide: true,
  });
  // `git grep` gives 1 for no match.
  return status === 0 || status === 1 ? stdout : undefined;
}

/** Searching all of a large trunk after each landing would hold up the engine, so only the diff is read. */
function stillKnown(repository: Repository, tree: string): Searched["isHeld"] {
  const last = searched.get(repository.root);
  if (!last || last.tree === tree) return last?.isHeld ?? new Map();
  const options = ["-r", "-U0", "--no-ext-diff", "--no-textconv"];
  const diff = ask(repository, ["diff-tree", ...options, last.tree, tree]);
  return new Map([...last.isHeld].filter(([line]) => diff?.includes(line) === false));
}

/** `trunk` has the names of its tip, of which the first that exists counts. */
export function heldByTrunk(
  repository: Repository,
  trunk: readonly string[],
  values: readonly string[],
): Set<string> {
  if (values.length === 0) return new Set();
  const names = trunk.map((name) => `${name}^{tree}\n`).join("");
  const found = ask(repository, ["cat-file", "--batch-check"], names) ?? "";
  const tree = /^([\da-f]+) tree /m.exec(found)?.[1];
  if (!tree) return new Set();

  const isHeld = stillKnown(repository, tree);
  const unknown = [...new Set(values.flatMap(linesOf))].filter((line) => !isHeld.has(line));
  if (unknown.length > 0) {
    // The values go through a pipe, since any process can read another's arguments.
    const options = ["-FIh", "--no-color", "--no-textconv", "--no-recurse-submodules", "-f", "-"];
    const rows = ask(repository, ["grep", ...options, tree], `${unknown.join("\n")}\n`);
    for (const line of unknown) isHeld.set(line, rows?.includes(line) === true);
  }
  searched.set(repository.root, { tree, isHeld });
  return new Set(values.filter((value) => linesOf(value).every((line) => isHeld.get(line))));
}
