// The chat's commands that change something. Each applies an operator command and shows the result.
import { type Button, inRows } from "../core/chat/card";
import { NO_REASON } from "../core/decisions/ballot";
import { Refusal } from "../core/refusal";
import { clip, listed } from "../core/text";
import { track } from "../engine/api/chat/deliveries";
import { projectOf } from "../engine/api/chat/projects";
import type { CommandResult } from "../engine/api/commands/command";
import { operate, type SimpleTaskAction } from "../engine/api/commands/table";
import { filesInInbox, moveToInbox, withAttachments } from "../engine/state/attachments";
import { inChat, projectList, tagFor } from "./cards/wording";
import { destination, type Handler, projectsFor, subjectOf, type Turn } from "./turn";

const MAX_TITLE_LENGTH = 120;

function showResult(
  turn: Turn,
  projectId: number,
  result: CommandResult,
  buttons?: Button[][],
): number {
  const tasks = result.taskId === undefined ? [] : [result.taskId];
  const said = inChat([result.said, result.warnings ?? [], result.advice ?? []].flat().join("\n"));
  const text = `${tagFor(turn.context.store, projectId, tasks)} · ${said}`;
  return turn.answer({ text, buttons, about: { projectId, tasks } });
}

function withFiles({ context, files }: Turn, projectId: number, text: string): string {
  return withAttachments(text, moveToInbox(context, projectId, files));
}

/** The bot's reply is edited to "Delivered" once a session has received the message. */
export function say(turn: Turn, id: number, text: string): void {
  const { context } = turn;
  const projectId = projectOf(context.store, "task", id);
  const whole = withFiles(turn, projectId, text);
  const result = operate(context, projectId, "say", { id, text: whole });
  const said = `⏳ Not taken yet. ${result.said}`;
  track(context, id, showResult(turn, projectId, { ...result, said }));
}

type Act = (turn: Turn, projectId: number, id: number, rest: string) => CommandResult;

function on(kind: "task" | "ballot", act: Act): Handler {
  return (turn, argument) => {
    const { id, rest } = subjectOf(turn, kind, argument);
    const projectId = projectOf(turn.context.store, kind, id);
    showResult(turn, projectId, act(turn, projectId, id, rest.trim()));
  };
}

export function byId(name: SimpleTaskAction): Handler {
  return on("task", ({ context }, projectId, id) => operate(context, projectId, name, { id }));
}

export const choose = on("task", ({ context }, projectId, id, choice) =>
  operate(context, projectId, "choose", { id, choice }),
);

const setBudget = on("task", ({ context }, projectId, id, sum) => {
  const usd = /^\$?\d+(\.\d+)?$/.test(sum) ? Number(sum.replace("$", "")) : Number.NaN;
  return operate(context, projectId, "budget", { id, usd });
});

/** A lone number is the amount, not the task. */
export const budget: Handler = (turn, argument) =>
  setBudget(turn, argument.replace(/^(?=\d+$)/, "$"));

export const undo = on("task", (turn, projectId, id, reason) =>
  operate(turn.context, projectId, "undo", { id, reason: withFiles(turn, projectId, reason) }),
);

export const vote = on("ballot", ({ context }, projectId, ballot, option) =>
  operate(context, projectId, "vote", { ballot, option }),
);

export const veto = on("ballot", (turn, projectId, ballot, text) => {
  const reason = withFiles(turn, projectId, text) || NO_REASON;
  return operate(turn.context, projectId, "veto", { ballot, reason });
});

export const sayTo: Handler = (turn, argument) => {
  const { id, rest } = subjectOf(turn, "task", argument);
  say(turn, id, rest);
};

/** Attaches the file sent with the command, or the named file in the inbox, or else the newest. */
export const attach: Handler = (turn, argument) => {
  const { id, rest } = subjectOf(turn, "task", argument);
  if (turn.files.length > 0) return say(turn, id, rest);
  const inbox = filesInInbox(turn.context, projectOf(turn.context.store, "task", id));
  const name = inbox.find((one) => one.startsWith(rest.trim().toLowerCase()));
  if (name !== undefined) return say({ ...turn, files: [name] }, id, "");
  const next = inbox.length > 0 ? `It holds ${listed(inbox, 10)}.` : "Send the file first.";
  throw new Refusal(`The project's inbox has no such file.`, next);
};

/** The first line is the title. One that is too long for that is kept whole in the description. */
export const add: Handler = (turn, argument) => {
  const found = destination(turn, argument);
  if (!found) return;
  const { projectId, text } = found;
  const [first = "", ...rest] = text.trim().split("\n");
  const title = clip(first, MAX_TITLE_LENGTH);
  const body = withFiles(turn, projectId, title === first ? rest.join("\n") : text);
  const result = operate(turn.context, projectId, "add", { title, body });
  const cancel = { label: "Cancel it", command: `cancel ${result.taskId}` };
  showResult(turn, projectId, result, [[cancel]]);
};

export const idea: Handler = (turn, argument) => {
  const found = destination(turn, argument);
  if (!found) return;
  const text = withFiles(turn, found.projectId, found.text);
  showResult(turn, found.projectId, operate(turn.context, found.projectId, "addIdea", { text }));
};

export const pause: Handler = (turn, argument) => {
  const projects = projectsFor(turn, argument);
  const [said] = projects.map(({ id }) => operate(turn.context, id, "pause", {}).said);
  const buttons = projects.map(({ id, name }) => ({
    label: `Resume ${name}`,
    command: "resume",
    projectId: id,
  }));
  turn.answer({ text: `${projectList(projects)} · ${said}`, buttons: inRows(buttons, 2) });
};

export const resume: Handler = (turn, argument) => {
  const paused = projectsFor(turn, argument).filter((project) => project.paused);
  const [said] = paused.map(({ id }) => operate(turn.context, id, "resume", {}).said);
  const names = projectList(paused);
  turn.answer({ text: said === undefined ? "Nothing was paused." : `${names} · ${said}` });
};
