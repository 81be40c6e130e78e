// Extracts from a task the code names that it is about.
import { wordsOf } from "../../code/map/words";
import { proseOf } from "../../core/contract";
import type { Assignment } from "../../core/workflows/prompt";

/** `written` is the task's first spelling of it. */
export type Term = { written: string; words: string[] };

/** Examples and logs, addresses, paths and file names. Their names are not the task's subject. */
const NOT_VOCABULARY = [
  /^ *(```|~~~)[^]*?^ *\1/gm,
  /[\w.@:~-]*\/[\w./@:~?=&#%*-]*/g,
  /[\w.-]+\.([cm]?[jt]sx?|py|go|rs|md|txt|json|ya?ml|toml|html|css|sh|sql|lock)\b/g,
];

const KIND = "(?:flag|option|field|setting|key|parameter|property|variable|header|column)";
const KEBAB = String.raw`[a-z][a-z\d]*(?:-[a-z\d]+)+`;

/** Prose has hyphens and short words of its own, so those count only where they are marked. */
const MARKED = [
  /`([^`\n]{1,80})`/g,
  /(?<![\w-])(--[a-z][\w-]*)/gi,
  new RegExp(String.raw`\b(${KEBAB})["']? ${KIND}\b`, "gi"),
  new RegExp(String.raw`\b${KIND} ["']?(${KEBAB})\b`, "gi"),
];
const JOINED = /\b[A-Za-z]\w*(?:[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z\d])\w*/g;

/** Products that are spelt like names in code, and words of the languages themselves. */
const NOT_A_CONCEPT = new Set(
  `javascript typescript github gitlab postgresql mysql mongodb graphql openapi nodejs macos iphone
  youtube powershell websocket true false null none undefined this self string number boolean async
  await const class function import export return default`.split(/\s+/),
);

const MIN_TERM_LENGTH = 4;
const MAX_TERMS = 12;

/** Of `budget.taskUsd = 5` that is taskUsd, and of `npm run build --watch`, watch. */
function namesIn(code: string): string[] {
  const names = code.match(/(?<![\w.-])-*[A-Za-z_][\w-]*(?:(?:\.|::)[\w-]+)*/g) ?? [];
  const isCommand = /^[\w-]+ [\w-]/.test(code);
  return names
    .map((name) => name.split(/\.|::/).at(-1) ?? "")
    .filter((name, at) => (at === 0 && !isCommand) || /[-_]|[a-z][A-Z]/.test(name));
}

/** The earliest first, so the title's names are the last to be dropped. */
export function vocabularyOf(task: Pick<Assignment, "title" | "body" | "criteria">): Term[] {
  const whole = [task.title, task.body, ...proseOf(task.criteria).map(({ text }) => text)];
  const text = NOT_VOCABULARY.reduce((rest, noise) => rest.replace(noise, " "), whole.join("\n"));
  const names = [...MARKED, JOINED]
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .toSorted((a, b) => a.index - b.index)
    .flatMap(([all, inside]) => namesIn(inside ?? all));
  const terms = new Map<string, Term>();
  for (const written of names) {
    const words = wordsOf(written);
    const key = words.join("");
    if (key.length >= MIN_TERM_LENGTH && !NOT_A_CONCEPT.has(key) && !terms.has(key))
      terms.set(key, { written, words });
  }
  return [...terms.values()].slice(0, MAX_TERMS);
}
