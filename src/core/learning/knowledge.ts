// Validates every write to a project's memory, whoever makes it.
import { pathMatcher } from "../paths";
import type { Obstacle } from "../refusal";
import { INBOX, isInInbox, parseNote } from "./memory";

export type MemoryRules = {
  kinds: string[];
  tags: string[];
  frozen: string[];
  appendOnly: string[];
  noteSize: number;
  indexSize: number;
  mostNotes: number;
};

const MAX_IN_INBOX = 50;
const MAX_RAW_CHARACTERS = 20_000;

type Write = { path: string; before: string | undefined; after: string | null; paths: string[] };

const inConfig = (key: string): string => `"memory.${key}" in .millwright/config.yaml`;

function inboxFault({ before, after, paths }: Write): Obstacle | undefined {
  if ((after?.length ?? 0) > MAX_RAW_CHARACTERS)
    return { because: "It is over the limit of 20,000 characters.", next: "Split it." };
  const isFull = paths.filter((path) => isInInbox({ path })).length >= MAX_IN_INBOX;
  return before === undefined && isFull
    ? {
        because: `The inbox holds its limit of ${MAX_IN_INBOX} notes.`,
        next: "Settle or delete some.",
      }
    : undefined;
}

function placeFault(
  rules: MemoryRules,
  { path, before, after, paths }: Write,
): Obstacle | undefined {
  if (pathMatcher(rules.frozen)(path))
    return {
      because: `${path} is frozen.`,
      next: `Choose another place, or change ${inConfig("frozen")}.`,
    };
  if (before !== undefined && pathMatcher(rules.appendOnly)(path) && !after?.startsWith(before))
    return {
      because: `${path} is append-only.`,
      next: `Add to its end, or change ${inConfig("appendOnly")}.`,
    };
  if (before !== undefined) return undefined;
  if (!rules.kinds.includes(path.split("/")[0] ?? ""))
    return {
      because: `${path} is in no folder that memory has.`,
      next: `Use one of: ${rules.kinds.join(", ")}.`,
    };
  return paths.filter((one) => !one.startsWith(INBOX)).length >= rules.mostNotes
    ? {
        because: `Memory holds its limit of ${rules.mostNotes} notes.`,
        next: `Delete some, or raise ${inConfig("mostNotes")}.`,
      }
    : undefined;
}

function textFault(rules: MemoryRules, text: string, before = ""): Obstacle | undefined {
  const { title, tags, source } = parseNote(text);
  const known = [...rules.tags, ...parseNote(before).tags];
  const stranger = tags.find((tag) => !known.includes(tag));
  if (text.length > rules.noteSize)
    return {
      because: `It is over the limit of ${rules.noteSize} characters.`,
      next: "Keep to one fact a file.",
    };
  if (title === "")
    return { because: "It has no title.", next: 'Start it with "# " and the fact.' };
  if (source === "")
    return {
      because: "It names no source.",
      next: 'Add a line "Source: " with PATH:LINE, a commit, "NAME, YYYY-MM-DD" or "not found".',
    };
  return stranger === undefined
    ? undefined
    : {
        because: `There is no tag "${stranger}".`,
        next: `Use ${rules.tags.join(", ")}, or add it to ${inConfig("tags")}.`,
      };
}

/** `paths` are all the files that there are. With a null `after` it is a deletion. */
export function writeFault(rules: MemoryRules, write: Write): Obstacle | undefined {
  if (!/^[\p{L}\p{N}-]+\/[\p{L}\p{N}][\p{L}\p{N}_-]{0,79}\.md$/u.test(write.path))
    return {
      because: `"${write.path}" is no path for a note.`,
      next: "Write it as KIND/some-words.md.",
    };
  if (isInInbox(write)) return inboxFault(write);
  const fault = placeFault(rules, write);
  return fault ?? (write.after === null ? undefined : textFault(rules, write.after, write.before));
}

export type Source =
  | { kind: "line"; path: string; line: number }
  | { kind: "commit"; id: string }
  | { kind: "attribution"; date: string }
  | { kind: "none" };

/** `Date.parse` would take the 31st of February. */
function isDay(date: string): boolean {
  const [year = 0, month = 0, day = 0] = date.split("-").map(Number);
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const lengths = [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
  return day >= 1 && day <= (lengths[month - 1] ?? 0);
}

/** Parses a source, also as people write it: with a column, a range, backslashes or a full stop. */
export function sourceOf(written: string): Source {
  const text = written.replaceAll("\\", "/").replace(/\.$/, "");
  const [, path, first, last = first] =
    /^(?:\.\/)?(.+?):(\d+)(?:[-–](\d+)|:\d+)?$/.exec(text) ?? [];
  if (path && Number(first) > 0)
    return { kind: "line", path, line: Math.max(Number(first), Number(last)) };
  const id = /^(?:commit )?([\da-f]{7,64})$/i.exec(text)?.[1];
  if (id) return { kind: "commit", id };
  const date = /^\p{L}.*?,? (\d{4}-\d\d-\d\d)$/u.exec(text)?.[1];
  return date && isDay(date) ? { kind: "attribution", date } : { kind: "none" };
}
