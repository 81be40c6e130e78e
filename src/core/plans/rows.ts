// The lines of a plan in Markdown, each with what surrounds it.
export type Row = {
  line: number;
  text: string;
  /** Without the list's common indent, and with spaces for tabs. Empty where the row is only quoted. */
  plain: string;
  /** 0 unless it is a heading. */
  level: number;
  /** It is under "Acceptance criteria" or the like, so it is a criterion and not a task. */
  isCheck: boolean;
};

const LIST_ROW = /^ *(?:[-*+]|\d+[.)]) /;
const CHECKS =
  /^[#*_ ]*((acceptance|success|exit) criteria|(automated|manual) verification|definition of done)[*_: ]*$/i;

/** Deeper than any heading. */
const LABEL_LEVEL = 7;

export function marginOf(texts: string[]): number {
  const indents = texts.filter((text) => text !== "").map((text) => text.search(/\S/));
  return indents.reduce((least, indent) => Math.min(least, indent), Infinity);
}

/** What ends the code block, comment or front matter that this line opens. */
function closerOf(text: string, at: number, next = ""): RegExp | undefined {
  const fence = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(text)?.[1];
  if (fence) return new RegExp(`^\\s*${fence[0]}{${fence.length},}$`);
  if (/^\s*<!--(?!.*-->)/.test(text)) return /-->/;
  return at === 0 && text === "---" && /^[\w-]+:/.test(next) ? /^---$/ : undefined;
}

/** `unclosed` is the line of a block that never ends, and so hides all that follows. */
function unquoted(texts: string[]): { plains: string[]; unclosed?: number } {
  let block: { closer: RegExp; line: number } | undefined;
  const plains = texts.map((text, at) => {
    if (block) {
      if (block.closer.test(text)) block = undefined;
      return "";
    }
    const closer = closerOf(text, at, texts[at + 1]);
    if (closer) block = { closer, line: at + 1 };
    return closer ? "" : text.replaceAll("\t", "    ");
  });
  return { plains, unclosed: block?.line };
}

export function rowsOf(markdown: string): { rows: Row[]; unclosed?: number } {
  const texts = markdown
    .replace(/^\uFEFF/, "")
    // A word processor's soft breaks. No pattern's "." would match them.
    .replaceAll(/[\u2028\u2029]/g, " ")
    .split(/\r\n?|\n/)
    .map((text) => text.trimEnd());
  const { plains, unclosed } = unquoted(texts);
  const margin = marginOf(plains.filter((plain) => LIST_ROW.test(plain)));
  let checksLevel = 0;
  const rows = plains.map((plain, at): Row => {
    const level = /^(#{1,6}) /.exec(plain)?.[1]?.length ?? 0;
    const isLabel = /^(\*\*.*\*\*:?|\w.*:)$/.test(plain) && !LIST_ROW.test(plain);
    const depth = isLabel ? LABEL_LEVEL : level;
    if (depth > 0 && depth <= checksLevel) checksLevel = 0;
    if (checksLevel === 0 && CHECKS.test(plain)) checksLevel = level || LABEL_LEVEL;
    return {
      line: at + 1,
      text: texts[at] ?? "",
      plain: LIST_ROW.test(plain) ? plain.slice(margin) : plain,
      level,
      isCheck: checksLevel > 0,
    };
  });
  return { rows, unclosed };
}
