// A phase that the operator takes.
import { criteriaOf } from "../../../core/contract";
import type { Fact } from "../../../core/decisions/facts";
import { phaseQuestion, sentence } from "../../../core/decisions/questions";
import { isWanted } from "../../../core/plans/plan";
import { parsePlan } from "../../../core/plans/table";
import { park } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { forOperator } from "../../../core/tasks/wait";
import { choiceWords } from "../../../core/titles";
import { lastRound } from "../../../core/workflows/conclusion";
import { branchesOf, effects, isEffect, type Phase, REPLY } from "../../../core/workflows/workflow";
import type { Store } from "../../../store/store";
import { raise } from "../../decisions/raise";
import type { ProjectContext } from "../../state/project-context";
import { follow } from "./follow";
import { latestPlan } from "./handover";

/** What approval grants comes first, since a front end may show only the top of a long list. */
function planWords(plan: string): string[] {
  const tasks = parsePlan(plan).plan.tasks.filter(isWanted);
  const permissions = tasks.flatMap(({ number, allow }) =>
    allow.map((permission) => `Task ${number} may cross ${permission}.`),
  );
  const commands = tasks.flatMap(({ number, criteria }) =>
    criteriaOf(criteria).flatMap((one) =>
      one.kind === "run" ? `Task ${number} is checked by running: ${one.command}` : [],
    ),
  );
  return [...permissions, ...commands, ...tasks.map(({ number, title }) => `${number}. ${title}`)];
}

/** What the last phase concluded, and the one plan that could be filed, whichever phase wrote it. */
function factsFor(store: Store, task: Task): Fact[] {
  const plan = latestPlan(store, task.id)?.output.plan;
  const texts = [
    ...lastRound(store.conclusions.ofTask(task.id))
      .filter(({ output }) => output.plan === undefined)
      .flatMap(({ output }) => [output.summary, ...(output.items ?? []).map(({ title }) => title)]),
    ...(plan === undefined ? [] : planWords(plan)),
  ];
  const name = `#${task.id}`;
  return texts.map((text) => ({ kind: "conclusion", name, floor: "red", text: sentence(text) }));
}

/** Returns the task, waiting for the operator. Call it inside a move. */
export function askOperator(context: ProjectContext, task: Task, phase: Phase): Task {
  const choices = branchesOf(phase).flatMap(([branch]) => branch ?? []);
  const takesReply = choices.includes(REPLY);
  // The operator has written while the last phase was at work.
  if (takesReply && context.store.messages.hasUnheardNote(task.id))
    return follow(context, task, REPLY);

  const others = branchesOf(phase).filter(([branch]) => branch !== REPLY);
  if (phase.ask === undefined || others.length === 0) {
    const steps = [
      takesReply && "Send it a message",
      others.length > 0 &&
        `choose ${others.map(([branch]) => choiceWords(branch ?? "")).join(" or ")}`,
    ];
    const next = `${steps.filter(Boolean).join(", or ").replace(/^c/, "C")}.`;
    const because = phase.listen ?? phase.ask ?? "";
    return park(task, { ...forOperator({ because, next }), choices });
  }
  const branches = others.map(([branch, target]): [string, string] => [
    branch ?? "",
    isEffect(target) ? effects[target] : `It goes on to "${target}".`,
  ]);
  const facts = factsFor(context.store, task);
  const question = phaseQuestion(`${task.title}: ${phase.ask}`, branches, facts);
  return raise(context, task, question, { because: phase.ask, choices });
}
