import type { Git } from "./git";
import { entries } from "./tree-entries";

/** The symbolic links of a tree, each with the path that it holds. */
export async function linksIn(git: Git, tree: string): Promise<Map<string, string>> {
  const links = await entries(git, ["-r", tree], "120000");
  if (links.length === 0) return new Map();
  const input = links.map(({ id }) => `${id}\n`).join("");
  // The tree's own id parts the targets, since no link in it can hold that.
  const output = await git.run(["cat-file", `--batch=${tree}`], { input, isRaw: true });
  const targets = `\n${output}`.split(`\n${tree}\n`).slice(1);
  return new Map(links.map(({ path }, at) => [path, targets[at] ?? ""]));
}
