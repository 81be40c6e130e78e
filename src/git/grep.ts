import type { Git } from "./git";

/** The text files of a tree that match an extended regular expression, in any letter case. */
export async function filesWith(git: Git, tree: string, pattern: string): Promise<string[]> {
  const options = ["-lIiEz", "--no-color", "--no-textconv", "--no-recurse-submodules"];
  const { code, stdout, stderr } = await git.attempt(["grep", ...options, "-e", pattern, tree]);
  // 1 is for no match.
  if (code > 1) throw new Error(`git grep failed: ${stderr.trim()}`);
  const rows = stdout.split("\0").filter(Boolean);
  return rows.map((row) => row.slice(`${tree}:`.length));
}
