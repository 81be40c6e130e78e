// Routes a message or a button press to a command, a task or a project.
import { type About, type Button, type Card, type Held, inRows } from "../core/chat/card";
import { commandIn, leadingNumber } from "../core/chat/routing";
import { Refusal } from "../core/refusal";
import { isFinished } from "../core/tasks/task";
import { listed } from "../core/text";
import type { TelegramSettings } from "../engine/api/chat/connection";
import { findCard, post, revise, type StoredCard } from "../engine/api/chat/outbox";
import { projectName, projectOf, remember } from "../engine/api/chat/projects";
import { openBallots, vetoEffect } from "../engine/api/views/ballots";
import { attemptOf } from "../engine/api/views/chat-news";
import { queueOf } from "../engine/api/views/queue";
import { summaryOfTask } from "../engine/api/views/tasks";
import { moveToInbox } from "../engine/state/attachments";
import type { HomeContext } from "../engine/state/context";
import { tagFor } from "./cards/wording";
import { runCommand } from "./commands";
import { ask, destination, type Turn } from "./turn";
import { say } from "./write-commands";

const MAX_TASK_BUTTONS = 6;

function taskButtons(tasks: readonly { id: number; title: string }[]): Button[][] {
  return tasks.map(({ id, title }) => [{ label: `Send to #${id} ${title}`, command: `to ${id}` }]);
}

/** For a message that names no task. Work costs money, so it asks before it queues any. */
function toProject(turn: Turn): void {
  const found = destination(turn, turn.text);
  if (!found) return;
  const { context, files } = turn;
  const { projectId, text } = found;
  moveToInbox(context, projectId, files);
  const name = projectName(context.store, projectId);
  const about = { projectId };
  if (text === "" && files.length === 0)
    return void turn.answer({ text: `Messages now go to ${name}.`, about });

  const open = queueOf(context, projectId).items.filter(({ group }) => group !== "done");
  const underWayFirst = open.toSorted((a, b) => Number(b.rounds > 0) - Number(a.rounds > 0));
  const own = [
    { label: "Queue as a task", command: "add", projectId },
    { label: "Keep as an idea", command: "idea", projectId },
  ];
  const buttons = [
    text === "" ? [] : own,
    ...taskButtons(underWayFirst.slice(0, MAX_TASK_BUTTONS)),
  ];
  const saved = files.length > 0 ? `In the inbox: ${listed(files, 10)}. ` : "";
  const offer =
    text === "" ? "/attach gives a file to a task." : "What should become of your message?";
  const question = {
    text: `${name} · ${saved}${offer}`,
    buttons: buttons.filter((row) => row.length > 0),
    about,
  };
  ask(turn, question, { text });
}

/** Asks first: a message withdraws the ballot, which someone who replies "yes" does not intend. */
function pastBallot(
  turn: Turn,
  { projectId, id, ballot }: { projectId: number; id: number; ballot: number },
  text: string,
): void {
  const question = {
    text: `${tagFor(turn.context.store, projectId, [id])} · A message is no vote: it withdraws ballot ${ballot} and starts a round. To vote, press a button of the ballot.`,
    buttons: [[{ label: "Send it to the builder", command: `say ${id}` }]],
    about: { projectId, tasks: [id] },
  };
  ask(turn, question, { text });
}

/** Sends a message to a task. If the task is done or this replies to a ballot, asks what is meant. */
function toTask(turn: Turn, id: number, text: string): void {
  const { context } = turn;
  const projectId = projectOf(context.store, "task", id);
  const { state, commit } = summaryOfTask(context, id);
  const ballot = openBallots(context, projectId).find((one) => one.id === turn.about.ballot);
  if (state !== "done" && !ballot) return say(turn, id, text);
  if (ballot?.colour === "red") return pastBallot(turn, { projectId, id, ballot: ballot.id }, text);

  const takeBack = ballot
    ? [{ label: "Veto, with this as the reason", command: `veto ${ballot.id}` }]
    : [{ label: "Undo it, with this as the reason", command: `undo ${id}` }].filter(() => commit);
  const goOn = isFinished(state)
    ? { label: "Queue as a new task", command: "add", projectId }
    : { label: "Only send it to the builder", command: `say ${id}` };
  const standing = ballot
    ? vetoEffect(ballot)
    : "It is finished, so no session can take a message.";
  const question = {
    text: `${tagFor(context.store, projectId, [id])} · ${standing} What should become of yours?`,
    buttons: inRows([...takeBack, goOn], 1),
    about: { projectId, tasks: [id], ballot: ballot?.id },
  };
  ask(turn, question, { text });
}

function dispatch(turn: Turn): void {
  const { context, text, about } = turn;
  const command = commandIn(text);
  const numbered = text.startsWith("#") ? leadingNumber(text) : undefined;
  const addressed = command?.name === "to" ? leadingNumber(command.argument) : numbered;
  if (addressed) return toTask(turn, addressed.id, addressed.rest);
  if (command) return runCommand(turn, command);
  const [only, another] = about.tasks ?? [];
  if (only === undefined) return toProject(turn);
  if (another === undefined) return toTask(turn, only, text);
  const tasks = (about.tasks ?? [])
    .slice(0, 2 * MAX_TASK_BUTTONS)
    .map((id) => summaryOfTask(context, id));
  const question =
    'Which task is this for? Next time you can start with its number, as in "#12 …".';
  ask(turn, { text: question, buttons: taskButtons(tasks), about });
}

/** Returns the function that replies. Its first reply replaces `question`, if there is one. */
function answerer(
  context: HomeContext,
  replyTo?: number,
  question?: StoredCard,
  album?: string,
): Turn["answer"] {
  let open = question;
  return (given: Card): number => {
    const card = { ...given, about: { ...given.about, album }, replyTo };
    const replaced = open;
    open = undefined;
    return replaced ? revise(context, replaced.id, card) : post(context, card);
  };
}

export function receive(
  context: HomeContext,
  settings: TelegramSettings,
  { repliesTo, album, ...message }: Held & { repliesTo?: number; album?: string },
): void {
  const sibling = album === undefined ? undefined : findCard(context.store, { album });
  const replied =
    repliesTo === undefined ? undefined : findCard(context.store, { messageId: repliesTo });
  const about: About = (sibling ?? replied)?.about ?? {};
  // Telegram delivers an album as one message for each photo. They share one question.
  const held = sibling?.about.held;
  const whole = held && {
    text: held.text || message.text,
    files: [...new Set([...held.files, ...message.files])],
    messageId: held.messageId,
  };
  const answer = answerer(context, message.messageId, held && sibling, album);
  dispatch({ context, settings, about, answer, ...(whole ?? message) });
}

/** Handles a press. A button with no command picks a project for the held message, and reroutes it. */
export function press(
  context: HomeContext,
  settings: TelegramSettings,
  card: StoredCard,
  button: Button,
): void {
  const { stop } = button;
  if (stop && attemptOf(context.store, stop.task) !== stop.attempt)
    throw new Refusal(
      `#${stop.task} has moved on since.`,
      `"/show ${stop.task}" says how it stands.`,
    );
  const { held, album, ...about } = card.about;
  const { text = "", files = [], messageId = 0 } = held ?? {};
  const answer = answerer(context, undefined, held && card, album);
  const turn = { context, settings, about, answer, files, messageId };
  if (button.command !== "")
    return dispatch({ ...turn, text: `/${button.command} ${text}`, projectId: button.projectId });
  remember(context.store, button.projectId ?? null, held?.alias);
  dispatch({ ...turn, text });
}
