import { openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isBareCodex } from "../../core/capacity/codex";
import { NO_TOKENS } from "../../core/capacity/cost";
import type { Ending, Outcome } from "../../core/workflows/session";
import { pastShim } from "../../system/windows";
import { unpaid } from "../endings";
import { findProgram } from "../find-program";
import { copyImages, imagesFolder } from "../images";
import type { CommandWork } from "../spec";
import { interruptedOutcome } from "../supervisor/child";
import { LiveMeter } from "../supervisor/meter";
import type { Session } from "../supervisor/session";
import { type PlainRun, runPlain } from "./plain";
import { readResultFile, type ResultFile } from "./result-file";

/** Runs any program as an agent: a prompt on its standard input, a result file back. */
export async function runCommand(work: CommandWork, session: Session): Promise<Ending> {
  const { cwd, temp } = session.spec;
  const [name = "", ...args] = work.command;
  const file = findProgram(name, session.env.PATH, cwd);
  if (!file) return unpaid(missingProgram(name));

  const promptFile = join(temp, "prompt.md");
  writeFileSync(promptFile, `${work.instructions}\n\n${work.prompt}`);
  // A file, because Node's pipes are sockets, which a program cannot open as /dev/stdin.
  const prompt = openSync(promptFile, "r");
  if (isBareCodex(work.command))
    return (await import("./codex")).runCodex(file, work, session, prompt);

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
  { access }: CommandWork,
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

function missingProgram(name: string): Outcome {
  return {
    kind: "cannotRun",
    because: `The agent's program ${name} was not found, or cannot be run.`,
    next: "Install it, or correct the channel's command in Millwright's settings.yaml.",
  };
}
