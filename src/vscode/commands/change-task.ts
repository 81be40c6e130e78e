// The commands that change a task, most of them after a prompt.
import { sizes } from "../../core/capacity/sizing";
import { NO_REASON } from "../../core/decisions/ballot";
import { Refusal } from "../../core/refusal";
import { stateWords } from "../../core/tasks/state-words";
import { type CommandInput, operate, type TaskAction } from "../../engine/api/commands/table";
import { type VetoImpact, vetoImpactOf } from "../../engine/api/views/veto-impact";
import { approveAsSeen } from "../ballots/approval";
import { allows } from "../queue/actions";
import { applyCommand, askToChoose, askUntilValid, showResult } from "../state/apply-command";
import type { TaskRef } from "../state/project";
import { inputBox, pickOne } from "../state/prompts";
import { inert, taskName } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { askDependencies, askPriority } from "./pickers";
import type { Uses } from "./services";

export function say(services: WindowContext, ref: TaskRef): Promise<void> {
  const { project, task } = ref;
  const box = {
    title: inert(taskName(task), 80),
    placeHolder: allows(ref, "showProceedings") ? "Your message" : "A message for the builder",
    prompt: task.group === "needsYou" ? inert(task.reason ?? "", 300) : undefined,
  };
  return askUntilValid(services, box, (text) =>
    applyCommand(services, project, "say", { id: task.id, text }),
  );
}

/** The ballot that the operator saw. If a newer one has replaced it, the engine refuses the vote. */
function landingBallot({ task }: TaskRef): number {
  if (task.ballot?.topic === "landing") return task.ballot.id;
  throw new Refusal(`#${task.id} is not held for approval.`, "Choose a task that is.");
}

export async function approveLanding(
  services: Uses<"comments" | "diffs">,
  ref: TaskRef,
): Promise<void> {
  const answer = { ballot: landingBallot(ref), option: "approve" };
  await approveAsSeen(services, ref, (shown) =>
    applyCommand(services, ref.project, "vote", { ...answer, shown }),
  );
}

export async function rejectLanding(services: WindowContext, ref: TaskRef): Promise<void> {
  const { project, task } = ref;
  const ballot = landingBallot(ref);
  const text = await inputBox({
    title: `Reject ${inert(taskName(task), 80)}`,
    placeHolder: "What is wrong with it?",
    prompt: "The builder gets this and tries again. With no reason, the task is cancelled.",
  });
  if (text === undefined) return;
  if (project.currentTask(task.id).task.ballot?.id !== ballot) {
    const next = text.trim() ? `Look at it again. You wrote: ${text}` : "Look at it again.";
    throw new Refusal(`#${task.id} has moved on, so it was not rejected.`, next);
  }
  if (text.trim()) applyCommand(services, project, "say", { id: task.id, text });
  else applyCommand(services, project, "vote", { ballot, option: "reject" });
}

export function submitAmendment(services: Uses<"amendments">): Promise<void> {
  return services.amendments.submit(services.workspace.projects, ({ project, id, contract }) =>
    applyCommand(services, project, "amend", { id, ...contract }),
  );
}

export type Selected = [TaskRef, ...TaskRef[]];

/** Applies a command to every task, even if some refuse. The first error is thrown at the end. */
export function applyToEach<Name extends TaskAction>(
  services: WindowContext,
  refs: Selected,
  name: Name,
  input: Omit<CommandInput<Name>, "id">,
): void {
  const [said, errors]: [string[], unknown[]] = [[], []];
  for (const { project, task } of refs) {
    try {
      const whole = { ...input, id: task.id } as CommandInput<Name>;
      said.push(operate(project.context, project.id, name, whole).said);
    } catch (error) {
      errors.push(error);
    }
  }
  const [only = "", another] = said;
  showResult(services, another ? `Done for ${said.length} tasks.` : only);
  if (errors.length > 0) throw errors[0];
}

export function moveToFront(services: WindowContext, refs: Selected): void {
  const isOther = ({ task }: TaskRef): boolean =>
    task.group !== "done" && !refs.some((ref) => ref.task.id === task.id);
  const others = [...new Set(refs.map(({ project }) => project))]
    .flatMap(({ tasks }) => tasks)
    .filter(isOther);
  const priority = Math.max(
    ...refs.map(({ task }) => task.priority),
    ...others.map(({ task }) => task.priority + 1),
  );
  applyToEach(services, refs, "prioritise", { priority });
}

export async function setPriority(services: WindowContext, refs: Selected): Promise<void> {
  const priority = await askPriority(refs[0].task.priority);
  if (priority !== undefined) applyToEach(services, refs, "prioritise", { priority });
}

export function rename(services: WindowContext, { project, task }: TaskRef): Promise<void> {
  const box = { title: `Rename #${task.id}`, placeHolder: "Its new title", value: task.title };
  return askUntilValid(services, box, (title) =>
    applyCommand(services, project, "rename", { id: task.id, title }),
  );
}

export async function setDependencies(
  services: WindowContext,
  { project, task }: TaskRef,
): Promise<void> {
  const after = await askDependencies(services, project, task);
  if (after) applyCommand(services, project, "depend", { id: task.id, after });
}

const sizeDetails = {
  small: "The cheap model, at low effort",
  medium: "The middle model, or its relief under quota pressure",
  large: "The strongest model. It waits rather than take a lesser one",
};

export async function setSize(services: WindowContext, refs: Selected): Promise<void> {
  const [{ task }] = refs;
  const items = sizes.map((size) => ({ label: size, description: sizeDetails[size] }));
  const placeHolder = inert(`#${task.id} is ${task.size}. ${task.sizeReason}`, 120);
  const chosen = await pickOne(items, { title: "Size", placeHolder });
  if (chosen) applyToEach(services, refs, "resize", { size: chosen.label });
}

const MAX_LISTED = 8;
const REWORK = "Revert and Rework";
const REVERT_ONLY = "Revert Only";

function vetoImpactText(impact: readonly VetoImpact[]): string {
  if (impact.length === 0) return "No later work depends on it.";
  const lines = impact
    .slice(0, MAX_LISTED)
    .map((task) => inert(`${inert(taskName(task), 80)} ${stateWords(task)}. ${task.because}`));
  const rest = impact.length > MAX_LISTED ? [`And ${impact.length - MAX_LISTED} more.`] : [];
  return ["Later work depends on it:", ...lines, ...rest].join("\n");
}

export async function followUp(services: WindowContext, { project, task }: TaskRef): Promise<void> {
  const text = await inputBox({
    title: `Follow Up ${inert(taskName(task), 80)}`,
    placeHolder: "What else should change?",
    prompt: "Its builder gets this task's description and commit. Nothing is reverted.",
  });
  if (text?.trim()) applyCommand(services, project, "followUp", { id: task.id, text });
}

export async function undo(services: WindowContext, { project, task }: TaskRef): Promise<void> {
  const name = inert(taskName(task), 80);
  const reason = await inputBox({
    title: `Undo ${name}`,
    placeHolder: "What was wrong with it? (optional)",
    prompt: "The revert's commit and the rework's builder get this.",
  });
  if (reason === undefined) return;
  const how = "A revert goes through the merge queue, and is never forced.";
  const detail = `${vetoImpactText(vetoImpactOf(project.context.store, [task.id]))}\n\n${how}`;
  const choice = await askToChoose(`Undo ${name}?`, detail, REWORK, REVERT_ONLY);
  if (!choice) return;
  const input = { id: task.id, reason: reason.trim() || NO_REASON, rework: choice === REWORK };
  applyCommand(services, project, "undo", input);
}
