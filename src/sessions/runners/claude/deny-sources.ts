// Reads what the operator's Claude Code settings deny. Those rules only narrow, so sessions keep them.
import { dirname, isAbsolute, join, resolve } from "node:path";
import picomatch from "picomatch";
import * as z from "zod/mini";
import { Refusal } from "../../../core/refusal";
import { inPosixForm } from "../../../system/windows";
import { userHome } from "../../access/host";
import { type DenyList, folderPattern, isAnchored, pathRule } from "./deny-list";
import { projectSettingsFiles, readSettingsFile, userSettingsFile } from "./settings-files";

const words = z.nullish(z.array(z.string()));

/** All that we pass on is checked here, since one invalid value makes Claude Code drop the rest. */
const settingsSchema = z.object({
  permissions: z.nullish(z.object({ deny: words })),
  sandbox: z.nullish(
    z.object({
      filesystem: z.nullish(z.object({ denyRead: words, denyWrite: words })),
      network: z.nullish(z.object({ deniedDomains: words })),
      // An entry that only masks its secret is denied as well.
      credentials: z.nullish(
        z.object({
          files: z.nullish(z.array(z.object({ path: z.string() }))),
          envVars: z.nullish(
            z.array(z.object({ name: z.string().check(z.regex(/^[A-Za-z_]\w*$/)) })),
          ),
        }),
      ),
    }),
  ),
});

type Places = {
  /** The environment that Claude Code will have. */
  env: NodeJS.ProcessEnv;
  /** The operator's checkout. A worker has none. */
  checkout?: string;
  /** The folder that holds the worktrees. */
  worktrees: string;
};

const filled = (list: string[] | null | undefined): string[] =>
  (list ?? []).filter((word) => word.trim() !== "");

function listIn(file: string): DenyList {
  const { permissions, sandbox } = readSettingsFile(file, settingsSchema);
  const { filesystem, network, credentials } = sandbox ?? {};
  const secretFiles = credentials?.files?.map(({ path }) => path);
  return {
    rules: filled(permissions?.deny),
    unreadable: [...filled(filesystem?.denyRead), ...filled(secretFiles)],
    readOnly: filled(filesystem?.denyWrite),
    hosts: filled(network?.deniedDomains),
    variables: credentials?.envVars?.map(({ name }) => name) ?? [],
  };
}

/** In the user's file, a rule's leading slash and a relative sandbox path start at its own folder. */
function usersList(file: string): DenyList {
  const list = listIn(file);
  const folder = dirname(file);
  const anchored = (rule: string): string => {
    const { tool, path = "" } = pathRule(rule) ?? {};
    return isAnchored(path) ? `${tool}(${folderPattern(folder)}${path})` : rule;
  };
  const placed = (path: string): string =>
    isAbsolute(path) || /^~($|\/)/.test(path) ? path : resolve(folder, path);
  return {
    ...list,
    rules: list.rules.map(anchored),
    unreadable: list.unreadable.map(placed),
    readOnly: list.readOnly.map(placed),
  };
}

/** In POSIX form, if the path starts at the root or the home folder. */
function fullPath(path: string, { env }: Places): string | undefined {
  if (/^~($|\/)/.test(path)) return inPosixForm(userHome(env)) + path.slice(1);
  return isAbsolute(path) ? inPosixForm(path).replace(/^\/\//, "/") : undefined;
}

function fullPathOfRule(rule: string, places: Places): string | undefined {
  const path = pathRule(rule)?.path;
  return path === undefined || isAnchored(path) ? undefined : fullPath(path, places);
}

/** A rule that names a file of the checkout by its full path also binds that file in a worktree. */
function withWorktreeCopies(list: DenyList, places: Places): DenyList {
  if (places.checkout === undefined) return list;
  const prefix = `${inPosixForm(places.checkout)}/`;
  const inCheckout = (full: string | undefined): string[] =>
    full?.startsWith(prefix) && full !== prefix ? [full.slice(prefix.length)] : [];
  const paths = (own: string[]): string[] =>
    own.flatMap((path) => [path, ...inCheckout(fullPath(path, places))]);
  const rules = list.rules.flatMap((rule) => [
    rule,
    ...inCheckout(fullPathOfRule(rule, places)).map((path) => `${pathRule(rule)?.tool}(/${path})`),
  ]);
  return { ...list, rules, unreadable: paths(list.unreadable), readOnly: paths(list.readOnly) };
}

/** Under such a rule every session would be paid for and could do nothing. */
function refuseClosedWorktrees(file: string, list: DenyList, places: Places): void {
  const coversAll = (full: string | undefined): boolean => {
    if (full === undefined) return false;
    const pattern = full.replace(/\/$/, "");
    const anyFile = inPosixForm(join(places.worktrees, "any", "any"));
    return picomatch.isMatch(anyFile, [pattern || "/", `${pattern}/**`], { dot: true });
  };
  const entry =
    list.rules.find((rule) => coversAll(fullPathOfRule(rule, places))) ??
    list.readOnly.find((path) => coversAll(fullPath(path, places)));
  if (entry === undefined) return;
  throw new Refusal(
    `"${entry}" in ${file} denies all of ${places.worktrees}, where agents work.`,
    "Narrow that rule, or set MILLWRIGHT_HOME to a folder outside it. Then retry.",
  );
}

/** Never from a worktree, where the change could have loosened them. Throws a refusal. */
export function readDenyLists(places: Places): DenyList[] {
  const usersFile = userSettingsFile(places.env);
  const projectFiles = places.checkout === undefined ? [] : projectSettingsFiles(places.checkout);
  return [...new Set([...projectFiles, usersFile])]
    .map((file) => {
      const list = file === usersFile ? usersList(file) : listIn(file);
      refuseClosedWorktrees(file, list, places);
      return withWorktreeCopies(list, places);
    })
    .filter((list) => Object.values(list).some((entries) => entries.length > 0));
}
