// One task in full, and the summary of many.
import { type Button, type Card, inRows, tagOf } from "../../core/chat/card";
import { conclusionText } from "../../core/conclusion";
import { costText } from "../../core/cost";
import { bullets, sections } from "../../core/prompt";
import { clip, clipStart, fieldLabel, oneLine, plural } from "../../core/text";
import { stateWords } from "../../core/words";
import { REPLY } from "../../core/workflow";
import { attemptOf, type News } from "../../engine/chat/news";
import { projectName } from "../../engine/chat/projects";
import type { Line } from "../../engine/line";
import { queueOf } from "../../engine/views/queue";
import { showTask, type TaskDetail } from "../../engine/views/tasks";
import { inChat } from "./wording";

const MOST_SUMMED_UP = 12;
const LONGEST_GIST = 200;
const LONGEST_DETAIL = 1500;

/** What would move it, as the queue offers it. */
function buttonsOf(line: Line, projectId: number, id: number): Button[] {
  const item = queueOf(line, projectId).items.find((one) => one.id === id);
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
  const stop = { task: id, attempt: attemptOf(line, id) };
  return [
    ...choices,
    ...(item.actions.includes("retry") ? [retry] : []),
    ...(item.topic === "trunk" && item.actions.includes("fixTrunk") ? [fix] : []),
  ].map((button) => ({ ...button, stop }));
}

/** What its agent said last: a builder's report, or the conclusions of a task that only thinks. */
function lastWords({ report, proceedings }: TaskDetail): string {
  const latest = proceedings.entries.findLast((entry) => entry.kind === "conclusions");
  const texts = (latest?.conclusions ?? []).map(({ summary, fields, plan }) =>
    sections(conclusionText({ ...fields, summary }), plan ?? ""),
  );
  return report?.summary ?? sections(...texts);
}

function figures({ commit, rounds, cost }: TaskDetail): string[] {
  return [
    commit?.slice(0, 7) ?? [],
    rounds > 0 ? [plural(rounds, "round"), costText(cost)] : [],
  ].flat();
}

export function taskCard(line: Line, projectId: number, id: number): Card {
  const task = showTask(line, projectId, id);
  const { title, reason, next, detail, activity, report } = task;
  const standing = [activity ?? `It ${stateWords(task)}`, ...figures(task)].join(" · ");
  const unverified = report?.notVerified ?? [];
  const text = sections(
    `${tagOf(projectName(line, projectId), [id])} · ${title}\n${standing}`,
    reason !== null && inChat(`${reason}\n${next}`),
    detail !== null && detail !== report?.summary && clipStart(detail, LONGEST_DETAIL),
    lastWords(task),
    unverified.length > 0 && `Not verified\n${bullets(unverified)}`,
  );
  const cancel = ["done", "cancelled"].includes(task.state)
    ? []
    : [{ label: `Cancel #${id}`, command: `cancel ${id}` }];
  const buttons = inRows([...buttonsOf(line, projectId, id), ...cancel], 2);
  return { text, hasHeading: true, buttons, about: { projectId, tasks: [id] } };
}

function entry(line: Line, { kind, projectId, taskId }: News): string {
  const task = showTask(line, projectId, taskId);
  const name = `${tagOf(projectName(line, projectId), [taskId])} · ${clip(task.title, LONGEST_GIST)}`;
  const gist = (text: string): string => clip(oneLine(text), LONGEST_GIST);
  if (kind === "asked") return `🔴 ${name}\nIt waits for your answer. /ballots`;
  // In a conversation, the agent's words are what the operator is to reply to.
  const isTalking = task.proceedings.choices.length > 0;
  const lines =
    kind === "blocked"
      ? [
          `${isTalking ? "💬" : "⛔"} ${name}`,
          isTalking && clip(lastWords(task), LONGEST_DETAIL),
          gist(task.reason ?? ""),
          inChat(task.next ?? ""),
        ]
      : [
          `✅ ${name}`,
          gist(lastWords(task)),
          [task.commit ? "Landed" : "Finished", ...figures(task)].join(" · "),
        ];
  return lines.filter(Boolean).join("\n");
}

/** What needs the operator comes first. A long night is cut short, since /scorecard has the rest. */
export function summaryCard(line: Line, news: readonly News[]): Card {
  const done = news.filter(({ kind }) => kind === "done");
  const stopped = news.filter(({ kind }) => kind !== "done");
  const shown = [...stopped, ...done].slice(0, MOST_SUMMED_UP);
  const counts = [
    stopped.length > 0 && `${stopped.length} waiting for you`,
    done.length > 0 && `${done.length} finished`,
  ];
  const text = sections(
    news.length > 1 && counts.filter(Boolean).join(" · "),
    ...shown.map((one) => entry(line, one)),
    news.length > shown.length && `And ${news.length - shown.length} more: /status, /scorecard`,
  );
  const buttons = shown
    .filter(({ kind }) => kind === "blocked")
    .map(({ projectId, taskId }) => [
      ...buttonsOf(line, projectId, taskId),
      { label: `Show #${taskId}`, command: `show ${taskId}` },
    ]);
  const [projectId, another] = new Set(news.map((one) => one.projectId));
  const tasks = shown.map(({ taskId }) => taskId);
  return {
    text,
    hasHeading: true,
    buttons,
    about: { projectId: another ? undefined : projectId, tasks },
  };
}
