// Reads a repository from its files. That costs no process and shares no code with the engine.
// Nothing in a simulation packs refs or objects, so the loose ones are all there is.
import { constants, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";

/** The files at the top of a tree or a folder, by name. The simulated project has no others, but its config. */
export type Tree = Record<string, string>;

export type Commit = {
  id: string;
  parent: string | undefined;
  taskIds: number[];
  /** What its trailer says of its proof. */
  proof: string | undefined;
  files: Tree;
};

const ID_BYTES = 20;

/** The engine must not take this for a read of set-up's. */
function readUnnoticed(file: string) {
  return readFileSync(file, { encoding: "utf8", flag: constants.O_NOATIME as never });
}

export function filesIn(folder: string): Tree {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== ".git")
    .map(({ name }) => name);
  return Object.fromEntries(names.map((name) => [name, readUnnoticed(join(folder, name))]));
}

/** Equal for equal trees. */
export function treeKey(files: Tree) {
  return JSON.stringify(Object.entries(files).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

export class GitReader {
  readonly #commits = new Map<string, Commit>();

  constructor(private readonly gitDir: string) {}

  /** Follows a symbolic ref. */
  at(ref: string): Commit | undefined {
    const file = join(this.gitDir, ref);
    if (!existsSync(file)) return undefined;
    const text = readFileSync(file, "utf8").trim();
    return text.startsWith("ref: ") ? this.at(text.slice("ref: ".length)) : this.commit(text);
  }

  tipOf(branch: string) {
    return this.at(`refs/heads/${branch}`)!;
  }

  /** A session's worktree has a git folder of its own. */
  headOfWorktree(folder: string) {
    return this.commit(readFileSync(join(folder, ".git", "HEAD"), "utf8").trim());
  }

  /** Oldest first. */
  history(tip: Commit): Commit[] {
    return tip.parent === undefined ? [tip] : [...this.history(this.commit(tip.parent)), tip];
  }

  commit(id: string) {
    const commit = this.#commits.get(id) ?? this.#parseCommit(id);
    this.#commits.set(id, commit);
    return commit;
  }

  #parseCommit(id: string): Commit {
    const text = this.#object(id).toString();
    const trailers = [...text.matchAll(/^Millwright-Task: (\d+)$/gm)];
    return {
      id,
      parent: /^parent (\w+)$/m.exec(text)?.[1],
      taskIds: trailers.map(([, taskId]) => Number(taskId)),
      proof: /^Millwright-Proof: (.+)$/m.exec(text)?.[1],
      files: this.#parseTree(/^tree (\w+)/.exec(text)![1]!),
    };
  }

  /** A folder shows as its id, so that one which should not be there still makes a difference. */
  #parseTree(id: string) {
    const files: Tree = {};
    for (let rest = this.#object(id); rest.length > 0;) {
      const idAt = rest.indexOf(0) + 1;
      const [mode, name = ""] = rest.toString("utf8", 0, idAt - 1).split(" ");
      const entry = rest.toString("hex", idAt, idAt + ID_BYTES);
      if (name !== ".millwright")
        files[name] = mode === "100644" ? this.#object(entry).toString() : entry;
      rest = rest.subarray(idAt + ID_BYTES);
    }
    return files;
  }

  #object(id: string) {
    const file = join(this.gitDir, "objects", id.slice(0, 2), id.slice(2));
    const bytes = inflateSync(readFileSync(file));
    return bytes.subarray(bytes.indexOf(0) + 1);
  }
}
