import type { Obstacle } from "../../core/refusal";
import type { Confined } from "../sandbox/confine";
import { type Exit, type Program, startChild } from "../supervisor/child";
import { type PlainOutput, plainOutput } from "../supervisor/output";
import type { Session } from "../supervisor/session";

export type PlainRun = { exit: Exit; tail: string; hint: string | null };

/** Runs a program that prints plain text, in the sandbox if the session has one. */
export async function runPlain(
  program: Program,
  session: Session,
  stdin: "ignore" | number,
  output: PlainOutput = plainOutput(session),
): Promise<PlainRun> {
  const confined = await confineIfAsked(program, session);
  if (confined && "because" in confined) return unstartable(confined);

  const exit = await startChild(session, confined?.program ?? program, { stdin, stdout: output })
    .exit;
  const tail = output.tail();
  if (!confined || exit.kind !== "exited" || exit.code === 0) return { exit, tail, hint: null };

  const obstacle = confined.obstacle(tail);
  return obstacle ? unstartable(obstacle) : { exit, tail, hint: confined.hint(tail) };
}

async function confineIfAsked(
  program: Program,
  session: Session,
): Promise<Confined | Obstacle | undefined> {
  const { sandbox, work, cwd } = session.spec;
  if (!sandbox) return undefined;
  const onlyReads = work.runner === "command" && work.access !== "edit";
  const readOnly = onlyReads ? [...sandbox.readOnly, cwd] : sandbox.readOnly;
  const { confine } = await import("../sandbox/confine");
  return confine(program, { ...sandbox, readOnly }, session);
}

function unstartable(obstacle: Obstacle): PlainRun {
  return { exit: { kind: "unstartable", obstacle }, tail: "", hint: null };
}
