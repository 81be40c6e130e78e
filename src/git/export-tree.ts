// A commit's files in a plain folder, for an agent of another project to read.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./repository";

const SHA_1_LENGTH = 40;

/**
 * Changes only the files that differ from the last export. It has a git folder of its own, so no
 * filter runs: encrypted files stay encrypted. A link becomes a file, and so leads nowhere.
 */
export async function exportTree(
  source: Repository,
  commit: string,
  { folder, gitDir }: { folder: string; gitDir: string },
): Promise<void> {
  const attributes = join(gitDir, "info", "attributes");
  mkdirSync(folder, { recursive: true });
  if (!existsSync(attributes)) {
    mkdirSync(join(gitDir, "info"), { recursive: true });
    const format = commit.length === SHA_1_LENGTH ? "sha1" : "sha256";
    await source.git.in(gitDir).run(["init", "--bare", `--object-format=${format}`]);
    writeFileSync(attributes, "* -filter -text -ident -working-tree-encoding\n");
  }
  const env = {
    GIT_DIR: gitDir,
    GIT_WORK_TREE: folder,
    GIT_OBJECT_DIRECTORY: join(source.gitDir, "objects"),
  };
  // The worktree's lease lets one step at a time come here, so a lock is a dead one's.
  rmSync(join(gitDir, "index.lock"), { force: true });
  await source.git
    .in(folder, { env, config: ["core.symlinks=false"] })
    .run(["read-tree", "--reset", "-u", "--no-recurse-submodules", commit]);
}
