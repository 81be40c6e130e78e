// What a phase is told of the others.
import { fenced, section, sections } from "../../../core/markdown";
import type { Task } from "../../../core/tasks/task";
import { type Conclusion, conclusionText, current } from "../../../core/workflows/conclusion";
import type { Phase, Workflow } from "../../../core/workflows/workflow";
import type { Store } from "../../../store/store";

export function latestPlan(store: Store, taskId: number): Conclusion | undefined {
  return store.conclusions.ofTask(taskId).findLast(({ output }) => output.plan !== undefined);
}

/** What a finished item hands back: its last phase's conclusions, or its builder's summary. */
function resultsOf(store: Store, item: Task): string[] {
  const { progress, build } = item;
  const own = current(store.conclusions.ofTask(item.id)).filter(
    (one) => one.phase === progress.phase,
  );
  return own.length > 0
    ? own.map(({ output }) => conclusionText(output))
    : [build.report?.summary ?? ""];
}

/** Those of an earlier run, or of an earlier time round a loop, are left out. */
function latestItems(store: Store, task: Task): Task[] {
  const all = store.tasks.itemsOf(task.id);
  const round = all.at(-1)?.origin.afterRound;
  return all.filter(({ state, origin }) => state === "done" && origin.afterRound === round);
}

/** The phases that share one exchange with this one. */
function threadOf({ phases }: Workflow, { resume }: Phase): string[] {
  const names = Object.keys(phases);
  return resume === undefined
    ? []
    : names.filter((name) => name === resume || phases[name]?.resume === resume);
}

/** No model is named, so that a name cannot sway the reader. */
function headed({ phase, slot, seat, output }: Conclusion, among: Conclusion[]): string {
  const isOneOfMany = among.some((other) => other.phase === phase && other.slot > 0);
  const which = seat ?? (isOneOfMany ? `number ${slot + 1}` : "");
  return `### ${[phase, which].filter(Boolean).join(", ")}\n\n${fenced(conclusionText(output))}`;
}

/** A phase never gets its own kind's conclusions, so the sessions of a fan-out are blind to each other. */
export function handedTo(
  store: Store,
  task: Task,
  workflow: Workflow,
  phase: Phase,
  slot = 0,
): string {
  const { conclusions } = store;
  const thread = threadOf(workflow, phase);
  const known = current(
    [task.parent ?? [], task.id].flat().flatMap((id) => conclusions.ofTask(id)),
  );
  const isInExchange = (one: Conclusion): boolean =>
    one.taskId === task.id && one.slot === slot && thread.includes(one.phase);
  const read = known.filter(
    (one) =>
      one.phase !== task.progress.phase &&
      (phase.reads?.includes(one.phase) ?? true) &&
      !isInExchange(one),
  );
  const items = phase.all ? latestItems(store, task) : [];
  const results = items.map((item) => {
    const { title, specialist } = item.origin.item ?? {};
    const texts = [[title, specialist].filter(Boolean).join(", by "), ...resultsOf(store, item)];
    return fenced(texts.join("\n\n"));
  });
  return sections(
    section("What earlier phases concluded", sections(...read.map((one) => headed(one, known)))),
    section("What each item found", sections(...results)),
  );
}

/** Whether any phase goes on with this one's session. */
export function isResumed({ phases }: Workflow, name: string): boolean {
  const isStart = Object.values(phases).some(({ resume }) => resume === name);
  return isStart || phases[name]?.resume !== undefined;
}

export type Exchange = {
  /** The last word of the model that holds the thread. */
  last?: Conclusion;
  /** All that it and the operator have said, and the part of that which came after `last`. */
  whole: string;
  since: string;
};

export function exchangeOf(
  store: Store,
  task: Task,
  workflow: Workflow,
  phase: Phase,
  slot: number,
): Exchange {
  const thread = threadOf(workflow, phase);
  const all = store.conclusions.ofTask(task.id);
  const own = all.filter((one) => one.slot === slot && thread.includes(one.phase));
  const last = own.findLast(({ modelName }) => modelName !== null);
  const said = store.messages.fromOperator(task.id);
  const turns = [
    ...own.map((one) => {
      const who = one.modelName === null ? "The operator edited it to" : `You, in ${one.phase}`;
      return { round: one.round, one, text: `### ${who}\n\n${fenced(conclusionText(one.output))}` };
    }),
    ...said.map(({ round, text }) => {
      return { round, one: null, text: `### The operator\n\n${fenced(text)}` };
    }),
  ].toSorted((a, b) => a.round - b.round);
  const from = (start: number): string => sections(...turns.slice(start).map(({ text }) => text));
  return {
    last,
    whole: section("The exchange so far", from(0)),
    since: section("Since your last result", from(turns.findIndex(({ one }) => one === last) + 1)),
  };
}
