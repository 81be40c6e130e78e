import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { isUserName } from "../../core/decisions/grants";
import { canBeSecret } from "../../core/secrets/classify";
import { formsOf } from "../../core/secrets/secret";
import type { Ending } from "../../core/workflows/session";
import { withoutReadMarks } from "../../system/access-times";
import { remove } from "../../system/remove";
import { asOneCommand } from "../../system/windows";
import { unpaid } from "../endings";
import type { ShellWork } from "../spec";
import { interruptedOutcome, type Program } from "./child";
import { runPlain } from "./plain";
import type { Session } from "./session";

/** Deletes files where set-up saved a secret, as in `echo "…$NPM_TOKEN" > .npmrc`, so no builder reads it. */
async function scrub(folders: string[], { env, secretNames, log }: Session): Promise<void> {
  const values = secretNames
    .flatMap((name) => (isUserName(name) ? [] : (env[name] ?? [])))
    .filter(canBeSecret);
  const input = values.flatMap(formsOf).join("\n");
  if (input === "") return;
  // It follows no link, and takes the secrets through a pipe.
  const args = ["-rlF", "--null", "-D", "skip", "-f", "-", "--", ...folders.filter(existsSync)];
  const options = { input, env: { PATH: env.PATH, LC_ALL: "C" }, maxBuffer: Infinity };
  const { status, stdout, stderr, error } = withoutReadMarks(folders, () =>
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

/** Runs a project's set-up command or one of its checks. */
export async function runShell(work: ShellWork, session: Session): Promise<Ending> {
  session.log("tool", work.command);
  const program = shellProgram(work.command, session.env);
  const { exit, tail, hint, denials } = await runPlain(program, session, "ignore");
  if (work.scrubs) await scrub(work.scrubs, session);
  // A program may try a refused host again and again, until its time is up.
  if (exit.kind === "cutOff")
    return unpaid({ kind: "failed", because: exit.because, tail, denials });
  if (exit.kind !== "exited") return unpaid(interruptedOutcome(exit, tail));
  return unpaid({ kind: "exited", code: exit.code, tail, hint, denials });
}

function shellProgram(command: string, env: Record<string, string>): Program {
  if (process.platform === "win32")
    return { file: asOneCommand(command), args: [], env, shell: true };
  // One stream for both keeps errors in their place among the rest of the output.
  // A script of several lines fails when any line does, not only the last.
  return {
    file: "/bin/sh",
    args: [command.includes("\n") ? "-ec" : "-c", `exec 2>&1; ${command}`],
    env,
  };
}
