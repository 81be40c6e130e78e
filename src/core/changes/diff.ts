import { clip } from "../text";

export type ChangedFile = { path: string; status: "added" | "deleted" | "modified" };

/** One file's part of a unified diff, headers included. */
export type FileDiff = ChangedFile & { patch: string };

export function addedLines({ patch }: FileDiff): { line: number; text: string }[] {
  const added: { line: number; text: string }[] = [];
  let line: number | undefined;
  for (const row of patch.split("\n")) {
    const hunkStart = /^@@ -\S+ \+(\d+)/.exec(row)?.[1];
    if (hunkStart !== undefined) line = Number(hunkStart);
    else if (row.startsWith("diff --git ")) line = undefined;
    else if (line !== undefined && row.startsWith("+"))
      added.push({ line: line++, text: row.slice(1) });
    else if (line !== undefined && row.startsWith(" ")) line++;
  }
  return added;
}

export function lineCounts(file: FileDiff): { added: number; removed: number } {
  // Only "\n" ends a line for git, whereas "^" would match after a carriage return too.
  const hunks = file.patch
    .split(/\n(?=diff --git )/)
    .map((part) => /\n@@ .*/s.exec(part)?.[0] ?? "");
  return { added: addedLines(file).length, removed: hunks.join("").match(/\n-/g)?.length ?? 0 };
}

/** Normalises a patch, dropping what a clean rebase shifts: line numbers and, for text, blob ids. */
export function normalisedPatch({ patch }: FileDiff): string {
  const isText = /^@@ /m.test(patch);
  return isText ? patch.replaceAll(/^(@@|index) .*$/gm, "$1") : patch;
}

/** One edit with the lines around it. `line` is where it starts in the new file. */
export type Hunk = { line: number; before: string; after: string };

export function hunksOf({ patch }: FileDiff): Hunk[] {
  // A file that changes type has a second header, and no line of content starts as one does.
  const parts = patch.split(/\n(?=@@ -|diff --git )/).filter((part) => part.startsWith("@@ -"));
  return parts.map((part) => {
    const [head = "", ...rows] = part.split("\n");
    const side = (sign: string): string =>
      rows
        .filter((row) => row.startsWith(sign) || row.startsWith(" "))
        .map((row) => row.slice(1))
        .join("\n");
    // An empty file's hunk starts at 0.
    const line = Math.max(1, Number(/ \+(\d+)/.exec(head)?.[1]));
    return { line, before: side("-"), after: side("+") };
  });
}

export function isBinary({ patch }: FileDiff): boolean {
  return patch.includes("\nBinary files ");
}

const MAX_CHARACTERS = 100_000;

/** Invisible and control characters. A carriage return that ends a line is just dropped. */
const UNSEEN = /[^\P{Cc}\n\t]|[\p{Cf}\p{Zl}\p{Zp}]/gu;

/** A ballot names the file, so of the header it needs only the modes. */
const HEADER =
  /^diff --git .*\n((?:\w+(?: file)? mode .*\n?)*)(?:index .*\n?)?(?:--- .*\n\+\+\+ .*\n)?/gm;

export function changeVerb({ status }: FileDiff): string {
  return { added: "adds", deleted: "deletes", modified: "changes" }[status];
}

/** The diff for a ballot. It marks each omission, and gives the command that prints the new file. */
export function shownDiff(file: FileDiff, room = MAX_CHARACTERS): string {
  const text = file.patch
    .replaceAll(/\r(?=\n|$)/g, "")
    .replaceAll(
      UNSEEN,
      (sign) => `<U+${sign.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
    )
    .replaceAll(HEADER, "$1");
  const blob = [...file.patch.matchAll(/^index \w+\.\.(\w+)/gm)].at(-1)?.[1];
  const how = blob && file.status !== "deleted" ? ` To read the file: git show ${blob}` : "";
  const max = Math.min(room, MAX_CHARACTERS);
  if (isBinary(file)) return `${text}\nNOT SHOWN: git takes it for binary.${how}`;
  if (text.length <= max) return text;
  return `${clip(text, max)}\nNOT SHOWN: ${text.length - max} more characters.${how}`;
}
