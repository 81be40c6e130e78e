import { printable } from "../text";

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
