import { stateWords } from "../core/tasks/state-words";
import { jobsOf, type JobView } from "../engine/api/views/jobs";
import { withHome } from "./context";
import { mentionIdleEngine } from "./engine-notice";
import { print, printJson, printStyled, printWrapped, styled } from "./output";

const local = (iso: string): string => new Date(iso).toLocaleString();

function lastRunText({ last }: JobView): string {
  if (!last) return "never";
  if (last.state === null) return `${local(last.at)}. It did not run. ${last.note}`;
  return `${local(last.at)}. #${last.task} ${last.state === "done" ? "is done" : stateWords({ state: last.state })}.`;
}

function printJob(job: JobView): void {
  const { name, project, task, schedule, nextAt, fault } = job;
  printStyled(
    styled("bold", name),
    styled("reset", `  ${task}`),
    styled("dim", `  ${project}, ${schedule}`),
  );
  printWrapped("  Next run: ", nextAt === null ? "never" : local(nextAt));
  printWrapped("  Last run: ", lastRunText(job));
  if (fault) printStyled(styled("red", `  BROKEN: ${fault.because}\n  Next: ${fault.next}`));
}

export function jobs({ json }: { json?: boolean }): Promise<void> {
  return withHome((context) => {
    const all = jobsOf(context);
    if (json) return printJson(all);
    if (all.length === 0) print(`No jobs. Name some under "jobs" in ${context.home.settingsFile}.`);
    else mentionIdleEngine(context);
    all.forEach(printJob);
  });
}
