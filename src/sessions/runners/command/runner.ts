import { lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { NO_TOKENS, tokensSchema } from "../../../core/capacity/cost";
import { messageOf } from "../../../core/refusal";
import type { Ending, Outcome } from "../../../core/workflows/session";
import { resolveShim } from "../../../system/windows";
import { unpaid } from "../../endings";
import { copyImages, imagesFolder } from "../../images";
import { interruptedOutcome } from "../../supervisor/child";
import { LiveMeter } from "../../supervisor/meter";
import { type PlainRun, runPlain } from "../../supervisor/plain";
import type { Session } from "../../supervisor/session";
import { program, type ProgramSettings, type ProgramWork, withProgram } from "../program";
import type { Runner } from "../runner";

const isTime = (text: string): boolean => !Number.isNaN(Date.parse(text));

const resultSchema = z.object(
  {
    output: z.optional(z.unknown()),
    model: z.nullish(z.string("expected text")),
    costUsd: z.nullish(z.number("expected a number").check(z.gte(0, "expected zero or more"))),
    tokens: z.nullish(z.partial(tokensSchema)),
    rateLimitedUntil: z.nullish(
      z.string("expected text").check(z.refine(isTime, "expected an ISO time")),
    ),
  },
  "expected a JSON object",
);

type ResultFile =
  | { kind: "absent" }
  | { kind: "invalid"; because: string }
  | { kind: "valid"; result: z.infer<typeof resultSchema> };

const MAX_BYTES = 1024 * 1024;

/** Reads what a `command` agent wrote to MILLWRIGHT_RESULT. */
function readResultFile(file: string): ResultFile {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return { kind: "absent" };
  // The supervisor is unconfined: a link would have it read what the agent may not.
  if (!stats.isFile()) return invalid("is not a plain file");
  if (stats.size > MAX_BYTES) return invalid("is larger than 1 MB");
  try {
    const parsed = resultSchema.safeParse(JSON.parse(new TextDecoder().decode(readFileSync(file))));
    if (parsed.success) return { kind: "valid", result: parsed.data };
    const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "));
    return invalid(`has the wrong shape (${problems.join("; ")})`);
  } catch (error) {
    return invalid(`is not JSON in UTF-8 (${messageOf(error)})`);
  }
}

function invalid(fault: string): ResultFile {
  return { kind: "invalid", because: `Its MILLWRIGHT_RESULT file ${fault}.` };
}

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

  const run = await runPlain(resolveShim({ file, args, env }), session, prompt);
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
  const { rateLimitedUntil, output } = found.kind === "valid" ? found.result : {};
  if (exit.kind !== "exited") return interruptedOutcome(exit, tail);
  if (rateLimitedUntil) {
    const because = "The agent reported a rate limit.";
    return { kind: "rateLimited", because, resumesAtMs: Date.parse(rateLimitedUntil) };
  }
  if (exit.code !== 0) {
    const because = `It exited with code ${exit.code}. ${hint ?? ""}`.trim();
    return { kind: "failed", because, tail, denials };
  }
  if (found.kind === "invalid") return { kind: "failed", because: found.because, tail };

  // A builder need not report, so that any coding program works unwrapped.
  const unspoken = access === "edit" ? { status: "done", summary: "" } : undefined;
  return { kind: "finished", output: output ?? unspoken, denials };
}
