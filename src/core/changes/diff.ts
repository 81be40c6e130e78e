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
  const hunks = file.patch
    .split(/^(?=diff --git )/m)
    .map((part) => /^@@ .*/ms.exec(part)?.[0] ?? "");
  return { added: addedLines(file).length, removed: hunks.join("").match(/^-/gm)?.length ?? 0 };
}

/** Normalises a patch, dropping what a clean rebase shifts: line numbers and, for text, blob ids. */
export function essence({ patch }: FileDiff): string {
  const isText = /^@@ /m.test(patch);
  return isText ? patch.replaceAll(/^(@@|index) .*$/gm, "$1") : patch;
}
