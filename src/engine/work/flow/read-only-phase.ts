// One round of a phase whose role only reads. Each of its sessions gives a conclusion.
import { bullets, section, sections } from "../../../core/markdown";
import { endWork, update } from "../../../core/tasks/moves";
import type { Change, Task } from "../../../core/tasks/task";
import { oneLine, plural } from "../../../core/text";
import { concluded, type Conclusion, conclusionSchema } from "../../../core/workflows/conclusion";
import { builderPrompt, OPERATOR } from "../../../core/workflows/prompt";
import {
  type Context,
  type Phase,
  questionOf,
  reachedFrom,
  type Role,
  type Workflow,
} from "../../../core/workflows/workflow";
import { digest } from "../../../system/fingerprint";
import { fanOut, type Turn } from "../../runs/fan-out";
import { type ProjectContext, roleNamed, workflowOf } from "../../state/project-context";
import { type Halt, pending } from "../../state/step";
import { moveTask } from "../../state/transitions";
import { assignmentOf } from "../prompts/assignment";
import { contextFor } from "../prompts/context";
import { exchangeOf, handedTo, isResumed } from "./handover";

const MOVED = "The project may have changed, and be in another folder. Use your working directory.";

function itemsWanted({ phases }: Workflow, name: string, phase: Phase): string {
  // The operator may stand between, to approve the items.
  const ahead = reachedFrom(phases, name, (one) => !one.each && questionOf(one) !== undefined);
  const next = [...ahead].map((target) => phases[target]).find((one) => one?.each);
  if (phase.each || !next) return "";
  if (!next.specialists)
    return "Hand on the parts of the work as `items`. Each is taken up by itself.";
  const { roles, least, most } = next.specialists;
  return sections(
    `Hand on assignments as \`items\`, each naming its \`specialist\`. The run fails unless you use at least ${least} different specialists, in at most ${most} assignments. They are:`,
    bullets(roles),
  );
}

async function turnsOf(context: ProjectContext, task: Task, phase: Phase): Promise<Turn[]> {
  const background = await contextFor(context, task, phase.context);
  const workflow = workflowOf(context, task);
  const seats = Object.entries(phase.seats);
  const resumed = context.store.conclusions
    .ofTask(task.id)
    .filter((one) => one.phase === phase.resume);
  // Only those who took the phase that it resumes can go on with it.
  const holders = Math.max(0, ...resumed.map(({ slot }) => slot + 1));
  const count = seats.length || Math.min(phase.models, holders || Infinity);
  const assignment = assignmentOf(context.store, task, phase);
  // In an exchange the operator's words have their place among the turns.
  if (phase.resume)
    assignment.messages = assignment.messages.filter(({ from }) => from !== OPERATOR);

  const brief = sections(phase.brief.trim(), itemsWanted(workflow, task.progress.phase, phase));
  const promptWith = (slot: number, wanted: Context[], exchange = ""): string => {
    const seat = seats[slot];
    const handed = sections(
      ...wanted.map((name) => background.get(name) ?? ""),
      handedTo(context.store, task, workflow, phase, slot),
      exchange,
      seat ? section(`Your seat: ${seat[0]}`, seat[1]) : "",
    );
    const situation = { hasEarlierWork: false, wasInterrupted: false };
    return builderPrompt({ brief, checks: {}, assignment, handed, ...situation });
  };

  return Array.from({ length: count }, (_, slot): Turn => {
    const exchange = phase.resume
      ? exchangeOf(context.store, task, workflow, phase, slot)
      : undefined;
    const prompt = promptWith(slot, phase.context, exchange?.whole);
    const { modelName: model, threadId, phase: before = "" } = exchange?.last ?? {};
    if (!model || !threadId) return { prompt, model: model ?? undefined };
    const unseen = phase.context.filter((name) => !workflow.phases[before]?.context.includes(name));
    const shorter = sections(MOVED, promptWith(slot, unseen, exchange?.since));
    return { prompt, model, resumes: { model, threadId, prompt: shorter } };
  });
}

function warningsOn(role: Role, phase: Phase, conclusions: Conclusion[]): string[] {
  const lineages = new Set(conclusions.map(({ lineage }) => lineage)).size;
  const summaries = new Set(conclusions.map(({ output }) => oneLine(output.summary).toLowerCase()));
  const flagged = Object.entries(role.warnings).filter(([field]) =>
    conclusions.some(({ output }) => output[field] === true),
  );
  const warnings = flagged.map(([, warning]) => warning);
  if (phase.lineages === undefined) return warnings;
  if (lineages < phase.lineages)
    warnings.push(
      `Only ${plural(lineages, "lineage")} took part, of the ${phase.lineages} wanted, so the views may share their blind spots. Add a model of another lineage.`,
    );
  if (conclusions.length > 1 && summaries.size === 1)
    warnings.push("Every model said the very same thing, so the brief may have steered them.");
  return warnings;
}

export async function runReadOnlyPhase(
  context: ProjectContext,
  task: Task,
  phase: Phase,
  change: Change,
): Promise<Halt> {
  const { progress } = task;
  const role = roleNamed(context, phase.role);
  const seats = Object.keys(phase.seats);
  const workflow = workflowOf(context, task);
  const hasItems = Object.values(workflow.phases).some(({ each }) => each);
  const { body, criteria } = context.store.tasks.contract(task.id);
  const answers = await fanOut(context, task, {
    // An answer is kept across waits, but not across an amendment of the question.
    name: `${progress.phase} ${digest([body, criteria])}`,
    role,
    output: role.output === "plan" ? "plan" : "conclusion",
    schema: conclusionSchema(role, phase, hasItems && !phase.each),
    change,
    isKept: isResumed(workflow, progress.phase),
    turns: await turnsOf(context, task, phase),
    minModels: seats.length || phase.lineages,
    mayRepeat: seats.length > 0,
    isSideBySide: true,
  });
  if (answers.kind !== "ready") return answers;

  const conclusions = answers.value.map(({ output, session }, slot) => {
    const { model, modelName, lineage, threadId } = session;
    const place = { taskId: task.id, phase: progress.phase, round: progress.rounds, slot };
    const author = { seat: seats[slot] ?? null, model, modelName, lineage, threadId };
    return { ...place, ...author, output: concluded(role, output) };
  });
  const warnings = [...new Set([...progress.warnings, ...warningsOn(role, phase, conclusions)])];
  moveTask(context, task, (now) => {
    for (const conclusion of conclusions) context.store.conclusions.add(conclusion);
    return update(endWork(now), { progress: { warnings } });
  });
  return pending;
}
