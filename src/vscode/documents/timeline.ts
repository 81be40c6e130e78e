// A task's rounds, drawn as a timeline. What went wrong is open, and what went right is folded.
import { costText } from "../../core/capacity/cost";
import { fieldLabel, plural } from "../../core/text";
import { spanText } from "../../core/time";
import { findingWords } from "../../core/workflows/outputs";
import type { Entry, GateEntry, Round, SessionEntry } from "../../engine/api/views/timeline";
import { element, escaped, folded } from "./markdown";

const outcomeWords: Record<GateEntry["outcome"], string> = {
  passed: "Passed",
  failed: "Failed",
  asked: "Asked you",
  waived: "Waived",
  unproven: "Went on without",
  skipped: "Did not run",
};

const strong = (text: string): string => element("strong", "", escaped(text));
const aside = (text: string): string => element("span", "aside", escaped(text));
const items = (html: string[]): string =>
  element("ul", "", ...html.map((one) => element("li", "", one)));

function errorOf({ outcome }: SessionEntry): string {
  if (outcome === null || outcome.kind === "finished") return "";
  return "because" in outcome ? outcome.because : `${fieldLabel(outcome.kind)}.`;
}

function sessionHtml(session: SessionEntry): string {
  const { activity, model, spanMs, cost, routing, account } = session;
  // A session that the operator ran has a span of 0, which is left out.
  const figures = spanMs === null ? ["at work"] : [spanMs > 0 && spanText(spanMs), costText(cost)];
  const why = [routing, account && `Billed to ${account}.`].filter(Boolean).join(" ");
  return element(
    "li",
    spanMs === null ? "live" : "session",
    `${strong(activity)} ${escaped([model, ...figures].filter(Boolean).join(" · "))}`,
    element("div", "", escaped(errorOf(session))),
    element("div", "aside", escaped(why)),
  );
}

function gateHtml({ gate, outcome, summary, notes, feedback }: GateEntry): string {
  const findings = (notes.findings ?? []).map((finding) => escaped(findingWords(finding)));
  const told =
    feedback && folded("What the builder was told", element("pre", "", escaped(feedback)));
  return element(
    "li",
    outcome === "unproven" ? "waived" : outcome,
    strong(`${outcomeWords[outcome]}: ${gate}`),
    findings.length > 0 ? items(findings) : ` ${escaped(summary)}${told ?? ""}`,
  );
}

function passesHtml(passes: GateEntry[]): string {
  const evidence = passes.map(({ gate, summary }) => `${strong(gate)} ${escaped(summary)}`);
  const heading = strong(`Passed ${plural(passes.length, "gate")}`);
  return element("li", "passed", folded(heading, items(evidence)));
}

function entryHtml(entry: Entry): string {
  if (entry.kind === "session") return sessionHtml(entry);
  if (entry.kind === "gate") return gateHtml(entry);
  return element("li", "said", strong("You said"), element("div", "words", escaped(entry.text)));
}

const isPass = (entry: Entry | undefined): entry is GateEntry =>
  entry?.kind === "gate" && entry.outcome === "passed";

/** Gates that passed one after another share a line. */
function entriesHtml(entries: Entry[]): string[] {
  const passes: GateEntry[] = [];
  return entries.map((entry, at) => {
    if (!isPass(entry)) return entryHtml(entry);
    if (isPass(entries[at + 1]) || passes.length > 0) passes.push(entry);
    if (passes.length === 0) return gateHtml(entry);
    return isPass(entries[at + 1]) ? "" : passesHtml(passes.splice(0));
  });
}

function roundHtml({ round, cost, entries }: Round): string {
  const heading = element("h4", "", `Round ${round} `, aside(costText(cost)));
  return heading + element("ol", "timeline", ...entriesHtml(entries));
}

/** Newest round first, since it describes the current work. */
export function timelineHtml(rounds: Round[]): string {
  return rounds.toReversed().map(roundHtml).join("");
}
