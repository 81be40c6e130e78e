import { passingTests } from "../../core/verdicts/test-counts";
import { wholeOutput } from "../../sessions/activity-log";
import type { Session } from "../../store/sessions";
import { type Line, sessionFolder } from "../line";

/** A count from the end alone would miss earlier packages. */
async function outputOf(line: Line, { id, outcome }: Session): Promise<string> {
  if (outcome?.kind !== "exited") return "";
  return wholeOutput(sessionFolder(line, id), outcome.tail);
}

/** How many tests passed in these checks, if any of them said. */
export async function countTests(line: Line, checks: Session[]): Promise<number | null> {
  const [run] = checks.flatMap(({ id }) => line.store.remoteRuns.ofSession(id) ?? []);
  if (run) return run.checked?.tests ?? null;
  const outputs = await Promise.all(checks.map((session) => outputOf(line, session)));
  return passingTests(outputs.join("\n"));
}
