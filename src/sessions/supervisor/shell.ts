import type { Ending } from "../../core/workflows/session";
import { asOneCommand } from "../../system/windows";
import { unpaid } from "../endings";
import type { ShellWork } from "../spec";
import { interruptedOutcome, type Program } from "./child";
import type { Session } from "./session";
import { runPlain } from "./plain";
import { scrub } from "./scrub";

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
