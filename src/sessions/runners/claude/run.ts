import type { Denial } from "../../../core/decisions/access";
import { sections } from "../../../core/markdown";
import type { Obstacle } from "../../../core/refusal";
import { clip, oneLine } from "../../../core/text";
import type { Ending, Outcome } from "../../../core/workflows/session";
import { remove } from "../../../system/remove";
import { resolveShim } from "../../../system/windows";
import { unpaid } from "../../endings";
import { findProgram } from "../../find-program";
import { contentOf } from "../../images";
import { sandboxObstacle, sandboxRefused } from "../../preflight";
import { MAX_DENIALS } from "../../sandbox/denials";
import { createWritableFolders } from "../../sandbox/policy";
import { type Exit, interruptedOutcome, startChild } from "../../supervisor/child";
import { LiveMeter } from "../../supervisor/meter";
import { plainOutput } from "../../supervisor/output";
import type { Session } from "../../supervisor/session";
import { adviceAfter, deniedIn } from "./advice";
import { Conversation } from "./conversation";
import { type ClaudeEvent, parseEvent } from "./events";
import { WaitingGuides } from "./guidance";
import { claudeProgram, type ClaudeWork, confinementOf } from "./invocation";
import { serverTemps } from "./mcp";
import { narrate } from "./narration";
import { claudeMissing, claudeVersion } from "./program";
import { costOf, isModelReply, outcomeOf, recordEvent, type RunRecord } from "./run-record";
import { withServicesBeside } from "./services";
import { UsageReader, withoutEarlierUse } from "./usage";

/** One event can hold a whole file or picture. */
const MAX_EVENT_LENGTH = 8 * 1024 * 1024;
/** How long Claude Code may stay after its result. */
const LINGER_MS = 3000;

/** Runs the operator's own Claude Code, headless. */
export async function runClaude(work: ClaudeWork, session: Session): Promise<Ending> {
  const path = session.env.PATH ?? "";
  const file = findProgram(work.program, path);
  if (!file) return unpaid({ kind: "cannotRun", ...claudeMissing(work.program) });
  const about = await claudeVersion(file, session.spec.env);
  if ("because" in about) return unpaid({ kind: "cannotRun", ...about });

  const confinement = confinementOf(work, session);
  if (confinement) {
    // Claude Code would find out only at its first command, after paying for the turns before it.
    const obstacle = await sandboxObstacle(path);
    if (obstacle) return unpaid({ kind: "cannotRun", ...obstacle });
    createWritableFolders(confinement);
  }
  const ending = await converse(file, work, session);
  const isUnknownThread = work.resumes && ending.outcome.kind === "failed" && ending.model === null;
  if (!isUnknownThread) return ending;
  session.log("notice", "Claude Code no longer has the earlier session, so it gets the exchange.");
  return converse(file, { ...work, resumes: undefined }, session);
}

async function converse(file: string, work: ClaudeWork, given: Session): Promise<Ending> {
  const session = await withServicesBeside(work, given);
  if ("because" in session) return unpaid({ kind: "cannotRun", ...session });
  const confinement = confinementOf(work, session);
  let record: RunRecord = { model: null };
  let obstacle: Obstacle | undefined;
  let breach: Outcome | undefined;
  const denials: Denial[] = [];
  const meter = new LiveMeter(session, work);
  const usage = new UsageReader(work.model);
  const guides = new WaitingGuides(work.guides ?? [], session.spec.cwd);
  const asOwnUse = withoutEarlierUse();
  let linger: NodeJS.Timeout | undefined;

  const onEvent = (event: ClaudeEvent): void => {
    record = recordEvent(record, event);
    for (const { kind, text } of narrate(event, session.spec.cwd)) session.log(kind, text);

    const used = usage.read(event, meter.value, Date.now());
    if (used) meter.record(used);

    if (confinement) obstacle ??= sandboxFailure(event);
    if (obstacle) child.interrupt({ kind: "unstartable", obstacle });

    if (event.type === "control_request") {
      const calls = event.request.input?.tool_calls ?? [];
      denials.unshift(...calls.flatMap((call) => deniedIn(call, confinement)));
      breach = meter.breach();
      if (breach) conversation.halt(event.request_id);
      else {
        const advice = adviceAfter(calls, work.access, confinement) ?? "";
        conversation.advise(event.request_id, sections(advice, guides.after(calls)));
      }
    } else if (event.type === "command_lifecycle" && event.state === "started") {
      conversation.messageStarted(event.command_uuid);
    } else if (isModelReply(event)) {
      conversation.modelReplied();
      const { heard } = conversation;
      if (heard.length > (meter.value.heard?.length ?? 0)) meter.record({ heard: [...heard] });
    } else if (event.type === "result") {
      // A note that came during the last request gets a turn of its own, which needs the pipe.
      if (breach || !conversation.hasQueuedNotes()) conversation.end();
      linger = setTimeout(
        () => child.interrupt({ kind: "cutOff", because: "It did not exit." }),
        LINGER_MS,
      );
    }
    if (!record.result) clearTimeout(linger);
  };

  const stderr = plainOutput(session);
  const child = startChild(session, resolveShim(claudeProgram(file, work, session)), {
    stdin: "pipe",
    stdout: {
      longestLine: MAX_EVENT_LENGTH,
      onLines: (lines) =>
        lines
          .split("\n")
          .flatMap((line) => parseEvent(line) ?? [])
          .map((event) => (work.resumes ? asOwnUse(event) : event))
          .forEach(onEvent),
    },
    stderr,
    onNote: (note) => {
      if (conversation.say(note)) session.log("operator", note.text);
    },
  });
  const conversation = new Conversation(child.stdin);
  conversation.begin(contentOf(work.resumes?.prompt ?? work.prompt, work.images));

  const exit = await child.exit;
  clearTimeout(linger);
  await Promise.all(serverTemps(session, work.mcp).map(remove));
  // The process may have exited before we read the error.
  const end: Exit = obstacle ? { kind: "unstartable", obstacle } : exit;
  const judged = breach ? judgeHalted(breach, record) : judge(end, record, stderr.tail());
  const wasDenied = judged.kind === "finished" && denials.length > 0;
  const outcome = wasDenied ? { ...judged, denials: denials.slice(0, MAX_DENIALS) } : judged;
  return { outcome, model: record.model, costUsd: costOf(record), heard: conversation.heard };
}

/** Left alone, a run whose every command is refused still ends in success. */
function sandboxFailure(event: ClaudeEvent): Obstacle | undefined {
  if (event.type !== "system") return undefined;
  if (event.tag === "sandbox_commands_refused") return sandboxRefused(event.content ?? event.tag);
  const isOff = event.subtype === "init" && event.sandbox_enabled === false;
  return isOff ? sandboxRefused("Claude Code started without it.") : undefined;
}

/** The last call before the halt may have been the result itself. */
function judgeHalted(breach: Outcome, { result }: RunRecord): Outcome {
  const output = result?.structured_output;
  return output === undefined ? breach : { kind: "finished", output };
}

function judge(exit: Exit, record: RunRecord, tail: string): Outcome {
  if (exit.kind === "unstartable") return interruptedOutcome(exit, tail);
  // A result counts however the process ended afterwards.
  const reported = outcomeOf(record, tail);
  if (reported) return reported;
  if (exit.kind !== "exited") return interruptedOutcome(exit, tail);
  if (record.model !== null) {
    return {
      kind: "failed",
      because: `Claude Code exited with code ${exit.code} and no result.`,
      tail,
    };
  }
  return {
    kind: "cannotRun",
    because: `Claude Code exited before it began. ${clip(oneLine(tail), 500)}`.trim(),
    next: 'Use "Run Doctor" in the editor, or "millwright doctor". If Claude Code is out of date, run "claude update".',
  };
}
