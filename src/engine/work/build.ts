// The first half of a phase: one round of its role's work.
import { lossAdvice, withLosses } from "../../core/changes/losses";
import { shownName } from "../../core/changes/raw-names";
import { conventionWords } from "../../core/commits/convention";
import { decisionFact, type Fact, keyOf } from "../../core/decisions/facts";
import { bullets, sections } from "../../core/markdown";
import { obstacleText } from "../../core/refusal";
import { commitMessage } from "../../core/tasks/commit-message";
import { endWork, sendBackFree, update } from "../../core/tasks/moves";
import { type Change, isCheckOnly, type Task, type Tip } from "../../core/tasks/task";
import { type BuilderReport, withEarlierReasons } from "../../core/workflows/outputs";
import { builderPrompt, ESCALATION } from "../../core/workflows/prompt";
import { isWorthResuming, RESUMED } from "../../core/workflows/resuming";
import { type Phase, questionOf } from "../../core/workflows/workflow";
import { type Conflict, rebaseChange } from "../../git/changes";
import { gitConfigFiles, gitVersion, identityObstacle } from "../../git/repository";
import { keepWork } from "../../git/work-refs";
import type { Session } from "../../store/sessions";
import type { Store } from "../../store/store";
import { alarmHalt } from "../decisions/raise";
import { upstreamWarning } from "../filing/branches";
import { awaitMap } from "../map/refresh";
import { agentOutput } from "../runs/agent-output";
import { agentSession, startAgent } from "../runs/agents";
import { checkSetupDigest, checkTrunk } from "../runs/checks";
import { trunkGuidance } from "../runs/guidance";
import type { HomeContext, StoreContext } from "../state/context";
import {
  contextOfTask,
  phaseOf,
  type ProjectContext,
  roleNamed,
  trunkTip,
  whenFilesChange,
  workflowOf,
} from "../state/project-context";
import { type Halt, pending, waitFor } from "../state/step";
import { logTaskEvent, moveTask } from "../state/transitions";
import { deniedHalt } from "../worktrees/denials";
import { expectSession } from "../worktrees/launch";
import { conventionFor } from "./commit-subject";
import { askOperator } from "./flow/ask";
import { handedTo } from "./flow/handover";
import { runItems } from "./flow/items";
import { runReadOnlyPhase } from "./flow/read-only-phase";
import { assignmentOf, giveFeedback } from "./prompts/assignment";
import { codeMapNotes } from "./prompts/code-map";
import { contextFor, memoryIndex } from "./prompts/context";
import { landingRulesOf } from "./landing-rules";
import { applySeed } from "./seed";

const RUN_NAME = "work";

/** Nothing is paid for until the project is known to be able to land it. */
async function readiness(context: ProjectContext, task: Task, tip: Tip): Promise<Halt | undefined> {
  const wake = whenFilesChange(gitConfigFiles(context.repository));
  const version = gitVersion(context.repository.git);
  const obstacle =
    typeof version === "string" ? await identityObstacle(context.repository) : version;
  if (obstacle) return waitFor({ ...obstacle, wake });
  if (task.fixesTrunk || context.project.verifiedSetup === checkSetupDigest(context))
    return undefined;
  const fault = await checkTrunk(context, task, tip);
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
async function workOnTrunk(
  context: Pick<ProjectContext, "now" | "repository" | "store">,
  task: Task,
  tip: Tip,
): Promise<Change> {
  const { work: earlier } = task.build;
  if (!earlier || earlier.tree === earlier.base.tree) return { ...tip, base: tip };
  const { git } = context.repository;
  const { change, conflict } = await rebaseChange(git, earlier, tip, commitMessage(task));
  if (change === earlier) return earlier;
  await keepWork(git, task, change.commit);
  moveTask(context, task, (now) => {
    if (conflict) giveFeedback(context.store, task, "git", conflictFeedback(conflict));
    const losses = withLosses(now.build.losses, conflict?.losses);
    return update(now, { build: { work: change, losses } });
  });
  return change;
}

async function promptParts(
  context: ProjectContext,
  task: Task,
  phase: Phase,
  change: Change,
): Promise<Parameters<typeof builderPrompt>[0]> {
  const background = await contextFor(context, task, phase.context);
  return {
    brief: phase.brief,
    checks: context.config.checks,
    services: context.config.services,
    assignment: assignmentOf(context.store, task, phase),
    handed: sections(
      ...background.values(),
      handedTo(context.store, task, workflowOf(context, task), phase),
    ),
    subjectRules: conventionWords(await conventionFor(context, task, change.base)),
    template: await landingRulesOf(context).template(context, change.base),
    lastReport: task.build.report,
    hasEarlierWork: change.tree !== change.base.tree,
    wasInterrupted: task.progress.midRound,
  };
}

function threadToResume(
  context: StoreContext,
  { id, build, progress }: Task,
  role: string,
): { model: string; threadId: string } | undefined {
  const sessions = context.store.sessions
    .ofTask(id)
    .filter((one) => one.role === role && one.tokens);
  const { modelName: model, threadId } = sessions.at(-1) ?? {};
  if (!model || !threadId || !build.work) return undefined;
  const failures = context.store.gateResults
    .ofTask(id)
    .flatMap(({ outcome, gate, summary }) => (outcome === "failed" ? `${gate} ${summary}` : []));
  return isWorthResuming(sessions, failures, progress.midRound, context.now())
    ? { model, threadId }
    : undefined;
}

function begin(context: ProjectContext, task: Task, change: Change, messageIds: number[]): void {
  const { rounds, midRound, tier } = task.progress;
  context.store.messages.markHeard(task.id, messageIds);
  const stale = rounds === 0 && upstreamWarning(context);
  const progress = { rounds: midRound ? rounds : rounds + 1, midRound: true };
  moveTask(context, task, (now) => {
    if (stale) logTaskEvent(context, now, obstacleText(stale));
    // A task whose work was swept starts over.
    const losses = now.build.work ? now.build.losses : undefined;
    return update(now, { progress, build: { work: change, builtAs: tier.size, losses } });
  });
}

async function beginRound(context: ProjectContext, task: Task): Promise<Halt> {
  const { seed } = task.build;
  const { rounds, midRound } = task.progress;
  if (seed)
    return (await landingRulesOf(context).beforeRound(context)) ?? applySeed(context, task, seed);
  const phase = phaseOf(context, task);
  if (isCheckOnly(task)) {
    const because = "It would need a builder, and it is only to be checked.";
    moveTask(context, task, (now) => sendBackFree(now, phase.retry, because), because);
    return pending;
  }
  if (phase.each && task.parent === null) return runItems(context, task, phase);
  if (questionOf(phase) !== undefined) {
    moveTask(context, task, (now) => askOperator(context, now, phase));
    return pending;
  }
  const role = roleNamed(context, phase.role);
  const edits = role.access === "edit";
  const holdUp = edits && (await landingRulesOf(context).beforeRound(context));
  if (holdUp) return holdUp;
  const tip = await trunkTip(context);
  if (tip.kind !== "ready") return tip;
  const halt =
    edits && (alarmHalt(context.store, task) ?? (await readiness(context, task, tip.value)));
  if (halt) return halt;

  if (edits) expectSession(context);
  const change = await workOnTrunk(context, task, tip.value);
  if (!edits && midRound) return runReadOnlyPhase(context, task, phase, change);
  const mapNotes = edits ? await codeMapNotes(context, task, phase, tip.value.tree) : "";
  if (role.access === "read") await awaitMap(context, tip.value.tree);
  const messageIds = context.store.messages.ofTask(task.id).map(({ id }) => id);
  const alongside = (): void => begin(context, task, change, messageIds);
  if (!edits) {
    context.store.transaction(alongside);
    return pending;
  }
  const round = midRound ? rounds : rounds + 1;
  const [parts, guidance] = await Promise.all([
    promptParts(context, task, phase, change),
    trunkGuidance(context, task, role, change.base),
  ]);
  const prompt = builderPrompt({ ...parts, mapNotes });
  const thread = threadToResume(context, task, role.name);
  const resumes = thread && { ...thread, prompt: sections(RESUMED, builderPrompt(parts)) };
  const briefing = memoryIndex(context);
  // It is kept so that the operator can take it over.
  const run = {
    name: RUN_NAME,
    role,
    round,
    change,
    prompt,
    guidance,
    briefing,
    resumes,
    isKept: true,
  };
  return startAgent(context, task, { ...run, alongside });
}

/** Carries over earlier rounds' undecided choices, since they are still in the code. */
function withEarlier(store: Store, task: Task, report: BuilderReport): BuilderReport {
  const {
    decisions: earlier = [],
    notVerified,
    unchanged,
    notes,
    subject,
    template,
  } = task.build.report ?? {};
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
    ...(subject && { subject }),
    ...(template && { template }),
    ...report,
    ...(unchanged && { unchanged: withEarlierReasons(unchanged, report.unchanged) }),
    ...(latest.size > 0 && { decisions: [...latest.values()] }),
  };
}

function finishRound(context: HomeContext, task: Task, session: Session): Halt {
  const output = agentOutput(context, session, "report");
  if (output.kind !== "ready") return output;
  const { status, summary: detail } = output.value;
  const denials = (session.outcome?.kind === "finished" && session.outcome.denials) || [];
  const about = { who: `The ${session.role}`, detail };
  const denied = status === "escalate" && deniedHalt(context, session, denials, about);
  if (denied) return denied;
  const builtBy = { model: session.model ?? "unknown", lineage: session.lineage ?? "unknown" };
  const report = withEarlier(context.store, task, output.value);
  moveTask(context, task, (now) => {
    if (report.status === "escalate") {
      giveFeedback(context.store, now, ESCALATION, report.summary);
      context.store.duePages.markDue(now.projectId, "round", now.id);
    }
    return update(endWork(now), { build: { report, builtBy } });
  });
  return pending;
}

/** A finished session is taken without reading the config, so a typo there wastes no paid work. */
export async function work(context: HomeContext, task: Task): Promise<Halt> {
  const session = agentSession(context.store, task, RUN_NAME);
  return session
    ? finishRound(context, task, session)
    : beginRound(contextOfTask(context, task), task);
}
