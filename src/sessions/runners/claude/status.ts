// Asks Claude Code itself how it stands, so that Millwright never touches a login. It calls no model.
import * as z from "zod/mini";
import { type Obstacle, unlessRefused } from "../../../core/refusal";
import { clip, oneLine } from "../../../core/text";
import { findProgram } from "../../find-program";
import { ask } from "../../preflight";
import { parseJson } from "../../read-json";
import { claudeMissing, claudeVersion } from "./program";
import { NO_PROVIDER, readProvider } from "./provider";

type ClaudeStatus = { version: string; signedIn: boolean; method: string };

const signInSchema = z.object({ loggedIn: z.boolean(), authMethod: z.optional(z.string()) });

/** It loads the settings that a session would, and so sees the same account. */
export async function claudeStatus(
  program: string,
  env: Record<string, string>,
  userSettings = false,
): Promise<ClaudeStatus | Obstacle> {
  const file = findProgram(program, env.PATH);
  if (!file) return claudeMissing(program);
  const about = await claudeVersion(file, env);
  if ("because" in about) return about;
  const provider = userSettings ? readProvider(env) : NO_PROVIDER;
  const settings = ["--setting-sources=", "--settings", JSON.stringify(provider.settings)];
  // It exits 1 when signed out, and still prints its answer.
  const signIn = await ask(file, [...settings, "auth", "status"], { ...env, ...provider.env });
  const { version } = about;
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

/** All that a session may pass, each with a value that Claude Code accepts. */
export const SESSION_FLAGS = `-p --verbose --input-format=stream-json --output-format=stream-json
  --session-id=x --no-session-persistence --resume=x --fork-session --system-prompt-snapshot=off
  --include-partial-messages --max-turns=1 --effort=low --max-budget-usd=1 --json-schema={}
  --mcp-config=x --model=x --append-system-prompt-file=x --setting-sources= --strict-mcp-config
  --settings={} --add-dir=. --plugin-dir=. --tools=Read --permission-mode=dontAsk --restricted`.split(
  /\s+/,
);

const NO_SUCH_FLAG = "--no-such-flag";

/** It names the first flag that it cannot take and stops, so one that it never has goes last. */
async function flagObstacle(
  program: string,
  env: Record<string, string>,
): Promise<Obstacle | undefined> {
  const file = findProgram(program, env.PATH) ?? program;
  const { errorText } = await ask(file, [...SESSION_FLAGS, NO_SUCH_FLAG], env);
  const [fault] = /^error: .*/m.exec(errorText) ?? [];
  if (!fault || fault.includes(NO_SUCH_FLAG)) return undefined;
  return {
    because: `This Claude Code does not take a flag that sessions need. It says: ${clip(fault, 200)}`,
    next: "Update Millwright, or set the channel's path to an earlier Claude Code.",
  };
}

export async function diagnoseClaude(
  program: string,
  env: Record<string, string>,
  userSettings: boolean,
): Promise<string | Obstacle> {
  const status = await claudeStatus(program, env, userSettings);
  if ("because" in status) return status;
  const refused = await flagObstacle(program, env);
  if (refused) return refused;
  if (status.signedIn) return `Claude Code ${status.version}, signed in (${status.method}).`;
  const mayHelp = !userSettings && unlessRefused(() => readProvider(env)) !== undefined;
  const withThem = mayHelp && (await claudeStatus(program, env, true));
  const next =
    withThem && "signedIn" in withThem && withThem.signedIn
      ? 'Your Claude Code settings name a provider. To use it, give the channel "userSettings: true".'
      : 'Run "claude" and sign in, or give the channel a keyEnv in the settings.';
  return { because: `Claude Code ${status.version} is signed out.`, next };
}
