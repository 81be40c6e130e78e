// Makes a commit's subject fit a convention, from a builder's proposal or from a task's title.
import { foldersOf } from "../paths";
import { clip, oneLine } from "../text";
import {
  type Convention,
  CONVENTIONAL,
  LABELLED,
  type LabelPrefix,
  labelsAreTypes,
  TYPED,
  typeOfLabel,
  type TypePrefix,
  USUAL_TYPES,
} from "./convention";

/** What is known of a change. A missing prefix is made from this. */
export type ChangeFacts = {
  title: string;
  proposed?: string;
  /** The subject of the commit that it reverts. */
  reverts?: string;
  /** The task's description and branch, where a ticket may be named. */
  mentions: string;
  paths: string[];
  areAllTests: boolean;
  isBugFix: boolean;
};

/** `whole` is set if the words were cut short, and then opens the body. */
export type Subject = { subject: string; whole?: string };

type Parts = { label?: string; scope?: string; isBreaking?: boolean; words: string };

const MAX_PROPOSAL_LENGTH = 200;
/** However long the prefix, so that a subject still says something. */
const MIN_WORDS_LENGTH = 10;

const TYPES_BY_VERB: [RegExp, string][] = [
  [/^revert\b/i, "revert"],
  [/^(fix|repair|correct|resolve|prevent)\b/i, "fix"],
  [/^(refactor|rename|extract|move|simplify|split|inline)\b/i, "refactor"],
  [/^(bump|upgrade|remove|delete|settle)\b/i, "chore"],
];

const EMOJI_BY_TYPE: Record<string, [emoji: string, code: string]> = {
  feat: ["✨", ":sparkles:"],
  fix: ["🐛", ":bug:"],
  docs: ["📝", ":memo:"],
  test: ["✅", ":white_check_mark:"],
  refactor: ["♻️", ":recycle:"],
  revert: ["⏪", ":rewind:"],
};

function likelyType({ paths, areAllTests, isBugFix }: ChangeFacts, words: string): string {
  const areAll = (pattern: RegExp): boolean => paths.every((path) => pattern.test(path));
  if (paths.length > 0 && areAll(/^docs?\/|\.(mdx?|rst|adoc)$/i)) return "docs";
  if (paths.length > 0 && areAll(/^\.(github\/workflows|circleci)\/|^\.gitlab-ci/)) return "ci";
  if (paths.length > 0 && areAllTests) return "test";
  return isBugFix ? "fix" : (TYPES_BY_VERB.find(([verb]) => verb.test(words))?.[1] ?? "feat");
}

/** The deepest known name that the change's first path holds, or else that path's folder. */
function likelyArea({ paths: [first = ""] }: ChangeFacts, known: readonly string[]): string {
  const path = first.replace(/(?<=[^/])\.[^./]*$/, "");
  const lastPart = (place: string): string => place.slice(place.lastIndexOf("/") + 1);
  const names = [...foldersOf(path), path].toReversed().flatMap((one) => [one, lastPart(one)]);
  const inside = path.replace(/^(src|lib|packages|crates|apps)\//, "");
  const lowered = names.map((name) => name.toLowerCase());
  const found = lowered.flatMap((name) => known.filter((one) => one.toLowerCase() === name));
  return found[0] ?? (inside.split("/")[0]?.replaceAll(/[^\w.-]/g, "") || "all").toLowerCase();
}

/** Takes off the convention's prefix, or else a Conventional Commits one. */
function partsOf(text: string, { prefix }: Convention): Parts {
  if (prefix && prefix.kind !== "type") {
    const [, , label, , words] = LABELLED[prefix.kind].exec(text) ?? [];
    // A title such as "Settle: a debt" names no area.
    const isWord = prefix.kind === "area" && /^[A-Z][a-z]+$/.test(label ?? "");
    const isLabel = label && (!isWord || prefix.seen.some((one) => /^[A-Z]/.test(one)));
    if (isLabel && words) return { label, words };
  }
  const [, type = "", scope, mark, words] = (prefix && TYPED.exec(text)) ?? [];
  const known = [...(prefix?.kind === "type" ? prefix.types : []), ...USUAL_TYPES];
  const label = known.find((one) => one.toLowerCase() === type.toLowerCase());
  if (!label || !words) return { words: text };
  if (prefix?.kind === "type") return { label, scope, isBreaking: mark === "!", words };
  return prefix && labelsAreTypes(prefix) ? { label, words } : { words };
}

function typePrefix(prefix: TypePrefix, parts: Parts, facts: ChangeFacts): string {
  const { types, scopes } = prefix;
  const wanted = [parts.label, likelyType(facts, parts.words), "chore"];
  const allowed = (among: string[], name?: string): string | undefined =>
    among.find((one) => one.toLowerCase() === name?.toLowerCase());
  const type = wanted.map((one) => allowed(types, one)).find(Boolean) ?? types[0];
  const given = scopes ? allowed(scopes, parts.scope) : parts.scope;
  const area = likelyArea(facts, scopes ?? []);
  const needed = scopes ? (allowed(scopes, area) ?? scopes[0]) : area;
  const scope = { optional: given, required: given ?? needed, forbidden: undefined }[prefix.scope];
  return `${type}${scope ? `(${scope})` : ""}${parts.isBreaking ? "!" : ""}: `;
}

/** Only a ticket that the task names will do, since a made-up one would point at other work. */
function ticketOf({ seen }: LabelPrefix, { label }: Parts, facts: ChangeFacts): string | undefined {
  const projectOf = (ticket: string): string => ticket.replace(/-\d+$/, "");
  const said = `${facts.title} ${facts.mentions}`.toUpperCase();
  const named: string[] = said.match(/\b[A-Z][A-Z\d]+-\d+\b/g) ?? [];
  if (label !== undefined && named.includes(label)) return label;
  return named.find((ticket) => seen.map(projectOf).includes(projectOf(ticket)));
}

function labelOf(prefix: LabelPrefix, parts: Parts, facts: ChangeFacts): string | undefined {
  if (prefix.kind === "ticket") return ticketOf(prefix, parts, facts);
  if (labelsAreTypes(prefix)) {
    const type = typeOfLabel(parts.label ?? "") ?? likelyType(facts, parts.words);
    const own = prefix.seen.find((one) => one.toLowerCase() === parts.label?.toLowerCase());
    return own ?? prefix.seen.find((one) => typeOfLabel(one) === type) ?? prefix.seen[0];
  }
  if (prefix.kind === "area") return parts.label ?? likelyArea(facts, prefix.seen);
  const [usual = ""] = prefix.seen;
  const forms = EMOJI_BY_TYPE[likelyType(facts, parts.words)];
  return parts.label ?? forms?.[usual.startsWith(":") ? 1 : 0] ?? usual;
}

function prefixFor({ prefix }: Convention, parts: Parts, facts: ChangeFacts): string {
  if (prefix?.kind === "type") return typePrefix(prefix, parts, facts);
  const label = prefix && labelOf(prefix, parts, facts);
  return prefix && label ? `${prefix.open}${label}${prefix.close} ` : "";
}

/** A name such as `parseDate` or `API` keeps its letters. */
function inCase(words: string, letterCase: Convention["letterCase"]): string {
  if (letterCase === undefined) return words;
  if (letterCase === "lower") return words.toLowerCase();
  if (letterCase === "upperFirst")
    return words.replace(/^\p{Ll}(?=[\p{Ll}-]*(\s|$))/u, (first) => first.toUpperCase());
  const lowered = words.replace(/^\p{Lu}(?=[\p{Ll}-]*:?(\s|$))/u, (first) => first.toLowerCase());
  // commitlint does not look inside backticks.
  return letterCase === "neverUpperFirst" ? lowered.replace(/^\p{Lu}\S*/u, "`$&`") : lowered;
}

function fitted(parts: Parts, convention: Convention, facts: ChangeFacts): Subject {
  const { letterCase, endsWithStop, maxLength = Infinity, maxWordsLength = Infinity } = convention;
  const start = prefixFor(convention, parts, facts);
  const stop = endsWithStop ? "." : "";
  const bare = endsWithStop === undefined ? parts.words : parts.words.replace(/(?<=[^.])\.+$/, "");
  const words = inCase(bare, letterCase);
  const room = Math.max(Math.min(maxLength - start.length, maxWordsLength), MIN_WORDS_LENGTH);
  if (words.length + stop.length <= room) return { subject: `${start}${words}${stop}` };
  const cut = clip(words, room + 2 - stop.length).slice(0, -1);
  const short = cut.includes(" ") ? cut.replace(/[\s,.;:-]*\s\S*$/, "") : cut.replace(/.$/u, "");
  return { subject: `${start}${short}${stop}`, whole: parts.words };
}

/** What a forge acts on once the commit is pushed: it skips CI or closes an issue. */
const ACTS_ON_PUSH =
  /\[(skip|no|ci|actions)[ _-]|\b(close|fix|resolve)(e?[sd])?:? +\S*(#|GH-|\/issues\/)\d/i;

/** It must not pass for a trailer, nor make a rebase fold the commit into another. */
function usable(proposed = ""): string | undefined {
  const line = clip(oneLine(proposed.trim().split("\n")[0] ?? ""), MAX_PROPOSAL_LENGTH);
  const isUnfit = /^(Millwright-|(fixup|squash|amend)!|$)/i.test(line) || ACTS_ON_PUSH.test(line);
  return isUnfit ? undefined : line;
}

function revertSubjects(undone: string, convention: Convention, facts: ChangeFacts): Subject[] {
  const { prefix } = convention;
  const asGitDoes = { subject: `Revert "${undone}"` };
  if (!prefix) return [fitted({ words: facts.title }, convention, facts), asGitDoes];
  const parts = partsOf(undone, convention);
  const inWords = { ...parts, words: `Revert ${inCase(parts.words, "lowerFirst")}` };
  if (prefix.kind !== "type") return [asGitDoes, fitted(inWords, convention, facts)];
  const typed = prefix.types.includes("revert") ? [{ ...parts, label: "revert" }] : [];
  const forms = [...typed, { ...inWords, label: "chore" }, { ...inWords, label: "fix" }];
  return forms.map((form) => fitted(form, convention, facts));
}

function subjectsIn(convention: Convention, facts: ChangeFacts): Subject[] {
  if (facts.reverts !== undefined) return revertSubjects(facts.reverts, convention, facts);
  const title = convention.prefix ? facts.title.replace(/^Rework #\d+: /, "") : facts.title;
  const proposed = usable(facts.proposed);
  // A title with a prefix was written as a subject.
  const isSubject = [convention, CONVENTIONAL].some((one) => partsOf(title, one).label);
  const texts = (isSubject ? [title, proposed] : [proposed, title]).filter(
    (one) => one !== undefined,
  );
  const forms = texts.map((text) => partsOf(text, convention));
  // A project's own check may know fewer types than the usual ones.
  const plainest = convention.prefix?.kind === "type" && { ...forms[0], label: "chore" };
  const all = plainest ? [...forms, { words: title, ...plainest }] : forms;
  return all.map((form) => fitted(form, convention, facts));
}

/**
 * The best is first. The others are for when one of the project's checks refuses it: where no prefix
 * is known, such a check most likely wants Conventional Commits.
 */
export function subjectsFor(convention: Convention, facts: ChangeFacts): [Subject, ...Subject[]] {
  const guesses = convention.prefix ? [] : subjectsIn(CONVENTIONAL, facts);
  const [best = { subject: facts.title }, ...others] = [
    ...subjectsIn(convention, facts),
    ...guesses,
  ];
  return [best, ...others];
}
