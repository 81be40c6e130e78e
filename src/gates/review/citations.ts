// A prose criterion fails unless the judge cites evidence that really exists.
import { clip, oneLine } from "../../core/text";
import type { Criterion } from "../../core/contract";
import type { Evidence, Review } from "../../core/workflows/outputs";
import type { GateInput } from "../gate";

/** `isUnsupported`: the judge left it out, or claimed it on a citation that does not resolve. */
export type Judged = { id: number; met: boolean; evidence: string; isUnsupported: boolean };

type Resolution = { resolves: boolean; evidence: string };
type Sources = Pick<GateInput, "after" | "rules">;

/** A bracket or two is found on almost any line. */
const MEANS_SOMETHING = /[\p{L}\p{N}].*[\p{L}\p{N}]/u;

/** The quote must start on the line, and may run on. Only the spacing may differ. */
function isQuotedAt(text: string, line: number, quote: string): boolean {
  if (!Number.isInteger(line) || line < 1) return false;
  const [first = "", ...rest] = text.split("\n").slice(line - 1, line + quote.length);
  const at = oneLine([first, ...rest].join(" ")).indexOf(quote);
  return at >= 0 && at < oneLine(first).length;
}

async function resolve(evidence: Evidence, { after, rules }: Sources): Promise<Resolution> {
  if ("check" in evidence) {
    const resolves = Object.hasOwn(rules.checks, evidence.check);
    const outcome = resolves ? "passed" : "is not one that the engine ran";
    return { resolves, evidence: `The check "${clip(evidence.check, 100)}" ${outcome}.` };
  }
  const path = evidence.path.replace(/^\.\//, "");
  const quote = oneLine(evidence.quote);
  const text = (await after.read([path])).get(path);
  if (text === undefined) return { resolves: false, evidence: `There is no file ${path}.` };
  const place = `${path}:${evidence.line}`;
  if (!MEANS_SOMETHING.test(quote))
    return { resolves: false, evidence: `The quote from ${place} is too short to show anything.` };
  const resolves = isQuotedAt(text, evidence.line, quote);
  return {
    resolves,
    evidence: `${place} ${resolves ? "says" : "does not say"}: ${clip(quote, 200)}`,
  };
}

async function judgeOne({ id }: Criterion, review: Review, sources: Sources): Promise<Judged> {
  const said = review.criteria?.filter((entry) => entry.id === id) ?? [];
  const unmet = { id, met: false, isUnsupported: true };
  if (said.some(({ met }) => !met))
    return { ...unmet, evidence: "No evidence for it was found.", isUnsupported: false };
  const cited = said[0]?.evidence;
  if (!cited) return { ...unmet, evidence: "Nothing was cited for it." };
  const { resolves, evidence } = await resolve(cited, sources);
  return { id, met: resolves, evidence, isUnsupported: !resolves };
}

export async function judged(
  asked: Criterion[],
  review: Review,
  sources: Sources,
): Promise<Judged[]> {
  const results: Judged[] = [];
  for (const criterion of asked) results.push(await judgeOne(criterion, review, sources));
  return results;
}
