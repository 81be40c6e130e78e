import { join } from "node:path";
import { hasOwnKey } from "../../../core/capacity/channel";
import type { Ending } from "../../../core/workflows/session";
import { httpOutcome } from "../http-failure";
import { type Endpoint, messagesApi } from "../messages-api";
import type { Runner } from "../runner";
import { type ApiCall, type ApiReport, readingsIn, readReply } from "./report";
import { unpaid, unpriced } from "../../endings";
import { contentOf } from "../../images";
import type { AgentWork } from "../../spec";
import { interruptedOutcome, startChild } from "../../supervisor/child";
import { LiveMeter } from "../../supervisor/meter";
import { plainOutput } from "../../supervisor/output";
import type { Session } from "../../supervisor/session";

const MAX_REPLY_TOKENS = 16_000;
const MIN_REPLY_TOKENS = 500;
const MAX_REPORT_LENGTH = 8 * 1024 * 1024;
/** On the low side, so that the prompt's cost is overestimated. */
const CHARACTERS_PER_TOKEN = 3;
const TOKENS_PER_IMAGE = 2500;

export const api: Runner<Endpoint> = {
  ...messagesApi,
  settingsFault: (channel) =>
    hasOwnKey(channel) || channel.billing === "free"
      ? undefined
      : "an api channel needs a keyEnv or a stored key",
  cannotBuild: "a model on an api channel has no tools",
  schemaCheck: "whileWriting",
  keylessPayer: () => "no account",
  prepare: () => ({}),
  run: runApi,
};

/** A call cannot be stopped half way, so the budget bounds it beforehand. */
function affordableReplyTokens({
  allowance: { usd, price },
  instructions,
  prompt,
  images = [],
}: AgentWork): number {
  if (usd === null || price === null || price.output === 0) return MAX_REPLY_TOKENS;
  const textTokens = (instructions.length + prompt.length) / CHARACTERS_PER_TOKEN;
  const promptUsd = (textTokens + images.length * TOKENS_PER_IMAGE) * (price.input / 1e6);
  return Math.min(MAX_REPLY_TOKENS, Math.floor((usd - promptUsd) / (price.output / 1e6)));
}

/** Runs a role as one typed call, with no tools. */
async function runApi(work: AgentWork, session: Session): Promise<Ending> {
  const maxTokens = affordableReplyTokens(work);
  if (maxTokens < MIN_REPLY_TOKENS) return unpaid({ kind: "overBudget" });
  const { model, instructions, prompt, images, outputSchema } = work;
  const call: ApiCall = {
    model,
    instructions,
    prompt: contentOf(prompt, images),
    outputSchema,
    maxTokens,
    timeoutMs: session.spec.limits.timeMs,
  };

  session.log("tool", `Ask ${model}, with no tools`);
  let printed = "";
  const stderr = plainOutput(session);
  const env = { ...session.env, ELECTRON_RUN_AS_NODE: "1", NODE_USE_ENV_PROXY: "1" };
  // This file runs as part of bin/supervise.js.
  const program = { file: process.execPath, args: [join(__dirname, "api-call.js")], env };
  const stdout = {
    longestLine: MAX_REPORT_LENGTH,
    onLines: (lines: string) => void (printed += lines),
  };
  const child = startChild(session, program, { stdin: "pipe", stdout, stderr });
  child.stdin?.end(JSON.stringify(call));

  const exit = await child.exit;
  if (exit.kind !== "exited") return unpriced(interruptedOutcome(exit, stderr.tail()));
  if (exit.code !== 0)
    return unpriced({ kind: "failed", because: "The call crashed.", tail: stderr.tail() });

  const report: ApiReport = JSON.parse(printed);
  const meter = new LiveMeter(session, work);
  meter.record({ readings: readingsIn(report.headers, Date.now()) });
  if (report.kind === "error") {
    const outcome = httpOutcome(report, Date.now());
    // A request that was refused is not billed. One that was sent and got no answer may have been.
    return report.mayBeBilled ? unpriced(outcome) : unpaid(outcome);
  }
  const reply = readReply(report.message);
  meter.record({ tokens: reply.tokens });
  session.log("speech", reply.text);
  return { ...unpriced(reply.outcome), model: reply.model };
}
