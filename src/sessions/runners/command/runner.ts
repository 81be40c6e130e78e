import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { NO_TOKENS } from "../../../core/capacity/cost";
import type { Ending, Outcome } from "../../../core/workflows/session";
import { pastShim } from "../../../system/windows";
import { unpaid } from "../../endings";
import { copyImages, imagesFolder } from "../../images";
import { interruptedOutcome } from "../../supervisor/child";
import { LiveMeter } from "../../supervisor/meter";
import type { Session } from "../../supervisor/session";
import { type PlainRun, runPlain } from "../../supervisor/plain";
import { program, type ProgramSettings, type ProgramWork, withProgram } from "../program";
import type { Runner } from "../runner";
import { readResultFile, type ResultFile } from "./result-file";

export const command: Runner<ProgramSettings, { command: string[] }> = {
  ...program,
  schemaCheck: "none",
  run: (work, session) => withProgram(work, session, runCommand),
};

/** Runs any program as an agent: a prompt on its standard input, a result file back. */
async function runCommand(
  file: string,
  work: ProgramWork,
  session: Session,
  prompt: number,
): Promise<Ending> {
  const { temp } = session.spec;
  const args = work.command.slice(1);
  const schemaFile = join(temp, "schema.json");
  const resultFile = join(temp, "result.json");
  writeFileSync(schemaFile, JSON.stringify(work.outputSchema));
  const hasImages = copyImages(temp, work.images).length > 0;
  const { usd } = work.allowance;
  const env = {
    ...session.env,
    ...(usd !== null && { MILLWRIGHT_BUDGET_USD: String(usd) }),
    ...(hasImages && { MILLWRIGHT_IMAGES: imagesFolder(temp) }),
    MILLWRIGHT_SCHEMA: schemaFile,
    MILLWRIGHT_RESULT: resultFile,
  };

  const run = await runPlain(pastShim({ file, args, env }), session, prompt);
  if (run.exit.kind === "unstartable") return unpaid(interruptedOutcome(run.exit, run.tail));

  const found = readResultFile(resultFile);
  const result = found.kind === "valid" ? found.result : undefined;
  if (result?.tokens)
    new LiveMeter(session, work).record({ tokens: { ...NO_TOKENS, ...result.tokens } });
  return {
    outcome: judge(run, found, work),
    model: result?.model ?? null,
    costUsd: result?.costUsd ?? null,
    heard: [],
  };
}

function judge(
  { exit, tail, hint, denials }: PlainRun,
  found: ResultFile,
  { access }: ProgramWork,
): Outcome {
  const resumesAtMs = found.kind === "valid" ? found.result.rateLimitedUntil : undefined;
  if (exit.kind !== "exited") return interruptedOutcome(exit, tail);
  if (resumesAtMs) {
    return {
      kind: "rateLimited",
      because: "The agent reported a rate limit.",
      resumesAtMs: Date.parse(resumesAtMs),
    };
  }
  if (exit.code !== 0) {
    const because = `It exited with code ${exit.code}. ${hint ?? ""}`.trim();
    return { kind: "failed", because, tail, denials };
  }
  if (found.kind === "invalid") return { kind: "failed", because: found.because, tail };
  const output = found.kind === "valid" ? found.result.output : undefined;
  // A builder need not report, so that any coding program works unwrapped.
  const unspoken = access === "edit" ? { status: "done", summary: "" } : undefined;
  return { kind: "finished", output: output ?? unspoken, denials };
}
