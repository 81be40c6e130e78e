import { isAllowed } from "../../core/decisions/facts";
import { pathMatcher } from "../../core/paths";
import { Refusal } from "../../core/refusal";
import { listed, plural } from "../../core/text";
import type { GateInput, Verdict } from "../gate";
import { type Hit, type Passage, Scanner } from "./scanner";

export function exemptions({ rules, assignment }: GateInput): (path: string) => boolean {
  const isIgnored = pathMatcher(rules.leaks.ignore);
  return (path) => isIgnored(path) || isAllowed(assignment.allow, "leak", path);
}

export const nameOf = (path: string): Passage => ({ path, line: 0, text: path });

/** Without its zero bytes, the Latin letters of UTF-16 read as they do in UTF-8. */
export function wholeOf([path, text]: [string, string]): Passage {
  return { path, line: 1, text: text.replaceAll("\0", "") };
}

/** It gives places and never the text, since a project's own pattern may match a secret too. */
export function failureFor(subject: string, hits: Hit[], advice: string): Verdict {
  const places = hits.map(({ path, line, column, what }) =>
    line === 0 ? `${what} in the name of ${path}` : `${what} at ${path}:${line}:${column}`,
  );
  return {
    kind: "failed",
    because: `${subject} ${listed(places, 3)}.`,
    next: `Remove ${plural(places.length, "leak")}: ${listed(places, 50)}. ${advice} If a fixture needs such text, escalate and ask for the permission leak:PATH.`,
  };
}

/** A search that cannot finish is a failure, and secrets are removed from the verdict. */
export async function withScanner(
  { dist, rules }: GateInput,
  judge: (scanner: Scanner) => Promise<Verdict>,
): Promise<Verdict> {
  const scanner = new Scanner(dist, rules.leaks.forbid);
  const verdict = await judge(scanner).catch((error: unknown): Verdict => {
    if (error instanceof Refusal)
      return { kind: "failed", because: error.because, next: error.next };
    throw error;
  });
  if (verdict.kind !== "failed") return verdict;
  return {
    ...verdict,
    because: scanner.withoutSecrets(verdict.because),
    next: scanner.withoutSecrets(verdict.next),
  };
}
