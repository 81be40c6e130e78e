// How a project writes its commit messages, and how to tell that from its history.
import { grouped } from "../grouping";

/** Conventional Commits' types, as commitlint lists them. */
export const USUAL_TYPES = "feat fix chore docs refactor test perf style build ci revert".split(
  " ",
);

/** As in `feat(cart): `. Types and scopes are in order of preference. No `scopes` means any. */
export type TypePrefix = {
  kind: "type";
  types: string[];
  scope: "optional" | "required" | "forbidden";
  scopes?: string[];
};

/** As in `net/http: `, `[ABC-12] ` or `:bug: `. `seen` are the labels in use, commonest first. */
export type LabelPrefix = {
  kind: "area" | "ticket" | "emoji";
  open: string;
  close: string;
  seen: string[];
};

export type Convention = {
  prefix?: TypePrefix | LabelPrefix;
  /** Of the words after the prefix. `neverUpperFirst` holds for names and acronyms too. */
  letterCase?: "upperFirst" | "lowerFirst" | "neverUpperFirst" | "lower";
  endsWithStop?: boolean;
  maxLength?: number;
  maxWordsLength?: number;
  maxLineLength?: number;
  isSignedOff?: boolean;
};

export const CONVENTIONAL: Convention = {
  prefix: { kind: "type", types: USUAL_TYPES, scope: "optional" },
  letterCase: "lowerFirst",
  endsWithStop: false,
  maxLength: 100,
};

export type PastCommit = { author: string; subject: string; isSignedOff: boolean };

export const TYPED = /^([a-z]+)(?:\(([^()]+)\))?(!)?: +(\S.*)$/i;

/** Each captures what opens the label, the label, what closes it, and the words. */
export const LABELLED: Record<LabelPrefix["kind"], RegExp> = {
  ticket: /^(\[?)([A-Z][A-Z\d]+-\d+)(\]?:?) +(\S.*)$/,
  emoji: /^()(:[a-z_\d]+:|\p{Extended_Pictographic}\uFE0F?)() +(\S.*)$/u,
  area: /^(\[(?=[^\]]+\])|(?=[^:]+:))([\w@.*/-]+(?:, ?[\w@.*/-]+)*)(\]:?|:) +(\S.*)$/,
};

/** Other words that projects use for a type, as in `BUG: ` or `[ADD] `. */
const OTHER_TYPES: Record<string, string> = {
  feature: "feat",
  add: "feat",
  new: "feat",
  enh: "feat",
  bug: "fix",
  bugfix: "fix",
  doc: "docs",
  tst: "test",
  tests: "test",
  maint: "chore",
  mnt: "chore",
};

/** The type that a label stands for, if it names no area. */
export function typeOfLabel(label: string): string | undefined {
  const word = label.toLowerCase();
  return USUAL_TYPES.includes(word) ? word : new Map(Object.entries(OTHER_TYPES)).get(word);
}

/** Whether what looks like areas is mostly types in another spelling. */
export const labelsAreTypes = ({ kind, seen }: LabelPrefix): boolean =>
  kind === "area" && seen.filter(typeOfLabel).length * 2 > seen.length;

const MIN_SHARE = 0.7;
/** A prefix or a sign-off is deliberate. A capital letter may be chance, so it needs more commits. */
const MIN_COMMITS = 2;
const MIN_COMMITS_FOR_CASE = 5;
const USUAL_MAX_LENGTH = 72;

/** A tool wrote these, or they came before the project had a convention. */
function isTelling({ author, subject }: PastCommit): boolean {
  const isStock = /^(Revert "|Merge |(fixup|squash|amend)! |(initial|first) commit|v?\d+\.\d+)/i;
  return !isStock.test(subject) && !/\[bot\]$/i.test(author);
}

const isUsual = (count: number, total: number, min = MIN_COMMITS): boolean =>
  count >= min && count >= total * MIN_SHARE;

function commonestFirst(values: string[]): string[] {
  const groups = [...grouped(values, (value) => value)];
  return groups.toSorted(([, a], [, b]) => b.length - a.length).map(([value]) => value);
}

const matchesOf = (pattern: RegExp, subjects: string[]): RegExpExecArray[] =>
  subjects.map((subject) => pattern.exec(subject)).filter((match) => match !== null);

type Found = { prefix?: Convention["prefix"]; words: string[] };

function typePrefixIn(subjects: string[]): Found | undefined {
  const typed = matchesOf(TYPED, subjects).filter(([, type = ""]) => type === type.toLowerCase());
  const usual = typed.filter(([, type = ""]) => USUAL_TYPES.includes(type));
  // With mostly other words before the colon, those name areas.
  if (!isUsual(typed.length, subjects.length) || usual.length * 2 <= typed.length) return undefined;
  const types = [
    ...new Set([...commonestFirst(typed.map(([, type = ""]) => type)), ...USUAL_TYPES]),
  ];
  const isScoped = typed.length >= MIN_COMMITS_FOR_CASE && typed.every(([, , scope]) => scope);
  return {
    prefix: { kind: "type", types, scope: isScoped ? "required" : "optional" },
    words: typed.map(([, , , , words = ""]) => words),
  };
}

function labelPrefixIn(kind: LabelPrefix["kind"], subjects: string[]): Found | undefined {
  const labelled = matchesOf(LABELLED[kind], subjects);
  if (!isUsual(labelled.length, subjects.length)) return undefined;
  const [frame = ""] = commonestFirst(labelled.map(([, open, , close]) => `${open} ${close}`));
  const [open = "", close = ""] = frame.split(" ");
  const seen = commonestFirst(labelled.map(([, , label = ""]) => label));
  return {
    prefix: { kind, open, close, seen },
    words: labelled.map(([, , , , words = ""]) => words),
  };
}

function letterCaseOf(words: string[], min: number): Convention["letterCase"] {
  const count = (pattern: RegExp): number => words.filter((one) => pattern.test(one)).length;
  if (isUsual(count(/^\p{Ll}/u), words.length, min)) return "lowerFirst";
  return isUsual(count(/^\p{Lu}/u), words.length, min) ? "upperFirst" : undefined;
}

/** What most of these commits have in common. It is empty if that is nothing. */
export function conventionOf(history: readonly PastCommit[]): Convention {
  const commits = history.filter(isTelling);
  const subjects = commits.map(({ subject }) => subject);
  const { prefix, words } = typePrefixIn(subjects) ??
    labelPrefixIn("ticket", subjects) ??
    labelPrefixIn("emoji", subjects) ??
    labelPrefixIn("area", subjects) ?? { words: subjects };
  const letterCase = letterCaseOf(words, prefix ? MIN_COMMITS : MIN_COMMITS_FOR_CASE);
  const stops = words.filter((one) => one.endsWith(".")).length;
  const signed = commits.filter(({ isSignedOff }) => isSignedOff).length;
  const longest = Math.max(...subjects.map(({ length }) => length));
  return {
    ...(prefix && { prefix, maxLength: Math.max(USUAL_MAX_LENGTH, longest) }),
    ...(letterCase && { letterCase }),
    ...((prefix ?? letterCase) && { endsWithStop: isUsual(stops, words.length) }),
    ...(isUsual(signed, commits.length) && { isSignedOff: true }),
  };
}

function prefixWords(prefix: NonNullable<Convention["prefix"]>): string {
  if (prefix.kind !== "type") {
    const label = {
      area: labelsAreTypes(prefix) ? "the kind of change" : "the part of the code that it changes",
      ticket: "the ticket that the task names, if it names one",
      emoji: "an emoji for the kind of change",
    }[prefix.kind];
    const examples = prefix.seen
      .slice(0, 8)
      .map((one) => `\`${prefix.open}${one}${prefix.close}\``);
    return `It starts with ${label}, as in ${examples.join(", ")}.`;
  }
  const form = prefix.scope === "forbidden" ? "type: words" : "type(scope): words";
  return [
    `Its form is \`${form}\`, and the type is one of ${prefix.types.join(", ")}.`,
    prefix.scope !== "forbidden" && `The scope is ${prefix.scope}.`,
    prefix.scopes && `The scopes are ${prefix.scopes.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** For the builder. Empty if the convention says nothing of subjects. */
export function conventionWords({ prefix, letterCase, maxLength }: Convention): string {
  const start = letterCase === "upperFirst" ? "a capital" : "a small letter";
  return [
    prefix && prefixWords(prefix),
    letterCase && `Its words start with ${start}.`,
    maxLength && `It has ${maxLength} characters at most.`,
  ]
    .filter(Boolean)
    .join(" ");
}
