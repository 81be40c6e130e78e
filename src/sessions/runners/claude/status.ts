import * as z from "zod/mini";
import type { Obstacle } from "../../../core/refusal";
import { clip, oneLine } from "../../../core/text";
import { findProgram } from "../../find-program";
import { ask } from "../../preflight";
import { parseJson } from "../../read-json";

type ClaudeStatus = { version: string; signedIn: boolean; method: string };

const signInSchema = z.object({ loggedIn: z.boolean(), authMethod: z.optional(z.string()) });

/** Asks Claude Code itself, so that Millwright never touches a login. It calls no model. */
export async function claudeStatus(
  program: string,
  env: Record<string, string>,
): Promise<ClaudeStatus | Obstacle> {
  const file = findProgram(program, env.PATH);
  if (!file) return claudeMissing(program);
  const [about, signIn] = await Promise.all([
    ask(file, ["--version"], env),
    // It exits 1 when signed out, and still prints its answer.
    ask(file, ["auth", "status"], env),
  ]);
  const version = /\d+\.\d+\.\d+/.exec(about.stdout)?.[0];
  const status = parseJson(signIn.stdout, signInSchema);
  if (version && status) {
    return { version, signedIn: status.loggedIn, method: status.authMethod ?? "unknown" };
  }
  const stderr = clip(oneLine((version ? signIn : about).errorText), 300);
  return {
    because: `${file} did not answer as Claude Code does. ${stderr}`.trim(),
    next: "Run `claude update`, or correct the channel's path in Millwright's settings.yaml.",
  };
}

export function claudeMissing(program: string): Obstacle {
  return {
    because: `Claude Code was not found: there is no program ${program}.`,
    next:
      "Install it with `npm install -g @anthropic-ai/claude-code`, " +
      "or set the channel's path in Millwright's settings.yaml.",
  };
}
