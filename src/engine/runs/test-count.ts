import { passingTests } from "../../core/test-counts";
import type { Session } from "../../store/sessions";
import type { Line } from "../line";
import { followSession } from "../views/activity";

/** A count from the end alone would miss earlier packages. Empty if the log is not whole either. */
async function wholeOutput(line: Line, { id, outcome }: Session): Promise<string> {
  if (outcome?.kind !== "exited") return "";
  if (!outcome.tail.startsWith("…")) return outcome.tail;
  const batches: string[] = [];
  await followSession(
    line,
    id,
    ({ kind, text }) => kind === "output" && batches.push(text),
    new AbortController().signal,
  );
  const output = batches.join("\n");
  return output.trimEnd().endsWith(outcome.tail.slice(1)) ? output : "";
}

/** How many tests passed in these checks, if any of them said. */
export async function countTests(line: Line, checks: Session[]): Promise<number | null> {
  const outputs = await Promise.all(checks.map((session) => wholeOutput(line, session)));
  return passingTests(outputs.join("\n"));
}
