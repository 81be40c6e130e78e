// What a command has left in its worktree.
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { type Tree, treeOf } from "../../core/changes/tree";
import { pathMatcher } from "../../core/paths";
import { Refusal } from "../../core/refusal";
import { clip, listed } from "../../core/text";
import type { CheckFailure } from "../../core/verdicts/checks";
import type { Git } from "../../git/git";
import { exactPattern } from "../../git/worktree";

const MAX_SHOWN_CHARACTERS = 6000;
const MAX_OUTPUT_MB = 200;

/** A failure if the files differ from the index. `kept` paths were there before it ran. */
export async function diffLeftBy(
  git: Git,
  run: Pick<CheckFailure, "check" | "command">,
  kept: string[],
): Promise<CheckFailure | null> {
  const diff = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules"];
  const excluded = kept.map((path) => `--exclude=${exactPattern(path)}`);
  const paths = [
    ...(await git.list([...diff, "--name-only", "-z"])),
    ...(await git.list(["ls-files", "-z", "--others", "--exclude-standard", ...excluded])),
  ];
  if (paths.length === 0) return null;
  const tail = clip(await git.run(diff), MAX_SHOWN_CHARACTERS);
  return { ...run, how: `left a diff in ${listed(paths)}.`, couldNotRun: false, tail, hint: null };
}

/** Links are not followed: the engine is unconfined, and a link could lead anywhere. */
async function filesUnder(root: string, folder: string): Promise<string[]> {
  const found = await readdir(join(root, folder), { withFileTypes: true });
  const paths = found.map(async (entry) => {
    const path = folder + entry.name;
    if (entry.isFile()) return [path];
    const isSource = entry.isDirectory() && path !== ".git" && path !== "node_modules";
    return isSource ? filesUnder(root, `${path}/`) : [];
  });
  return (await Promise.all(paths)).flat();
}

export async function readOutputs(root: string, patterns: string[]): Promise<Tree> {
  const files: [string, string][] = [];
  let bytes = 0;
  for (const path of (await filesUnder(root, "")).filter(pathMatcher(patterns))) {
    bytes += (await stat(join(root, path))).size;
    if (bytes > MAX_OUTPUT_MB * 2 ** 20) {
      const because = `The build's output is over the limit of ${MAX_OUTPUT_MB} MB.`;
      throw new Refusal(because, 'Narrow "leaks.build.output" in .millwright/config.yaml.');
    }
    files.push([path, await readFile(join(root, path), "utf8")]);
  }
  return treeOf(root, Object.fromEntries(files));
}
