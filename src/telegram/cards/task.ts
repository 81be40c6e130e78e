// One task, and the summary of those that have finished or stopped since the last one.
import { spending } from "../../core/capacity/cost";
import { type Button, type Card, inRows } from "../../core/chat/card";
import { bullets, sections } from "../../core/markdown";
import { stateWords } from "../../core/tasks/state-words";
import { isFinished } from "../../core/tasks/task";
import { clip, clipStart, oneLine } from "../../core/text";
import { choiceTitle } from "../../core/titles";
import { conclusionText } from "../../core/workflows/conclusion";
import { REPLY } from "../../core/workflows/workflow";
import { proofLabel } from "../../core/verdicts/proof";
import { attemptOf, type News } from "../../engine/api/views/chat-news";
import { queueOf } from "../../engine/api/views/queue";
import { showTask, type TaskDetail } from "../../engine/api/views/tasks";
import type { HomeContext } from "../../engine/state/context";
import { inChat, tagFor } from "./wording";

const MAX_DETAIL_LENGTH = 1500;

/** Buttons for the actions that would unblock the task. */
function buttonsOf(context: HomeContext, projectId: number, id: number): Button[] {
  const item = queueOf(context, projectId).items.find((one) => one.id === id);
  if (!item || item.group !== "needsYou") return [];
  if (item.ballot) return [{ label: "Open ballots", command: "ballots" }];
  const choices = item.choices
    .filter((choice) => choice !== REPLY)
    .map((choice) => ({
      label: `${choiceTitle(choice)} #${id}`,
      command: `choose ${id} ${choice}`,
    }));
  const retry = { label: `Retry #${id}`, command: `retry ${id}` };
  const fix = { label: `#${id} fixes trunk`, command: `fixtrunk ${id}` };
  const stop = { task: id, attempt: attemptOf(context.store, id) };
  return [
    ...choices,
    ...(item.actions.includes("retry") ? [retry] : []),
    ...(item.topic === "trunk" && !item.place && item.actions.includes("fixTrunk") ? [fix] : []),
  ].map((button) => ({ ...button, stop }));
}

/** The builder's report, or else the latest conclusions. */
function agentSummary({ report, proceedings }: TaskDetail): string {
  const latest = proceedings.entries.findLast((entry) => entry.kind === "conclusions");
  const texts = (latest?.conclusions ?? []).map(({ summary, fields, plan }) =>
    sections(conclusionText({ ...fields, summary }), plan ?? ""),
  );
  return report?.summary ?? sections(...texts);
}

function figures(task: TaskDetail): string[] {
  return task.commit === null
    ? spending(task)
    : [proofLabel(task.proofVerdict) ?? [], task.commit.slice(0, 7), ...spending(task)].flat();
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

const MAX_SUMMED_UP = 12;
const MAX_GIST_LENGTH = 200;

function entry(context: HomeContext, { kind, projectId, taskId }: News): string {
  const task = showTask(context, projectId, taskId);
  const name = `${tagFor(context.store, projectId, [taskId])} · ${clip(task.title, MAX_GIST_LENGTH)}`;
  const gist = (text: string): string => clip(oneLine(text), MAX_GIST_LENGTH);
  if (kind === "asked") return `🔴 ${name}\nIt waits for your answer. /ballots`;
  // In a conversation, the agent's words are what the operator is to reply to.
  const isTalking = task.proceedings.choices.length > 0;
  const lines =
    kind === "blocked"
      ? [
          `${isTalking ? "💬" : "⛔"} ${name}`,
          isTalking && clip(agentSummary(task), MAX_DETAIL_LENGTH),
          gist(task.reason ?? ""),
          inChat(task.next ?? ""),
        ]
      : [
          `✅ ${name}`,
          gist(agentSummary(task)),
          [task.commit ? "Landed" : "Finished", ...figures(task)].join(" · "),
        ];
  return lines.filter(Boolean).join("\n");
}

/** Tasks that need the operator come first. A long list is cut short, as /scorecard has the rest. */
export function summaryCard(context: HomeContext, news: readonly News[]): Card {
  const done = news.filter(({ kind }) => kind === "done");
  const stopped = news.filter(({ kind }) => kind !== "done");
  const shown = [...stopped, ...done].slice(0, MAX_SUMMED_UP);
  const counts = [
    stopped.length > 0 && `${stopped.length} waiting for you`,
    done.length > 0 && `${done.length} finished`,
  ];
  const text = sections(
    news.length > 1 && counts.filter(Boolean).join(" · "),
    ...shown.map((one) => entry(context, one)),
    news.length > shown.length && `And ${news.length - shown.length} more: /status, /scorecard`,
  );
  const buttons = shown
    .filter(({ kind }) => kind === "blocked")
    .map(({ projectId, taskId }) => [
      ...buttonsOf(context, projectId, taskId),
      { label: `Show #${taskId}`, command: `show ${taskId}` },
    ]);
  const [projectId, another] = new Set(news.map((one) => one.projectId));
  const tasks = shown.map(({ taskId }) => taskId);
  const about = { projectId: another ? undefined : projectId, tasks };
  return { text, hasHeading: true, buttons, about };
}
