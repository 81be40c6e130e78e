// Deletes files where set-up saved a secret, as in `echo "…$NPM_TOKEN" > .npmrc`, so no builder reads it.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { isUserName } from "../../core/decisions/grants";
import { canBeSecret } from "../../core/secrets/classify";
import { formsOf } from "../../core/secrets/secret";
import { unnoticed } from "../../system/access-times";
import { remove } from "../../system/remove";
import type { Session } from "./session";

export async function scrub(folders: string[], { env, secretNames, log }: Session): Promise<void> {
  const values = secretNames
    .flatMap((name) => (isUserName(name) ? [] : (env[name] ?? [])))
    .filter(canBeSecret);
  const input = values.flatMap(formsOf).join("\n");
  if (input === "") return;
  // It follows no link, and takes the secrets through a pipe.
  const args = ["-rlF", "--null", "-D", "skip", "-f", "-", "--", ...folders.filter(existsSync)];
  const options = { input, env: { PATH: env.PATH, LC_ALL: "C" }, maxBuffer: Infinity };
  const { status, stdout, stderr, error } = unnoticed(folders, () =>
    spawnSync("grep", args, options),
  );
  for (const file of String(stdout).split("\0").filter(Boolean)) {
    await remove(file);
    log("notice", `Deleted ${file}, which held a secret of set-up's.`);
  }
  if (status === 0 || status === 1) return;
  await Promise.all(folders.map(remove));
  throw new Error(
    `What set-up made could not be searched for secrets. ${error?.message ?? String(stderr)}`,
  );
}
