// The first half of a phase: one round of its role's work.
import { lossAdvice, withLosses } from "../../core/changes/losses";
import { shownName } from "../../core/changes/raw-names";
import { decisionFact, type Fact, keyOf } from "../../core/decisions/facts";
import { bullets, sections } from "../../core/markdown";
import { commitMessage } from "../../core/tasks/commit-message";
import { withProgress } from "../../core/tasks/moves";
import type { Change, Task, Tip } from "../../core/tasks/task";
import { type BuilderReport, withEarlierReasons } from "../../core/workflows/outputs";
import { builderPrompt, ESCALATION } from "../../core/workflows/prompt";
import { type Phase, questionOf } from "../../core/workflows/workflow";
import { type Conflict, transplant } from "../../git/changes";
import { gitConfigFiles, identityObstacle } from "../../git/repository";
import { keepWork } from "../../git/work-refs";
import type { Session } from "../../store/sessions";
import { deniedHalt } from "../worktrees/denials";
import { frozen } from "../decisions/raise";
import { askOperator } from "./flow/ask";
import { contextFor } from "./prompts/context";
import { handedTo } from "./flow/handover";
import { runItems } from "./flow/items";
import { study } from "./flow/read-only-phase";
import type { Line } from "../state/context";
import { bearingsFor } from "./prompts/code-map";
import { awaitMap } from "../map/refresh";
import { briefingFor } from "../memory/briefing";
import { agentOutput } from "../runs/agent-output";
import { agentSession, startAgent } from "../runs/agents";
import { recipeOf, trunkFault } from "../runs/checks";
import { phaseOf, roleNamed, type Site, siteOf, trunkTip, whenFilesChange, workflowOf } from "../state/project-context";
import { type Halt, pending, waitFor } from "../state/step";
import { moveTask } from "../state/transitions";
import { assignmentOf, giveFeedback } from "./prompts/assignment";
import { landingRulesOf } from "./landing-rules";
import { sow } from "./seed";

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

function conflictFeedback({ paths, marked, losses, messages, patches }: Conflict): string {
  return sections(
    "Trunk has moved, and your work now sits on top of it. These files conflict:",
    bullets(paths.map(shownName)),
    messages.join("\n"),
    marked.length > 0 &&
      "In each conflict, trunk's side comes first and yours second. Keep the intent of both, and delete the markers.",
    lossAdvice(losses),
    ...patches,
  );
}

/** Every round starts from today's trunk, so the builder sees what its work must live with. */
async function workOnTrunk(site: Site, task: Task, tip: Tip): Promise<Change> {
  const { work: earlier } = task.progress;
  if (!earlier || earlier.tree === earlier.base.tree) return { ...tip, base: tip };
  const { git } = site.repository;
  const { change, conflict } = await transplant(git, earlier, tip, commitMessage(task));
  if (change === earlier) return earlier;
  await keepWork(git, task, change.commit);
  moveTask(site, task, (now) => {
    if (conflict) giveFeedback(site, task, "git", conflictFeedback(conflict));
    return withProgress(now, {
      work: change,
      losses: withLosses(now.progress.losses, conflict?.losses),
    });
  });
  return change;
}

async function promptFor(
  site: Site,
  task: Task,
  phase: Phase,
  change: Change,
  bearings: string,
): Promise<string> {
  const context = await contextFor(site, task, phase.context);
  return builderPrompt({
    brief: phase.brief,
    checks: site.config.checks,
    assignment: assignmentOf(site, task, phase),
    handed: sections(...context.values(), handedTo(site, task, workflowOf(site, task), phase)),
    bearings,
    lastReport: task.progress.report,
    hasEarlierWork: change.tree !== change.base.tree,
    wasInterrupted: task.progress.midRound,
  });
}

function begin(site: Site, task: Task, change: Change, messageIds: number[]): void {
  const { rounds, midRound, tier } = task.progress;
  site.store.messages.markHeard(task.id, messageIds);
  const progress = { work: change, rounds: midRound ? rounds : rounds + 1, builtAs: tier.size };
  moveTask(site, task, (now) => {
    // A task whose work was swept starts over.
    const losses = now.progress.work ? now.progress.losses : undefined;
    return withProgress(now, { ...progress, losses, midRound: true });
  });
}

async function beginRound(site: Site, task: Task): Promise<Halt> {
  const { seed, rounds, midRound } = task.progress;
  if (seed) return (await landingRulesOf(site).beforeRound(site)) ?? sow(site, task, seed);
  const phase = phaseOf(site, task);
  if (phase.each && task.parent === null) return runItems(site, task, phase);
  if (questionOf(phase) !== undefined) {
    moveTask(site, task, (now) => askOperator(site, now, phase));
    return pending;
  }
  const role = roleNamed(site, phase.role);
  const edits = role.access === "edit";
  const holdUp = edits && (await landingRulesOf(site).beforeRound(site));
  if (holdUp) return holdUp;
  const tip = await trunkTip(site);
  if (tip.kind !== "ready") return tip;
  const halt = edits && (frozen(site, task) ?? (await readiness(site, task, tip.value)));
  if (halt) return halt;

  const change = await workOnTrunk(site, task, tip.value);
  if (!edits && midRound) return study(site, task, phase, change);
  const bearings = edits ? await bearingsFor(site, task, phase, tip.value.tree) : "";
  if (role.access === "read") await awaitMap(site, tip.value.tree);
  const messageIds = site.store.messages.ofTask(task.id).map(({ id }) => id);
  const alongside = (): void => begin(site, task, change, messageIds);
  if (!edits) {
    site.store.transaction(alongside);
    return pending;
  }
  const round = midRound ? rounds : rounds + 1;
  const prompt = await promptFor(site, task, phase, change, bearings);
  const briefing = await briefingFor(site, change.base);
  // It is kept so that the operator can take it over.
  const run = { name: RUN_NAME, role, round, change, prompt, briefing, isKept: true };
  return startAgent(site, task, { ...run, alongside });
}

/** A round that is sent back leaves its choices in the code, so those not yet triaged still count. */
function withEarlier({ store }: Line, task: Task, report: BuilderReport): BuilderReport {
  const { decisions: earlier = [], notVerified, unchanged, notes } = task.progress.report ?? {};
  const triaged = store.ballots.ofTask(task.id).filter(({ state }) => state !== "withdrawn");
  const keys = new Set(triaged.flatMap(({ facts }) => facts.map(keyOf)));
  const isOpen = (fact: Fact): boolean =>
    !keys.has(keyOf(fact)) && store.rulings.on(task.projectId, fact)?.isAllowed !== false;
  const standing = earlier.filter((decision) => isOpen(decisionFact(decision)));
  const latest = new Map(
    [...standing, ...(report.decisions ?? [])].map((one) => [one.question, one]),
  );
  return {
    ...(notVerified && { notVerified }),
    ...(notes && { notes }),
    ...report,
    ...(unchanged && { unchanged: withEarlierReasons(unchanged, report.unchanged) }),
    ...(latest.size > 0 && { decisions: [...latest.values()] }),
  };
}

function finishRound(line: Line, task: Task, session: Session): Halt {
  const output = agentOutput(line, session, "report");
  if (output.kind !== "ready") return output;
  const { status, summary: detail } = output.value;
  const denials = (session.outcome?.kind === "finished" && session.outcome.denials) || [];
  const about = { who: `The ${session.role}`, detail };
  const denied = status === "escalate" && deniedHalt(line, session, denials, about);
  if (denied) return denied;
  const builtBy = { model: session.model ?? "unknown", lineage: session.lineage ?? "unknown" };
  const report = withEarlier(line, task, output.value);
  moveTask(line, task, (now) => {
    if (report.status === "escalate") {
      giveFeedback(line, now, ESCALATION, report.summary);
      line.store.papers.markDue(now.projectId, "round", now.id);
    }
    const counters = { midRound: false, setbacks: 0, delays: 0 };
    return withProgress(now, { report, builtBy, stage: "gates", ...counters });
  });
  return pending;
}

/** A finished session is taken without reading the config, so a typo there wastes no paid work. */
export async function work(line: Line, task: Task): Promise<Halt> {
  const session = agentSession(line, task, RUN_NAME);
  return session ? finishRound(line, task, session) : beginRound(siteOf(line, task), task);
}
