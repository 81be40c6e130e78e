import * as z from "zod";
import type { Git } from "./git";

export const ABSENT = "000000";
export const SUBMODULE = "160000";

export const entryChangeSchema = z.object({
  path: z.string(),
  oldMode: z.string(),
  oldId: z.string(),
  newMode: z.string(),
  newId: z.string(),
});
export type EntryChange = z.infer<typeof entryChangeSchema>;

export const isFileMode = (mode: string): boolean => mode !== ABSENT && mode !== SUBMODULE;

/** From one commit to another, or with no `to` to the index. */
export async function entryChanges(git: Git, from: string, to?: string): Promise<EntryChange[]> {
  const [command, sides] = to
    ? ["diff-tree", ["-r", from, to]]
    : ["diff-index", ["--cached", from]];
  const args = [command, "--raw", "-z", "--no-renames", "--ignore-submodules=none", ...sides, "--"];
  const rows = (await git.run(args)).matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g);
  return [...rows].map(([, oldMode = "", newMode = "", oldId = "", newId = "", path = ""]) => {
    return { path, oldMode, oldId, newMode, newId };
  });
}
