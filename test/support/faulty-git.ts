// Has something happen just before one of the engine's git commands. Git itself is the real one.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./machine";
import type { Shop } from "./shop";

export const NO_SPACE = 'echo "fatal: write error: No space left on device" >&2; exit 128';
export const MOVING_TRUNK = "update-ref -m millwright";
export const WRITING_FILES = "read-tree -m -u";

/** `script` runs in `sh` before each command that holds `words`, until `mend` is called. It may use $GIT. */
export function beforeGit(shop: Shop, words: string, script: string, projectId = shop.projectId) {
  const { root, env } = shop.machine;
  const real = execFileSync("sh", ["-c", "command -v git"], { env, encoding: "utf8" }).trim();
  const bin = join(root, `bin-${projectId}`);
  const [armed, reached] = [join(bin, "armed"), join(bin, "reached")];
  writeFiles(bin, {
    armed: "",
    git: `#!/bin/sh
GIT='${real}' ARMED='${armed}'
case "$*" in *'${words}'*) if [ -e "$ARMED" ]; then : > '${reached}'
${script}
fi ;; esac
exec "$GIT" "$@"
`,
  });
  chmodSync(join(bin, "git"), 0o755);
  shop.context.store.projects.update(projectId, { path: `${bin}:${env.PATH}` });
  return { mend: () => rmSync(armed, { force: true }), wasReached: () => existsSync(reached) };
}
