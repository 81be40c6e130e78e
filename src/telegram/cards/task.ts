import { spending } from "../../core/capacity/cost";
import { type Button, type Card, inRows } from "../../core/chat/card";
import { bullets, sections } from "../../core/markdown";
import { stateWords } from "../../core/tasks/state-words";
import { isFinished } from "../../core/tasks/task";
import { clipStart, fieldLabel } from "../../core/text";
import { conclusionText } from "../../core/workflows/conclusion";
import { REPLY } from "../../core/workflows/workflow";
import { attemptOf } from "../../engine/api/views/chat-news";
import { queueOf } from "../../engine/api/views/queue";
import { showTask, type TaskDetail } from "../../engine/api/views/tasks";
import type { HomeContext } from "../../engine/state/context";
import { inChat, tagFor } from "./wording";

export const MAX_DETAIL_LENGTH = 1500;

/** Buttons for the actions that would unblock the task. */
export function buttonsOf(context: HomeContext, projectId: number, id: number): Button[] {
  const item = queueOf(context, projectId).items.find((one) => one.id === id);
  if (!item || item.group !== "needsYou") return [];
  if (item.ballot) return [{ label: "Open ballots", command: "ballots" }];
  const choices = item.choices
    .filter((choice) => choice !== REPLY)
    .map((choice) => ({
      label: `${fieldLabel(choice)} #${id}`,
      command: `choose ${id} ${choice}`,
    }));
  const retry = { label: `Retry #${id}`, command: `retry ${id}` };
  const fix = { label: `#${id} fixes trunk`, command: `fixtrunk ${id}` };
  const stop = { task: id, attempt: attemptOf(context.store, id) };
  return [
    ...choices,
    ...(item.actions.includes("retry") ? [retry] : []),
    ...(item.topic === "trunk" && item.actions.includes("fixTrunk") ? [fix] : []),
  ].map((button) => ({ ...button, stop }));
}

/** The builder's report, or else the latest conclusions. */
export function agentSummary({ report, proceedings }: TaskDetail): string {
  const latest = proceedings.entries.findLast((entry) => entry.kind === "conclusions");
  const texts = (latest?.conclusions ?? []).map(({ summary, fields, plan }) =>
    sections(conclusionText({ ...fields, summary }), plan ?? ""),
  );
  return report?.summary ?? sections(...texts);
}

export function figures(task: TaskDetail): string[] {
  return task.commit === null ? spending(task) : [task.commit.slice(0, 7), ...spending(task)];
}

export function taskCard(context: HomeContext, projectId: number, id: number): Card {
  const task = showTask(context, projectId, id);
  const { title, reason, next, detail, activity, report } = task;
  const standing = [activity ?? `It ${stateWords(task)}`, ...figures(task)].join(" · ");
  const unverified = report?.notVerified ?? [];
  const text = sections(
    `${tagFor(context.store, projectId, [id])} · ${title}\n${standing}`,
    reason !== null && inChat(`${reason}\n${next}`),
    detail !== null && detail !== report?.summary && clipStart(detail, MAX_DETAIL_LENGTH),
    agentSummary(task),
    unverified.length > 0 && `Not verified\n${bullets(unverified)}`,
  );
  const cancel = isFinished(task.state)
    ? []
    : [{ label: `Cancel #${id}`, command: `cancel ${id}` }];
  const buttons = inRows([...buttonsOf(context, projectId, id), ...cancel], 2);
  return { text, hasHeading: true, buttons, about: { projectId, tasks: [id] } };
}
