import type { Ending } from "../../core/session";
import type { ShellWork } from "../spec";
import { interruptedOutcome, type Program, startChild } from "../supervisor/child";
import { plainOutput } from "../supervisor/output";
import { type Session, unpaid } from "../supervisor/session";

/** Runs a project's set-up command or one of its checks. */
export async function runShell(work: ShellWork, session: Session): Promise<Ending> {
  if (session.spec.sandbox) throw new Error("The sandbox is not part of this build.");
  const output = plainOutput(session);
  session.log("tool", work.command);
  const program = shellProgram(work.command, session.env);
  const exit = await startChild(session, program, {
    stdin: "ignore",
    stdout: output,
    stderr: output,
  }).exit;
  if (exit.kind !== "exited") return unpaid(interruptedOutcome(exit, output.tail()));
  return unpaid({ kind: "exited", code: exit.code, tail: output.tail(), hint: null });
}

function shellProgram(command: string, env: Record<string, string>): Program {
  if (process.platform === "win32") return { file: command, args: [], env, shell: true };
  // One stream for both keeps errors in their place among the rest of the output.
  return { file: "/bin/sh", args: ["-c", `exec 2>&1; ${command}`], env };
}
