import type { FileDiff } from "./diff";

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
