/** The files of one commit, read on demand. */
export type Tree = {
  /** Two trees with the same id hold the same files. */
  id: string;
  /** Every file. It takes longer in a larger repository, which `read` and `list` do not. */
  paths(): Promise<string[]>;
  /** The names directly inside a folder, "" for the top. A folder's name ends in a slash. */
  list(folder: string): Promise<string[]>;
  /** The text of those among `paths` that are plain files. */
  read(paths: readonly string[]): Promise<Map<string, string>>;
};

/** A tree of texts that are not in git, such as a phase's conclusions or a build's output. */
export function treeOf(id: string, files: Record<string, string>): Tree {
  const texts = new Map(Object.entries(files));
  return {
    id,
    paths: async () => [...texts.keys()],
    async list(folder) {
      const prefix = folder === "" ? "" : `${folder}/`;
      const inside = [...texts.keys()].filter((path) => path.startsWith(prefix));
      return [...new Set(inside.map((path) => path.slice(prefix.length).replace(/\/.*/s, "/")))];
    },
    read: async (paths) => new Map([...texts].filter(([path]) => paths.includes(path))),
  };
}
