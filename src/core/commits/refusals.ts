// Tells a check that refuses a commit's message from one that fails on its files.
import type { CheckFailure } from "../verdicts/checks";

const READS_COMMITS = /(?<!pre-)commit|git (log|rev-list|show)|gitlint|sign-?off|\b(dco|cog|cz)\b/i;
const NAMES_A_PART = /subject|header|commit[- ](message|msg|title)|conventional commit/i;
const NAMES_SIGN_OFF = /sign(ed)?[- ]?off|\bDCO\b/i;
/** A test runner says more than this when it fails. */
const MAX_BRIEF_LINES = 5;

/** A project's tests may well speak of commits, so two signs must agree. */
export function refusedPart(
  { check, command, tail, couldNotRun }: CheckFailure,
  subject: string,
): "subject" | "signOff" | undefined {
  if (check === null || couldNotRun) return undefined;
  const said = tail.replaceAll(subject, "");
  const isBrief = tail.trim().split("\n").length <= MAX_BRIEF_LINES;
  const readsCommits =
    READS_COMMITS.test(`${check} ${command}`) || (isBrief && /\bcommits?\b/i.test(said));
  const quotesSubject = tail.includes(subject);
  if ((readsCommits || quotesSubject) && NAMES_SIGN_OFF.test(said)) return "signOff";
  const signs = [readsCommits, quotesSubject, NAMES_A_PART.test(said)];
  return signs.filter(Boolean).length > 1 ? "subject" : undefined;
}
