// The first half of a phase: one round of its role's work.
import { commitMessage } from "../../core/commit-message";
import { park, withProgress } from "../../core/moves";
import { builderPrompt, bullets } from "../../core/prompt";
import { type BuilderReport, builderReportSchema } from "../../core/reports";
import type { Change, Task, Tip } from "../../core/task";
import { clip, oneLine } from "../../core/text";
import { forOperator } from "../../core/wait";
import { type Conflict, keepWork, transplant } from "../../git/changes";
import { gitConfigFiles, identityObstacle } from "../../git/repository";
import type { Session } from "../../store/sessions";
import type { Line } from "../line";
import { agentOutput, agentSession, startAgent } from "../runs/agents";
import { recipeOf, trunkFault } from "../runs/checks";
import { openSite, phaseOf, roleNamed, type Site, trunkTip, whenFilesChange } from "../site";
import { type Halt, pending, waitFor } from "../step";
import { moveTask } from "../transitions";
import { assignmentOf, giveFeedback } from "./assignment";

const RUN_NAME = "work";

/** Nothing is paid for until the project is known to be able to land it. */
async function readiness(site: Site, task: Task, tip: Tip): Promise<Halt | undefined> {
  const wake = whenFilesChange(gitConfigFiles(site.repository));
  const obstacle = await identityObstacle(site.repository);
  if (obstacle) return waitFor({ ...obstacle, wake });
  if (task.fixesTrunk || site.project.verifiedRecipe === recipeOf(site)) return undefined;
  const fault = await trunkFault(site, task, tip);
  if (fault.kind !== "ready") return fault;
  return fault.value ? waitFor(fault.value) : undefined;
}

function conflictFeedback({ paths, messages }: Conflict): string {
  return [
    "Trunk has moved, and your work now sits on top of it. These files conflict:",
    bullets(paths),
    messages.join("\n"),
    "In each conflict, trunk's side comes first and yours second. Keep the intent of both, and delete the markers.",
  ].join("\n\n");
}

/** Every round starts from today's trunk, so the builder sees what its work must live with. */
async function workOnTrunk(site: Site, task: Task, tip: Tip): Promise<Change> {
  const { work: earlier, builtBy } = task.progress;
  if (!earlier || earlier.tree === earlier.base.tree) return { ...tip, base: tip };
  const { git } = site.repository;
  const { change, conflict } = await transplant(
    git,
    earlier,
    tip,
    commitMessage(task, builtBy?.model ?? null),
  );
  if (change === earlier) return earlier;
  await keepWork(git, task.id, change.commit);
  moveTask(site, task, (now) => {
    if (conflict) giveFeedback(site, task, "git", conflictFeedback(conflict));
    return withProgress(now, { work: change });
  });
  return change;
}

async function beginRound(site: Site, task: Task): Promise<Halt> {
  const phase = phaseOf(site, task);
  const tip = await trunkTip(site);
  if (tip.kind !== "ready") return tip;
  const halt = await readiness(site, task, tip.value);
  if (halt) return halt;

  const change = await workOnTrunk(site, task, tip.value);
  const assignment = assignmentOf(site, task);
  const { rounds, midRound } = task.progress;
  const round = midRound ? rounds : rounds + 1;
  const prompt = builderPrompt({
    brief: phase.brief,
    checks: site.config.checks,
    assignment,
    fixesTrunk: task.fixesTrunk,
    hasEarlierWork: change.tree !== change.base.tree,
    wasInterrupted: midRound,
  });
  const alongside = (): void => {
    site.store.messages.markHeard(
      task.id,
      assignment.messages.map(({ id }) => id),
    );
    moveTask(site, task, (now) =>
      withProgress(now, {
        work: change,
        rounds: round,
        midRound: true,
        builtAs: task.progress.tier.size,
      }),
    );
  };
  return startAgent(site, task, {
    name: RUN_NAME,
    role: roleNamed(site, phase.role),
    round,
    change,
    prompt,
    alongside,
  });
}

function escalate(line: Line, task: Task, { summary }: BuilderReport): Task {
  giveFeedback(line, task, "your own escalation", summary);
  const obstacle = {
    because: `The builder stopped to ask: ${clip(oneLine(summary), 500)}`,
    next: "Answer it with a message, retry, or cancel. Its work is kept.",
  };
  return park(task, forOperator(obstacle, summary));
}

function finishRound(line: Line, task: Task, session: Session): Halt {
  const output = agentOutput(line, session, builderReportSchema);
  if (output.kind !== "ready") return output;
  const report = output.value;
  const builtBy = { model: session.model ?? "unknown", lineage: session.lineage ?? "unknown" };
  moveTask(line, task, (now) => {
    const ended = withProgress(now, { report, builtBy, midRound: false, setbacks: 0, delays: 0 });
    return report.status === "escalate"
      ? escalate(line, ended, report)
      : withProgress(ended, { stage: "gates" });
  });
  return pending;
}

/** A finished session is taken without reading the config, so a typo there wastes no paid work. */
export async function work(line: Line, task: Task): Promise<Halt> {
  const session = agentSession(line, task, RUN_NAME);
  return session
    ? finishRound(line, task, session)
    : beginRound(openSite(line, task.projectId), task);
}
