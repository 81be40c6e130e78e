// What the chat on the operator's phone shows, and what each of its messages is about.
import * as z from "zod";
import { printable } from "../text";

/** Pressing it is typing `command`, followed by the text that its card holds. */
export const buttonSchema = z.object({
  label: z.string(),
  command: z.string(),
  projectId: z.number().optional(),
  /** The wait that the button answers. It does nothing once the task has moved on. */
  stop: z.object({ task: z.number(), attempt: z.number() }).optional(),
});
export type Button = z.infer<typeof buttonSchema>;

/** A message from the operator, held until they say which project or task it is for. */
const heldSchema = z.object({
  text: z.string(),
  /** By their safe names. */
  files: z.array(z.string()),
  messageId: z.number(),
  /** The prefix that becomes an alias for the project that they choose. */
  alias: z.string().optional(),
});
export type Held = z.infer<typeof heldSchema>;

/** What a card is about, which is where a reply to it goes. */
export const aboutSchema = z.object({
  projectId: z.number().optional(),
  tasks: z.array(z.number()).optional(),
  ballot: z.number().optional(),
  held: heldSchema.optional(),
  /** The Telegram album whose first picture it answers. The other pictures go to the same place. */
  album: z.string().optional(),
  /** On the last message of a long card, the digest of all its text. */
  whole: z.string().optional(),
});
export type About = z.infer<typeof aboutSchema>;

export type Card = {
  /** Plain text of any length. It is never read as markup. */
  text: string;
  /** Its first line is shown in bold. */
  hasHeading?: boolean;
  buttons?: Button[][];
  about?: About;
  isSilent?: boolean;
  /** The message in the chat that it answers. */
  replyTo?: number;
};

/** Such as "shop #12", which every card about a task starts with. */
export function tagOf(project: string, tasks: readonly number[]): string {
  return [project, ...tasks.map((id) => `#${id}`)].join(" ");
}

export function inRows(buttons: readonly Button[], width: number): Button[][] {
  const count = Math.ceil(buttons.length / width);
  return Array.from({ length: count }, (_, row) => buttons.slice(row * width, (row + 1) * width));
}

/** In UTF-16 units, which is the stricter way to count Telegram's limit. */
export const MAX_MESSAGE_LENGTH = 4096;

const BREAKS = ["\n\n", "\n", " "];
const LONE_SURROGATE = /\p{Cs}/gu;

/** Replaces lone surrogates, which are not valid UTF-8 and which Telegram refuses. */
export function sendable(text: string): string {
  return printable(text).replaceAll(LONE_SURROGATE, "").trim();
}

function endOfPart(text: string): number {
  const places = BREAKS.map((mark) => text.lastIndexOf(mark, MAX_MESSAGE_LENGTH));
  const isInsidePair = (text.codePointAt(MAX_MESSAGE_LENGTH - 1) ?? 0) > 0xffff;
  return (
    places.find((at) => at >= MAX_MESSAGE_LENGTH / 2) ?? MAX_MESSAGE_LENGTH - Number(isInsidePair)
  );
}

/** Parts that each fit a message, broken between paragraphs, lines or words where there are any. */
export function splitMessage(text: string): string[] {
  const parts: string[] = [];
  let rest = sendable(text);
  while (rest.length > MAX_MESSAGE_LENGTH) {
    const end = endOfPart(rest);
    parts.push(rest.slice(0, end).trimEnd());
    rest = rest.slice(end).trimStart();
  }
  return rest === "" ? parts : [...parts, rest];
}
