// Where a change adds the value of a known secret.
import { addedLines, type FileDiff, hunksOf, isBinary } from "../changes/diff";
import type { Tree } from "../changes/tree";
import { formsOf, type Secret } from "./secret";

/** Line 0 is the file's name. A binary file has no lines. */
export type SecretMatch = { source: string; path: string; line: number | null };

type Sought = { source: string; forms: string[] };

export type Compared = { files: FileDiff[]; before: Tree; after: Tree };

const soughtFor = ({ source, value }: Secret): Sought => ({ source, forms: formsOf(value) });

const isIn = (text: string, { forms }: Sought): boolean =>
  forms.some((form) => text.includes(form));

function uses(texts: string[], { forms }: Sought): number {
  const counts = texts.flatMap((text) => forms.map((form) => text.split(form).length - 1));
  return counts.reduce((sum, count) => sum + count, 0);
}

/** Without its zero bytes, the Latin letters of UTF-16 read as they do in UTF-8. */
const withoutZeros = (text: string): string => text.replaceAll("\0", "");

async function wholeFiles(tree: Tree, paths: string[]): Promise<[path: string, text: string][]> {
  if (paths.length === 0) return [];
  return [...(await tree.read(paths))].map(([path, text]) => [path, withoutZeros(text)]);
}

/** A use that trunk already has may stay, move or be edited. Only additional uses are reported. */
export async function secretsAdded(
  secrets: readonly Secret[],
  { files, before, after }: Compared,
): Promise<SecretMatch[]> {
  if (secrets.length === 0) return [];
  const binaries = files.filter(isBinary).map(({ path }) => path);
  const [oldWhole, newWhole] = [
    await wholeFiles(before, binaries),
    await wholeFiles(after, binaries),
  ];
  const hunks = files.flatMap(hunksOf);
  const named = (status: FileDiff["status"]): string[] =>
    files.filter((file) => file.status === status).map(({ path }) => path);
  const textsOf = (side: "before" | "after", whole: [string, string][]): string[] => [
    ...named(side === "after" ? "added" : "deleted"),
    ...hunks.map((hunk) => withoutZeros(hunk[side])),
    ...whole.map(([, text]) => text),
  ];
  const [was, now] = [textsOf("before", oldWhole), textsOf("after", newWhole)];
  const added = secrets.map(soughtFor).filter((one) => uses(now, one) > uses(was, one));
  if (added.length === 0) return [];

  const places = [
    ...named("added").map((path) => ({ path, line: 0, text: path })),
    ...files.flatMap((file) => addedLines(file).map((row) => ({ path: file.path, ...row }))),
    ...newWhole.map(([path, text]) => ({ path, line: null, text })),
  ];
  return added.flatMap((one) =>
    places
      .filter(({ text }) => isIn(withoutZeros(text), one))
      .map(({ path, line }) => ({ source: one.source, path, line })),
  );
}

/** For files with no earlier version, such as a build's output. */
export async function secretsInTree(
  secrets: readonly Secret[],
  tree: Tree,
): Promise<SecretMatch[]> {
  if (secrets.length === 0) return [];
  const files = await wholeFiles(tree, await tree.paths());
  return secrets.map(soughtFor).flatMap((one) =>
    files.flatMap(([path, text]): SecretMatch[] => {
      if (isIn(path, one)) return [{ source: one.source, path, line: 0 }];
      return isIn(text, one) ? [{ source: one.source, path, line: null }] : [];
    }),
  );
}

/** A path may itself hold the value, so these words are redacted before they are shown. */
export function matchWords(matches: SecretMatch[]): string[] {
  const words = matches.map(({ source, path, line }) => {
    const place = line === null ? `in ${path}` : `at ${path}:${line}`;
    return `the value of ${source} ${line === 0 ? `in the name of ${path}` : place}`;
  });
  return [...new Set(words)];
}
