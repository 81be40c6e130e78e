// The reviewers' findings and the faults that no test noticed, in one file of a task, mapped to the file's current lines.
import { lineNow } from "../../../core/changes/line-comments";
import type { GateRecord } from "../../../core/verdicts/evidence";
import { unnoticedWords } from "../../../core/verdicts/proof";
import type { GitContext } from "../../state/context";
import { fileAt } from "./changes";

export type PlacedFinding = Pick<GateRecord, "gate" | "round"> & {
  line: number;
  problem: string;
  isBlocking: boolean;
  /** Its gate has not judged a later round. */
  isLatest: boolean;
  /** The line that it was about is gone, so `line` is only where that was. */
  isOutdated: boolean;
};

type Found = Pick<PlacedFinding, "line" | "problem" | "isBlocking">;

/** A finding on style is kept only as a debt, in the words "PATH:LINE: PROBLEM". */
function foundIn({ notes, outcome }: GateRecord, path: string): Found[] {
  const blocking = (notes.findings ?? []).filter((finding) => finding.path === path);
  const style = (notes.debts ?? []).flatMap(({ detail = "" }) => {
    const rest = detail.startsWith(`${path}:`) ? detail.slice(path.length) : "";
    const [, line, problem] = /^:(\d+): (.*)$/s.exec(rest) ?? [];
    return problem === undefined ? [] : { line: Number(line), problem, isBlocking: false };
  });
  const survivors = (notes.proof?.mutants.survivors ?? []).filter((one) => one.path === path);
  if (survivors.length > 0)
    return survivors.map((one) => ({
      line: one.line,
      problem: unnoticedWords(one),
      isBlocking: outcome === "failed",
    }));
  // A waived finding has become a debt too.
  if (outcome === "waived") return style;
  return [...blocking.map(({ line, problem }) => ({ line, problem, isBlocking: true })), ...style];
}

/** `text` is the version of the file that they are to be shown on. */
export async function findingsOn(
  context: GitContext,
  taskId: number,
  { path, text }: { path: string; text: string },
): Promise<PlacedFinding[]> {
  const { projectId } = context.store.tasks.get(taskId);
  const all = context.store.gateResults.ofTask(taskId);
  const records = all.filter((one) => one.outcome !== "skipped");
  const lastProof = all.findLast(({ notes }) => notes.proof);
  // Keyed to drop duplicates, since a cached pass repeats its findings in later rounds.
  const placed = new Map<string, PlacedFinding>();
  for (const record of records) {
    const found = foundIn(record, path);
    if (found.length === 0) continue;
    const { gate, round, candidate } = record;
    const [commit = ""] = candidate.split(" ");
    const judged = await fileAt(context, projectId, commit, path);
    const isLatest = !records.some((later) => later.gate === gate && later.round > round);
    // A later round's tests may notice it.
    if (record.notes.proof && record !== lastProof) continue;
    for (const finding of found) {
      const now = lineNow(judged, Math.trunc(finding.line), text);
      const at = now ?? lineNow(text, Math.trunc(finding.line), text) ?? 1;
      const standing = { gate, round, isLatest, isOutdated: now === undefined };
      placed.set(`${gate} ${at} ${finding.problem}`, { ...finding, ...standing, line: at });
    }
  }
  return [...placed.values()];
}
