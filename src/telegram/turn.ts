// A turn is one message or button press from the operator, and the means to reply to it.
import { type About, type Button, type Card, type Held, inRows } from "../core/chat/card";
import { leadingNumber, projectsCalled } from "../core/chat/routing";
import { Refusal } from "../core/refusal";
import type { TelegramSettings } from "../engine/api/chat/connection";
import { type ChatProject, chatProjects, route } from "../engine/api/chat/projects";
import type { HomeContext, StoreContext } from "../engine/state/context";
import { projectList } from "./cards/wording";

export type Turn = Held & {
  context: HomeContext;
  settings: TelegramSettings;
  /** The subject of the card that it replies to. */
  about: About;
  /** Set if a button chose the project. The text is then not searched for a "name:" prefix. */
  projectId?: number;
  /** Returns the card's id. */
  answer(card: Card): number;
};

/** Carries out a command. `argument` is what was typed after its name. */
export type Handler = (turn: Turn, argument: string) => void;

/** Asks a question with buttons, and stores the operator's message until one is pressed. */
export function ask(
  turn: Turn,
  question: { text: string; buttons: Button[][]; about?: About },
  held: Partial<Held> = {},
): void {
  const { text, files, messageId } = turn;
  const about = { ...question.about, held: { text, files, messageId, ...held } };
  turn.answer({ ...question, about });
}

function requireProjects(store: StoreContext["store"]): ChatProject[] {
  const projects = chatProjects(store);
  if (projects.length > 0) return projects;
  throw new Refusal(
    "No project is set up.",
    'Set one up, in the editor or with "millwright init".',
  );
}

/** The project that `argument` names, or all projects if it is empty. */
export function projectsFor({ context, projectId }: Turn, argument: string): ChatProject[] {
  const projects = requireProjects(context.store);
  const name = argument.trim().replace(/:$/, "");
  if (projectId !== undefined) return projects.filter(({ id }) => id === projectId);
  if (name === "") return projects;
  const [only, another] = projectsCalled(name, projects);
  if (only && !another) return projects.filter(({ id }) => id === only.id);
  const next = `Name one of these: ${projectList(projects)}.`;
  throw new Refusal(`"${name}" names ${only ? "several projects" : "no project"}.`, next, "input");
}

/** The project for `text`, and the text without its prefix. Undefined if it had to ask. */
export function destination(
  turn: Turn,
  text: string,
): { projectId: number; text: string } | undefined {
  const { context, projectId, about } = turn;
  if (projectId !== undefined) return { projectId, text };
  requireProjects(context.store);
  const found = route(context.store, text, about.projectId);
  if (found.kind === "project") return found;
  const { among, alias } = found;
  const choices = among.map(({ id, name }) => ({ label: name, command: "", projectId: id }));
  const question =
    alias === undefined
      ? 'Which project is this for? Your answer holds until you start a message with another "name:".'
      : `Which project is "${alias}"? You are asked only once.`;
  const none =
    alias === undefined ? [] : [[{ label: "None. It is part of the text", command: "" }]];
  ask(turn, { text: question, buttons: [...inRows(choices, 2), ...none] }, { alias });
  return undefined;
}

/** The number that `argument` starts with, or else that of the card which is replied to. */
export function subjectOf(
  { about }: Turn,
  kind: "task" | "ballot",
  argument: string,
): { id: number; rest: string } {
  const [only, another] = kind === "task" ? (about.tasks ?? []) : [about.ballot];
  const replied = only === undefined || another ? undefined : { id: only, rest: argument };
  const named = leadingNumber(argument);
  // "/undo 2 buttons are missing" in a reply about #5 could mean either.
  if (replied && named?.rest && named.id !== replied.id && !argument.startsWith("#"))
    throw new Refusal(
      `Is this about ${kind} ${replied.id} or ${kind} ${named.id}?`,
      `Send it again with "#${replied.id}" or "#${named.id}" straight after the command.`,
      "input",
    );
  const subject = named ?? replied;
  if (subject) return subject;
  const next = `Put its number after the command, or send the command as a reply to the ${kind}.`;
  throw new Refusal(`Which ${kind}?`, next, "input");
}
