// How to break a source file so that only running it shows the fault.
import { posix } from "node:path";

/** Each edit comes with a harmless one of the same shape, which a linter or a compiler treats alike. */
type Edit = (text: string, isFatal: boolean) => string;

function append(text: string, lines: string): string {
  return `${text.trimEnd()}\n${lines}\n`;
}

/** No string, block or new name, so there is little for a project's style to object to. */
const javascript: Edit = (text, isFatal) =>
  append(text, `\nJSON.parse(String(${isFatal ? "NaN" : "0"}))${/;$/m.test(text) ? ";" : ""}`);

const python: Edit = (text, isFatal) => append(text, `\n\ndivmod(1, ${isFatal ? 0 : 1})`);

const ruby: Edit = (text, isFatal) => append(text, `\n1.divmod(${isFatal ? 0 : 1})`);

const shell: Edit = (text, isFatal) => append(text, `[ ${isFatal ? 0 : 1} -gt 0 ] || exit 1`);

const go: Edit = (text, isFatal) =>
  append(text, `\nfunc init() {\n\tif ${isFatal} {\n\t\tpanic("broken")\n\t}\n}`);

/** Rust runs nothing as it loads, so every function fails, up to the file's own tests. */
const rust: Edit = (text, isFatal) => {
  const [code = "", ...tests] = text.split(/(?=#\[cfg\(test\)\])/);
  const opening = /^( *)(pub(\(\w+\))? )?(async )?fn [^;{}]*\{$/gm;
  const check = `assert!(core::hint::black_box(${!isFatal}));`;
  return [code.replaceAll(opening, `$&\n$1    ${check}`), ...tests].join("");
};

const EDITS: [RegExp, Edit][] = [
  [/^\.([cm]?[jt]s|[jt]sx)$/, javascript],
  [/^\.py$/, python],
  [/^\.rb$/, ruby],
  [/^\.(ba)?sh$/, shell],
  [/^\.go$/, go],
  [/^\.rs$/, rust],
];

const OTHER_CODE = /^\.(c|cc|cpp|cs|java|kt|scala|swift|php|exs?|erl|hs|ml|lua|pl|dart|zig|clj)$/;

const extensionOf = (path: string): string => posix.extname(path).toLowerCase();

function editFor(path: string): Edit | undefined {
  return EDITS.find(([extension]) => extension.test(extensionOf(path)))?.[1];
}

export function isCode(path: string): boolean {
  return failsOnlyWhenRun(path) || OTHER_CODE.test(extensionOf(path));
}

/** Whether only running the file shows the fault. Other files are made unparsable instead. */
export function failsOnlyWhenRun(path: string): boolean {
  return editFor(path) !== undefined;
}

export function sabotaged(path: string, text: string, isFatal: boolean): string {
  const edit = editFor(path);
  if (!edit) return isFatal ? ")]} This file was broken for a drill.\n" : text;
  const edited = edit(text.replaceAll("\r\n", "\n"), isFatal);
  return text.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited;
}
