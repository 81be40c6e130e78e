import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { remove } from "../system/remove";
import { changedFiles } from "./diffs";
import type { Git } from "./git";

/**
 * Throws the refusal that git would meet on its way from one commit to another. It would meet it
 * half-way, with some of the checkout's files written and others gone.
 */
export async function requireFilters(
  git: Git,
  gitDir: string,
  { from, to }: { from: string; to: string },
): Promise<void> {
  const { refusedFilters } = await git.guard();
  if (refusedFilters.size === 0) return;
  const files = await changedFiles(git, { base: { commit: from }, commit: to });
  const input = files.map(({ path }) => `${path}\0`).join("");
  if (input === "") return;
  const env = { GIT_INDEX_FILE: join(gitDir, `millwright-attributes-${randomUUID()}`) };
  try {
    await git.run(["read-tree", to], { env, config: ["core.splitIndex=false"] });
    const fields = await git.list(["check-attr", "--cached", "-z", "--stdin", "filter"], {
      env,
      input,
    });
    // Each file gives its path, the attribute and the value.
    const refusal = fields.flatMap(
      (name, at) => (at % 3 === 2 && refusedFilters.get(name)) || [],
    )[0];
    if (refusal) throw refusal;
  } finally {
    await remove(env.GIT_INDEX_FILE);
  }
}
