// What the scripted model says to do a whole task, and the headers of a subscription.
import type { ModelRequest, Step } from "./scripted-model";

export const taskOf = ({ raw }: ModelRequest) => Number(/# Task (\d+):/.exec(raw)[1]);
export const isBuilder = ({ raw }: ModelRequest) => raw.includes("You are the builder");
export const bash = (command: string): Step => ({ tool: "Bash", input: { command } });

/** A builder writes one file and reports. A reviewer approves. */
export function work(request: ModelRequest): Step {
  if (!isBuilder(request))
    return { tool: "StructuredOutput", input: { verdict: "APPROVED", findings: [] } };
  if (request.turn === 0) return bash(`echo step >> task-${taskOf(request)}.txt`);
  return { tool: "StructuredOutput", input: { status: "done", summary: "Did it." } };
}

export function windowHeaders(used: number, resetsAtMs: number, more = {}) {
  const reset = String(Math.floor(resetsAtMs / 1000));
  const fields = {
    status: used < 1 ? "allowed" : "rejected",
    reset,
    "representative-claim": "five_hour",
    "5h-utilization": String(used),
    "5h-reset": reset,
    "7d-utilization": "0.1",
    "7d-reset": String(Math.floor(resetsAtMs / 1000) + 400_000),
    ...more,
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
  );
}
