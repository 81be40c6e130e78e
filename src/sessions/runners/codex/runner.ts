// Runs the Codex CLI as an agent that only reads.
import { clip, oneLine } from "../../../core/text";
import type { Ending, Outcome } from "../../../core/workflows/session";
import { unpaid, unpriced } from "../../endings";
import { interruptedOutcome } from "../../supervisor/child";
import { LiveMeter } from "../../supervisor/meter";
import { type PlainRun, runPlain } from "../../supervisor/plain";
import type { Session } from "../../supervisor/session";
import { program, type ProgramSettings, type ProgramWork, withProgram } from "../program";
import type { Runner } from "../runner";
import { codexProgram, KEY_VARIABLES, NO_SANDBOX_CODE, parseStrictAnswer } from "./invocation";
import { Transcript } from "./transcript";

const NO_KEY: Outcome = {
  kind: "cannotRun",
  because: "The Codex channel has no key of its own.",
  next: 'Give it "keyEnv: CODEX_API_KEY" or "keyStored: true" in Millwright\'s settings.yaml.',
};

export const codex: Runner<ProgramSettings, { command: string[] }> = {
  ...program,
  settings: (types) => ({
    ...program.settings(types),
    command: program.settings(types).command.default(["codex"]),
  }),
  // Claims `command: [codex]`. Without `exec` that would open Codex's own UI, so it can mean nothing else.
  claims: ({ runner, command: [name = "", ...args] = [] }) =>
    runner === "command" &&
    /(^|[/\\])codex(\.exe)?$/i.test(name) &&
    !args.some((word) => word === "exec" || word === "e"),
  cannotBuild: "Codex is run read-only",
  schemaCheck: "whileWriting",
  run: (work, session) => withProgram(work, session, runCodex),
};

function noSandbox(stderr: string): Outcome {
  return {
    kind: "cannotRun",
    because: `Codex's own sandbox cannot start here: ${clip(oneLine(stderr), 300)}`,
    next: 'Mend what "codex sandbox true" complains of, or take Codex off the route.',
  };
}

const OUTAGE = /\bstatus:? 5\d\d\b|high demand|at capacity|stream disconnected|connection failed/i;

/** Codex reports a failure only as text. */
function failedTurn(failure: string, { tail, hint }: PlainRun): Outcome {
  const because = `Codex says: ${clip(oneLine(failure), 300)}`;
  if (failure.startsWith("Quota exceeded"))
    return { kind: "cannotRun", because, next: "Add credit to the key's account." };
  if (/\bstatus:? 429\b|rate limit|usage limit/i.test(failure))
    return { kind: "rateLimited", because, resumesAtMs: null };
  if (hint) return { kind: "cannotRun", because, next: hint };
  if (/\bstatus:? 40[134]\b/.test(failure))
    return { kind: "cannotRun", because, next: "Check the channel's key and its model's id." };
  if (OUTAGE.test(failure)) return { kind: "outage", because };
  return { kind: "failed", because, tail };
}

function outcomeOf(run: PlainRun, { failure, answer, tokens }: Transcript): Outcome {
  const { exit, tail } = run;
  if (exit.kind !== "exited") return interruptedOutcome(exit, tail);
  if (failure !== undefined) return failedTurn(failure, run);
  if (exit.code !== 0 || tokens === undefined)
    return { kind: "failed", because: `Codex exited with code ${exit.code}, unfinished.`, tail };
  try {
    return { kind: "finished", output: parseStrictAnswer(answer ?? "") };
  } catch {
    return { kind: "failed", because: "Codex's last message is not JSON.", tail: answer ?? tail };
  }
}

/** Codex reports tokens but no cost, so that needs the model's price. */
async function runCodex(
  file: string,
  work: ProgramWork,
  session: Session,
  prompt: number,
): Promise<Ending> {
  const keyVariable = KEY_VARIABLES.find((name) => session.secretNames.includes(name));
  if (keyVariable === undefined) return unpaid(NO_KEY);

  const transcript = new Transcript(session);
  const program = codexProgram(file, work, session, keyVariable);
  const run = await runPlain(program, session, prompt, transcript);
  if (run.exit.kind === "unstartable") return unpaid(interruptedOutcome(run.exit, run.tail));
  if (run.exit.kind === "exited" && run.exit.code === NO_SANDBOX_CODE)
    return unpaid(noSandbox(run.tail));
  const { tokens } = transcript;
  if (tokens) new LiveMeter(session, work).record({ tokens });
  return unpriced(outcomeOf(run, transcript));
}
