// Runs an ACP agent to its end. The whole program is in the sandbox, since its permission requests confine nothing.
import { PassThrough, Readable, Writable } from "node:stream";
import { ndJsonStream, RequestError } from "@agentclientprotocol/sdk";
import { messageOf } from "../../../core/refusal";
import { clip, oneLine, plural } from "../../../core/text";
import type { Ending, Outcome } from "../../../core/workflows/session";
import { resolveShim } from "../../../system/windows";
import { findProgram } from "../../find-program";
import { type Child, type Exit, interruptedOutcome, startChild } from "../../supervisor/child";
import type { Program } from "../../supervisor/child";
import { LiveMeter } from "../../supervisor/meter";
import { type PlainOutput, plainOutput } from "../../supervisor/output";
import { type PlainRun, runConfined } from "../../supervisor/plain";
import type { Session } from "../../supervisor/session";
import { type HttpFailure, httpOutcome, retryAfterMs } from "../http-failure";
import { programMissing } from "../program";
import { Conversation } from "./conversation";
import { agentSession } from "./invocation";
import { Relay } from "./relay";
import type { AcpWork } from "./runner";
import { Transcript } from "./transcript";

/** One message can hold a whole file. */
const MAX_MESSAGE_LENGTH = 8 * 1024 * 1024;
/** An agent retries by itself, some without end. The queue can give the work to another channel. */
const MAX_FAILURES_IN_A_ROW = 3;
const LONGEST_WAIT_MS = 60_000;
/** An agent also asks its model for titles and summaries. */
const REQUESTS_PER_TURN = 3;
const NEEDS_SIGN_IN = -32000;
const RATE_LIMIT = /\b429\b|rate.?limit|usage limit|quota (exceeded|exhausted)/i;

/** An agent waits for another prompt, so the supervisor ends it. */
const OVER = { kind: "cutOff", because: "Its conversation is over." } as const;

class AcpRun {
  readonly transcript: Transcript;
  readonly conversation: Conversation;
  readonly stderr: PlainOutput;
  /** Set once the supervisor or the conversation has decided how the session ends. */
  outcome: Outcome | undefined;
  /** What the conversation broke off with. */
  error: unknown;
  /** The model's requests that have failed since the last one succeeded. */
  failures: HttpFailure[] = [];
  #requests = 0;
  #child: Child | undefined;

  constructor(
    private readonly work: AcpWork,
    private readonly session: Session,
    relay: Relay,
  ) {
    this.transcript = new Transcript(session.log);
    const meter = new LiveMeter(session, work);
    this.conversation = new Conversation(work, session, this.transcript, meter);
    this.stderr = { ...plainOutput(session), sign: () => this.transcript.toolOutput };
    relay.onAnswer = (failure) => {
      this.#requests += 1;
      this.failures = failure ? [...this.failures, failure] : [];
      this.#holdToLimits();
    };
  }

  async start(program: Program): Promise<Exit> {
    const messages = new PassThrough();
    const onLines = (lines: string): void => {
      // What starts the project's services prints to the same stream.
      for (const line of lines.split("\n"))
        if (line.startsWith("{")) messages.write(`${line}\n`);
        else if (line.trim()) this.stderr.onLines(line);
    };
    const child = startChild(this.session, program, {
      stdin: "pipe",
      stdout: { longestLine: MAX_MESSAGE_LENGTH, onLines },
      stderr: this.stderr,
      onNote: (note) => this.conversation.say(note),
      askToStop: () => this.conversation.cancel(),
    });
    this.#child = child;
    const stream = ndJsonStream(
      Writable.toWeb(child.stdin ?? new PassThrough()),
      Readable.toWeb(messages) as ReadableStream<Uint8Array>,
    );
    const held = this.conversation
      .hold(stream, () => this.#holdToLimits())
      .then(
        (outcome) => this.#end(outcome),
        (error: unknown) => {
          this.error = error;
          if (error instanceof RequestError) this.#end(undefined);
        },
      );
    const exit = await child.exit;
    messages.end();
    await held;
    return exit;
  }

  #end(outcome: Outcome | undefined): void {
    this.outcome ??= outcome;
    this.#child?.interrupt(OVER);
  }

  #holdToLimits(): void {
    const { maxTurns, allowance } = this.work;
    const { calls, costUsd } = this.transcript;
    const last = this.failures.at(-1);
    const mustWait = last && (retryAfterMs(last) ?? 0) > LONGEST_WAIT_MS;
    if (last && (mustWait || this.failures.length >= MAX_FAILURES_IN_A_ROW))
      this.#end(httpOutcome(last, Date.now()));
    if (calls.size > maxTurns || this.#requests > (maxTurns + 1) * REQUESTS_PER_TURN) {
      const because = `It ran past its limit of ${plural(maxTurns, "turn")}.`;
      this.#end({ kind: "failed", because, tail: "" });
    }
    if (allowance.usd !== null && costUsd !== null && costUsd > allowance.usd)
      this.#end({ kind: "overBudget" });
  }
}

function keyAdvice({ keyVariable }: AcpWork, given: Session, relay: Relay): string {
  if (!given.secretNames.includes(keyVariable))
    return 'Give the channel a key: "keyEnv: NAME" or "keyStored: true" in Millwright\'s settings.yaml.';
  return relay.ports.size > 0
    ? "Check the channel's key."
    : "Millwright adds the key on the way to the agent's endpoint, so name that: as the channel's baseUrl, or in its env under a name that ends in URL.";
}

function brokenOff(run: AcpRun, { exit, tail, hint, denials }: PlainRun, advice: string): Outcome {
  const { error, conversation } = run;
  const said =
    error instanceof RequestError
      ? `The agent says: ${messageOf(error)} ${JSON.stringify(error.data) ?? ""}`
      : `The agent exited${exit.kind === "exited" ? ` with code ${exit.code}` : ""}, unfinished.`;
  const because = clip(oneLine(said), 500);
  const isAboutKey = error instanceof RequestError && error.code === NEEDS_SIGN_IN;
  if (isAboutKey || /\b401\b|api.?key/i.test(because))
    return { kind: "cannotRun", because, next: advice };
  if (RATE_LIMIT.test(because)) return { kind: "rateLimited", because, resumesAtMs: null };
  if (conversation.hasBegun) return { kind: "failed", because, tail, denials };
  return {
    kind: "cannotRun",
    because: `${because} ${clip(oneLine(tail), 500)}`.trim(),
    next:
      hint ??
      `Check the channel's command and its model's id. To try it, use "Run Doctor" in the editor, or "millwright doctor".`,
  };
}

function judge(run: AcpRun, ran: PlainRun, advice: string): Outcome {
  const { exit, tail, denials } = ran;
  if (exit.kind !== "exited" && exit !== OVER) return interruptedOutcome(exit, tail);
  // Some agents report a failed request as the model's last words.
  const failure = run.failures.at(-1);
  const outcome = run.outcome ?? brokenOff(run, ran, advice);
  if (failure && !run.conversation.hasResult) return httpOutcome(failure, Date.now());
  return outcome.kind === "finished" ? { ...outcome, denials } : outcome;
}

export async function runAcp(work: AcpWork, given: Session): Promise<Ending> {
  const [name = "", ...args] = work.command;
  const file = findProgram(name, given.env.PATH, given.spec.cwd);
  if (!file) return programMissing(work);

  const hasKey = given.secretNames.includes(work.keyVariable);
  const relay = new Relay(hasKey ? given.env[work.keyVariable] : undefined, given);
  const session = await agentSession(work, given, relay);
  const run = new AcpRun(work, session, relay);
  const program = resolveShim({ file, args, env: session.env });
  const ran = await runConfined(program, session, run.stderr, (whole) => run.start(whole));
  const { conversation, transcript } = run;
  transcript.endMessage();
  return {
    outcome: judge(run, ran, keyAdvice(work, given, relay)),
    model: null,
    costUsd: conversation.hasBegun ? transcript.costUsd : 0,
    heard: conversation.heard,
  };
}
