// What the operator's checkout has and a worktree lacks, which may be why a check passes only there.
import { basename } from "node:path";
import { pathMatcher } from "../../core/paths";
import { listed } from "../../core/text";
import { type CheckFailure, failureOutput } from "../../core/verdicts/checks";
import { environment } from "../../sessions/session-environment";
import type { ProjectContext } from "../state/project-context";
import { worktreeDifferences } from "./differences";

/** `text` is empty if nothing differs. What the failure names comes first, in it and in the lists. */
type Differences = { text: string; ignored: string[]; variables: string[] };

const NO_CHECK_READS =
  /(^|\/)(\.(millwright|claude|idea|vscode|DS_Store|husky|gradle|\w+_cache)|__pycache__|coverage)(\/|$)|\.log$/;
const INSTALLED = /(^|\/)(node_modules|\.?venv|target|[^/]+\.egg-info)\/$/;

/** Shells, terminals and editors set these by themselves. */
const AMBIENT =
  /^(\w|PWD|OLDPWD|SHLVL|TERM\w*|COLORTERM|TMPDIR|EDITOR|PAGER|DISPLAY|HOSTNAME|CI|NODE|\w+_COLOR|(npm|GIT|SSH|XDG|VSCODE|ELECTRON|MILLWRIGHT)_\w+)$/;

/** The variables that sessions do not get and that the project's files or the failure mention. */
async function withheldVariables(context: ProjectContext, output: string): Promise<string[]> {
  const given = environment(context);
  const names = Object.keys(context.env).filter(
    (name) => /^\w+$/.test(name) && !(name in given) && !AMBIENT.test(name),
  );
  if (names.length === 0) return [];
  const patterns = names.flatMap((name) => ["-e", name]);
  const search = ["grep", "-ohwIF", "--no-color", ...patterns, "--", ".", ":!*.md", ":!.github"];
  const { stdout } = await context.repository.git.attempt(search);
  const mentioned = new Set(`${stdout}\n${output}`.split(/\W+/));
  return names.filter((name) => mentioned.has(name));
}

export async function checkoutDifferences(
  context: ProjectContext,
  failure: CheckFailure,
): Promise<Differences> {
  const { copy, setup } = context.config;
  const output = failureOutput(failure);
  const { stdout } = await context.repository.git.attempt(
    ["status", "--porcelain", "-z", "--ignored", "--untracked-files=normal", "--no-renames"],
    { env: { GIT_OPTIONAL_LOCKS: "0" } },
  );
  const isCopied = pathMatcher(copy);
  const rows = stdout
    .split("\0")
    .map((row) => ({ isIgnored: row.startsWith("!!"), path: row.slice(3) }))
    .filter(({ path }) => path && !NO_CHECK_READS.test(path) && !isCopied(path.replace(/\/$/, "")))
    .filter(({ path }) => setup === undefined || !INSTALLED.test(path));
  const isNamed = (name: string): number => Number(output.includes(basename(name)));
  const namedFirst = (names: string[]): string[] =>
    names.toSorted((one, other) => isNamed(other) - isNamed(one));
  const ignored = namedFirst(rows.flatMap(({ isIgnored, path }) => (isIgnored ? path : [])));
  const kinds = {
    "ignored files": ignored,
    "uncommitted changes": namedFirst(
      rows.flatMap(({ isIgnored, path }) => (isIgnored ? [] : path)),
    ),
    variables: namedFirst(await withheldVariables(context, output)),
  };
  const parts = Object.entries(kinds).flatMap(([kind, names]) =>
    names.length > 0 ? `${kind} (${listed(names, 4)})` : [],
  );
  const lacked = `Your checkout has ${new Intl.ListFormat("en").format(parts)} that a worktree lacks.`;
  const notes = [...(await worktreeDifferences(context)), ...(parts.length > 0 ? [lacked] : [])];
  return { text: notes.join(" "), ignored, variables: kinds.variables };
}
