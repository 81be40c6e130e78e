// Claude Code's own interface, confined as a builder is. A terminal runs it, and no supervisor.
import { mkdirSync } from "node:fs";
import { Refusal } from "../../../core/refusal";
import { unpriced } from "../../endings";
import { findProgram } from "../../find-program";
import { writeAtomically } from "../../../system/atomic-write";
import { activityLine, makeTempFolder, sessionFiles, tempFolderFor } from "../../folder";
import { sandboxObstacle } from "../../preflight";
import { createWritableFolders } from "../../sandbox/policy";
import type { Program } from "../../supervisor/child";
import { environmentOf } from "../../supervisor/session";
import type { TerminalSession } from "../runner";
import { confinedClaude, type Terms } from "./invocation";
import { claudeMissing } from "./program";
import { claudeFolder } from "./settings-files";
import { hasTranscript } from "./transcripts";

const NO_LOG = "You ran this session yourself, so only Claude Code has its transcript.";

function programFile(program: string, env: Record<string, string>): string {
  const file = findProgram(program, env.PATH);
  if (file) return file;
  const { because, next } = claudeMissing(program);
  throw new Refusal(because, next);
}

export async function refuseUnlessRunnable(
  program: string,
  env: Record<string, string>,
  isConfined: boolean,
): Promise<void> {
  programFile(program, env);
  const obstacle = isConfined && (await sandboxObstacle(env.PATH ?? ""));
  if (obstacle) throw new Refusal(obstacle.because, obstacle.next);
}

/** The secrets are in the program's environment, and in no file. */
export async function interactiveClaude(
  { folder, secrets, ...orders }: TerminalSession,
  work: Terms & { program: string; threadId: string },
): Promise<Program> {
  const files = sessionFiles(folder);
  const spec = { ...orders.spec, temp: tempFolderFor(orders.spec.token) };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  makeTempFolder(spec.temp);
  writeAtomically(files.events, activityLine("notice", NO_LOG));
  writeAtomically(files.ending, JSON.stringify(unpriced({ kind: "finished" })));
  if (spec.sandbox) createWritableFolders(spec.sandbox);

  const env = await environmentOf(spec, secrets);
  const confined = confinedClaude(work, { files, spec, env, secretNames: Object.keys(secrets) });
  // Told to resume a thread that it lacks, Claude Code would exit and close the terminal.
  const thread = hasTranscript(claudeFolder(env), work.threadId)
    ? ["--resume", work.threadId, "--system-prompt-snapshot", "off"]
    : ["--session-id", work.threadId];
  return {
    file: programFile(work.program, env),
    args: [...thread, ...confined.args],
    env: {
      TERM: "xterm-256color",
      COLORTERM: "truecolor",
      ...confined.env,
      // With --add-dir, this loads CLAUDE.md while the repository's hooks and settings stay off.
      CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1",
    },
  };
}
