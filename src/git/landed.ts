// Finds the commits of tasks by their trailers, which survive a rebase.
import { ENGINE_AUTHOR, ID_TRAILER, TASK_TRAILER } from "../core/tasks/commit-message";
import { predatesIds, type Task } from "../core/tasks/task";
import type { Git } from "./git";
import type { Repository } from "./repository";

/** A landing is recorded within moments of its commit. */
const MAX_RECORDING_LAG_MS = 60_000;

type Entry = { commit: string; authoredAtMs: number; lines: string[] };

/** `isShared` if it has been squashed together with another task's. */
export type Landing = { taskId: number; commit: string; isShared: boolean };

const valuesOf = ({ lines }: Entry, trailer: string): string[] =>
  lines.flatMap((line) => (line.startsWith(`${trailer}: `) ? line.slice(trailer.length + 2) : []));

/** Another home may have used the number too, so the title or the time must agree. */
function byNumber(entries: Entry[], task: Task): Entry | undefined {
  const lagOf = ({ authoredAtMs }: Entry): number => Math.abs(authoredAtMs - task.changedAtMs);
  const numbered = entries
    .filter((entry) => valuesOf(entry, TASK_TRAILER).includes(String(task.id)))
    .filter((entry) => valuesOf(entry, ID_TRAILER).length === 0)
    .toSorted((a, b) => lagOf(a) - lagOf(b));
  return (
    numbered.find(({ lines }) => lines[0] === task.title) ??
    numbered.find((entry) => task.commit !== null && lagOf(entry) < MAX_RECORDING_LAG_MS)
  );
}

/** Those of `tasks` that have a commit among `revisions`. Undefined if git does not know one of those. */
export async function landingsIn(
  git: Git,
  revisions: string[],
  tasks: Task[],
): Promise<Landing[] | undefined> {
  // Git's own trailer parser stops at a line of scissors, which a summary may hold.
  const format = ["--no-commit-header", "--format=%H %at %ae%n%B%x00"];
  const grep = `--grep=${TASK_TRAILER}: ${tasks.length === 1 ? tasks[0]?.id : ""}`;
  const { code, stdout } = await git.attempt([
    "rev-list",
    ...format,
    "-F",
    grep,
    ...revisions,
    "--",
  ]);
  if (code !== 0) return undefined;
  const entries = stdout.split("\0").flatMap((text): Entry[] => {
    const [heading = "", ...lines] = text.trimStart().split(/\r?\n/);
    const [commit = "", seconds, email] = heading.split(" ");
    // Snapshots carry the trailers too, and one that was merged by hand is not a landing.
    return email === ENGINE_AUTHOR.email
      ? []
      : [{ commit, authoredAtMs: Number(seconds) * 1000, lines }];
  });
  const byId = new Map(
    entries
      .toReversed()
      .flatMap((one) => valuesOf(one, ID_TRAILER).map((uid) => [uid, one] as const)),
  );
  return tasks.flatMap((task) => {
    const entry = byId.get(task.uid) ?? (predatesIds(task) ? byNumber(entries, task) : undefined);
    if (!entry) return [];
    const isShared = new Set(valuesOf(entry, TASK_TRAILER)).size > 1;
    return { taskId: task.id, commit: entry.commit, isShared };
  });
}

/** Those of `tasks` that are on `branch` since `base`. */
export async function landedSince(
  { git }: Repository,
  branch: string,
  base: string,
  tasks: Task[],
): Promise<{ taskId: number; commit: string }[]> {
  return (
    (await landingsIn(git, [`refs/heads/${branch}`, `^${base}`], tasks)) ??
    // Since the landing began, the branch may have been renamed, or rebased and its base collected.
    (await landingsIn(git, ["--ignore-missing", "--branches", `^${base}`], tasks)) ??
    []
  );
}
