// One message for the tasks that have finished or stopped since the last one.
import type { Card } from "../../core/chat/card";
import { sections } from "../../core/markdown";
import { clip, oneLine } from "../../core/text";
import type { News } from "../../engine/api/views/chat-news";
import { showTask } from "../../engine/api/views/tasks";
import type { HomeContext } from "../../engine/state/context";
import { agentSummary, buttonsOf, figures, MAX_DETAIL_LENGTH } from "./task";
import { inChat, tagFor } from "./wording";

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
