// A task's rounds, as lines. What went wrong is open, and what went right is folded.
import { billingLabel } from "../../core/billing-words";
import { costText } from "../../core/capacity/cost";
import { fieldLabel, plural } from "../../core/text";
import { spanText } from "../../core/time";
import { gateTitle } from "../../core/verdicts/gate-titles";
import { findingWords } from "../../core/workflows/outputs";
import type { Entry, GateEntry, Round, SessionEntry } from "../../engine/api/views/timeline";
import type { Line, Tone, View } from "./messages";

const outcomes: Record<GateEntry["outcome"], [Tone, string]> = {
  passed: ["passed", "Passed"],
  failed: ["failed", "Failed"],
  asked: ["asked", "Asked you"],
  waived: ["asked", "Failed, and left to fix"],
  unproven: ["asked", "Went on without"],
  skipped: ["plain", "Did not run"],
};

function errorsOf({ outcome }: SessionEntry): string[] {
  if (outcome === null || outcome.kind === "finished") return [];
  return ["because" in outcome ? outcome.because : `${fieldLabel(outcome.kind)}.`];
}

function sessionLine(session: SessionEntry): Line {
  const { activity, model, spanMs, cost, routing, account } = session;
  // A session that the operator ran has a span of 0, which is left out.
  const figures = spanMs === null ? ["at work"] : [spanMs > 0 && spanText(spanMs), costText(cost)];
  return {
    tone: spanMs === null ? "live" : "plain",
    title: activity,
    text: [model, ...figures].filter(Boolean).join(" · "),
    items: errorsOf(session),
    note: [routing, account && `${billingLabel(account)}.`].filter(Boolean).join(" "),
  };
}

function gateLine({ gate, outcome, summary, notes, feedback }: GateEntry): Line {
  const [tone, words] = outcomes[outcome];
  const title = `${words}: ${gateTitle(gate)}`;
  const items = (notes.findings ?? []).map(findingWords);
  return items.length > 0
    ? { tone, title, items }
    : { tone, title, text: summary, feedback: feedback ?? undefined };
}

function passesLine(passes: GateEntry[]): Line {
  const items = passes.map(({ gate, summary }) => `${gateTitle(gate)}: ${summary}`);
  return { tone: "passed", title: `Passed ${plural(items.length, "gate")}`, items, isFolded: true };
}

function lineOf(entry: Entry): Line {
  if (entry.kind === "session") return sessionLine(entry);
  if (entry.kind === "gate") return gateLine(entry);
  return { tone: "said", title: "You said:", text: entry.text };
}

const isPass = (entry: Entry | undefined): entry is GateEntry =>
  entry?.kind === "gate" && entry.outcome === "passed";

/** Gates that passed one after another share a line. */
function linesOf(entries: Entry[]): Line[] {
  const passes: GateEntry[] = [];
  return entries.flatMap((entry, at) => {
    if (!isPass(entry)) return lineOf(entry);
    if (isPass(entries[at + 1]) || passes.length > 0) passes.push(entry);
    if (passes.length === 0) return gateLine(entry);
    return isPass(entries[at + 1]) ? [] : passesLine(passes.splice(0));
  });
}

export function roundsOf(rounds: Round[]): View["rounds"] {
  return rounds
    .map(({ round, cost, entries }) => ({ round, cost: costText(cost), lines: linesOf(entries) }))
    .toReversed();
}
