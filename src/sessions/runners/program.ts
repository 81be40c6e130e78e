import { openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import type { Ending } from "../../core/workflows/session";
import { unpaid } from "../endings";
import { findProgram } from "../find-program";
import type { AgentWork } from "../spec";
import type { Session } from "../supervisor/session";
import type { Runner } from "./runner";

export type ProgramSettings = { command: string[]; hosts: string[]; write: string[] };
export type ProgramWork = AgentWork & { command: string[] };

/** These would run the repository's code inside the program, which holds the key. */
const LOADS_CODE = /^(NODE_(OPTIONS|PATH)$|PYTHON|PERL5|RUBY(OPT|LIB)$|_?JAVA_|DENO_)/i;

export const program = {
  settings: ({ z, text }) => ({
    command: z
      .array(text)
      .min(1)
      .describe("The program and its arguments. Codex's is `[codex]` if left out."),
    hosts: z
      .array(z.string())
      .default([])
      .describe("The hosts that the program itself must reach."),
    write: z
      .array(z.string())
      .default([])
      .describe("The folders that the program itself must write to."),
  }),
  runsAnyProgram: true,
  keyVariable: ({ keyEnv }) => keyEnv ?? "MILLWRIGHT_KEY",
  keylessPayer: () => "its program's own account",
  takesVariable: (name) => !LOADS_CODE.test(name),
  needs: (channel) => channel,
  async diagnose({ command: [name = ""] }, _env, path) {
    if (await which(name, { path, nothrow: true })) return `Runs ${name}.`;
    const next = "Install it, or correct the channel's command.";
    return { because: `${name} was not found.`, next };
  },
  prepare: ({ command }) => ({ command }),
} satisfies Partial<Runner<ProgramSettings, { command: string[] }>>;

export function programMissing({ command: [name] }: ProgramWork): Ending {
  return unpaid({
    kind: "cannotRun",
    because: `The agent's program ${name} was not found, or cannot be run.`,
    next: "Install it, or correct the channel's command in Millwright's settings.yaml.",
  });
}

/** Calls `run` with the program's path, and the prompt as an open file. */
export async function withProgram(
  work: ProgramWork,
  session: Session,
  run: (file: string, work: ProgramWork, session: Session, prompt: number) => Promise<Ending>,
): Promise<Ending> {
  const file = findProgram(work.command[0] ?? "", session.env.PATH, session.spec.cwd);
  if (!file) return programMissing(work);
  const promptFile = join(session.spec.temp, "prompt.md");
  writeFileSync(promptFile, `${work.instructions}\n\n${work.prompt}`);
  // A file, because Node's pipes are sockets, which a program cannot open as /dev/stdin.
  return run(file, work, session, openSync(promptFile, "r"));
}
