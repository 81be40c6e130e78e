import type { ClaudeWork } from "../../src/sessions/runners/claude/invocation";
import { claudeBinary, type ModelRequest, type Script } from "../support/scripted-model";
import { startScriptedModel, type Step } from "../support/scripted-model";
import type { Options, SessionFolder } from "./session-folder";

export const MADE_UP_KEY = "made-up-key-for-tests";

export const done: Step = { tool: "StructuredOutput", input: { status: "done" } };

export function bash(command: string): Step {
  return { tool: "Bash", input: { command, description: "Run it" } };
}

export function claude(changes: Partial<ClaudeWork> = {}): ClaudeWork {
  return {
    runner: "claude",
    program: claudeBinary,
    instructions: "You are the builder.",
    prompt: "Add a greeting.",
    access: "edit",
    model: "sonnet",
    maxTurns: 30,
    userSettings: false,
    allowance: { usd: null, price: null, stopAtUse: null, overage: false },
    outputSchema: {
      type: "object",
      properties: { status: { type: "string" } },
      required: ["status"],
    },
    ...changes,
  };
}

/** Starts the real Claude Code against a scripted model. */
export async function startClaude(
  shop: SessionFolder,
  script: Script,
  work = claude(),
  options: Options = {},
): Promise<{ id: number; requests: ModelRequest[] }> {
  const model = await startScriptedModel(script);
  shop.onClose(() => model.close());
  const env = { ANTHROPIC_BASE_URL: model.url, CLAUDE_CODE_MAX_RETRIES: "0", ...options.env };
  const secrets = { ANTHROPIC_API_KEY: MADE_UP_KEY };
  return { id: await shop.start(work, { secrets, ...options, env }), requests: model.requests };
}

/** All that the model was told in answer to one step of its script. */
export function answerTo(step: number, requests: ModelRequest[]): string {
  const messages = (requests[step + 1]?.body.messages ?? []) as { role: string }[];
  return JSON.stringify(
    messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1),
  );
}
