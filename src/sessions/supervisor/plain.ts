import { type Denial, grantHint } from "../../core/decisions/access";
import type { Obstacle } from "../../core/refusal";
import { serviceHints } from "../../core/services/wanted";
import type { Confined } from "../sandbox/confine";
import { refusedWrite } from "../sandbox/denials";
import { afterServices } from "../services/prelude";
import { isShell } from "../spec";
import { type Exit, type Program, startChild } from "./child";
import { type PlainOutput, plainOutput } from "./output";
import type { Session } from "./session";

export type PlainRun = { exit: Exit; tail: string; hint: string | null; denials?: Denial[] };

const GIT_IS_READ_ONLY =
  "The sandbox keeps git's own files read-only, and no grant opens them. Leave that step out of the command.";

const NO_SERVICES: Obstacle = {
  because: "Millwright starts services only on Linux and macOS.",
  next: 'Open the project in WSL 2 or a container, or take "services" out of the config.',
};

/** Runs a program that prints plain text, in the sandbox if the session has one. */
export function runPlain(
  program: Program,
  session: Session,
  stdin: "ignore" | number,
  output: PlainOutput = plainOutput(session),
): Promise<PlainRun> {
  const run = (whole: Program): Promise<Exit> =>
    startChild(session, whole, { stdin, stdout: output }).exit;
  return runConfined(program, session, output, run);
}

/** Has `run` start the program behind the sandbox and the services, and reads `output` for denials. */
export async function runConfined(
  program: Program,
  session: Session,
  output: PlainOutput,
  run: (whole: Program) => Promise<Exit>,
): Promise<PlainRun> {
  const { services, sandbox } = session.spec;
  if (services && process.platform === "win32") return unstartable(NO_SERVICES);
  const confined = await confineIfAsked(program, session);
  if (confined && "because" in confined) return unstartable(confined);

  const exit = await run(confined?.program ?? afterServices(program, session));
  const tail = output.tail();
  if (!confined) return { exit, tail, hint: null };

  const hasFailed = exit.kind === "exited" && exit.code !== 0;
  const obstacle = hasFailed && confined.obstacle(tail);
  if (obstacle) return unstartable(obstacle);
  // No grant gives write access to a read-only role.
  const denials = confined
    .denials(`${output.sign?.() ?? ""}\n${tail}`)
    .filter(({ grant }) => grant !== "write" || !onlyReads(session));
  const hints = [
    ...denials.map(grantHint),
    ...serviceHints(tail, services?.services ?? [], sandbox?.ports ?? []),
    ...(refusedWrite(tail) === "git" ? [GIT_IS_READ_ONLY] : []),
  ];
  const hint = hasFailed && hints.length > 0 ? hints.join(" ") : null;
  return { exit, tail, hint, denials: denials.length > 0 ? denials : undefined };
}

function onlyReads({ spec: { work } }: Session): boolean {
  return !isShell(work) && work.access !== "edit";
}

async function confineIfAsked(
  program: Program,
  session: Session,
): Promise<Confined | Obstacle | undefined> {
  const { sandbox, cwd } = session.spec;
  if (!sandbox) return undefined;
  const readOnly = onlyReads(session) ? [...sandbox.readOnly, cwd] : sandbox.readOnly;
  const { confine } = await import("../sandbox/confine");
  return confine(program, { ...sandbox, readOnly }, session);
}

function unstartable(obstacle: Obstacle): PlainRun {
  return { exit: { kind: "unstartable", obstacle }, tail: "", hint: null };
}
