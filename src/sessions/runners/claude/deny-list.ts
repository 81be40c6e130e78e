// What one of Claude Code's settings files denies, in a form that holds in any worktree.
import { isAbsolute, resolve } from "node:path";
import * as z from "zod/mini";
import { inPosixForm } from "../../../system/windows";

const words = z.array(z.string());

export const denyListSchema = z.object({
  /** As in `permissions.deny`. A path with one leading slash starts at the worktree. */
  rules: words,
  /** For the sandbox. A relative path starts at the worktree. */
  unreadable: words,
  readOnly: words,
  hosts: words,
  variables: words,
});
export type DenyList = z.infer<typeof denyListSchema>;

type PathRule = { tool: string; path: string };

/** Undefined for a rule that is not about files. */
export function pathRule(rule: string): PathRule | undefined {
  const found = /^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\((.+)\)$/s.exec(rule.trim());
  const [, tool, path] = found ?? [];
  return tool && path ? { tool, path } : undefined;
}

export function isAnchored(path: string): boolean {
  return /^\/(?!\/)/.test(path);
}

/** Two slashes start an absolute path, which Claude Code matches in POSIX form on Windows too. */
export function folderPattern(folder: string): string {
  return `/${inPosixForm(folder).replaceAll(/[\\*?[\]]/g, "\\$&")}`;
}

function inWorktree(rule: string, worktree: string): string[] {
  const { tool, path } = pathRule(rule) ?? {};
  if (path === undefined) return [rule];
  // In our own settings file, one slash would start at that file's folder.
  if (isAnchored(path)) return [`${tool}(${folderPattern(worktree)}${path})`];
  // The file tools match a bare name at any depth, and the sandbox only at the top.
  const isBareName = /^[^/!~][^/]*\/?$/.test(path);
  return isBareName ? [rule, `${tool}(**/${path})`] : [rule];
}

const isException = (rule: string): boolean => pathRule(rule)?.path.startsWith("!") === true;

/**
 * An exception, such as `Read(!sample.env)`, lifts rules that come before it, and must lift no other
 * file's. So one file's exceptions can be kept, by putting its rules first.
 */
function joinedRules(lists: readonly DenyList[]): string[] {
  const first = lists.find(({ rules }) => rules.some(isException));
  const others = lists.filter((list) => list !== first).flatMap(({ rules }) => rules);
  return [...(first?.rules ?? []), ...others.filter((rule) => !isException(rule))];
}

/** The lists as one, for a session in `worktree`. */
export function deniedIn(worktree: string, lists: readonly DenyList[] = []): DenyList {
  const all = (key: keyof DenyList): string[] => [...new Set(lists.flatMap((list) => list[key]))];
  const placed = (path: string): string =>
    isAbsolute(path) || /^~($|\/)/.test(path) ? path : resolve(worktree, path);
  return {
    rules: joinedRules(lists).flatMap((rule) => inWorktree(rule, worktree)),
    unreadable: all("unreadable").map(placed),
    readOnly: all("readOnly").map(placed),
    hosts: all("hosts"),
    variables: all("variables"),
  };
}
