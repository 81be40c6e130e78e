// The refs that keep a task's unlanded work reachable. The ref named by its id does that. The ref named by
// its number is for people, and belongs to the first task with that number in any home.
import type { Change, Task } from "../core/tasks/task";
import { FileMemo } from "../system/fingerprint";
import type { Git } from "./git";
import { branchFiles, type Repository } from "./repository";

const BY_ID = "refs/millwright/ids";
const BY_NUMBER = "refs/millwright/tasks";
const LIST = ["for-each-ref", "--format=%(refname) %(objectname)"];
const listings = new FileMemo<Map<string, string>>();

type Owner = Pick<Task, "id" | "uid" | "build">;

export const workRef = ({ uid }: Owner): string => `${BY_ID}/${uid}`;
/** The work moves before the store is written. If that write never comes, the store's commit is still here. */
const earlierRef = (task: Owner): string => `${workRef(task)}-earlier`;
export const refsById = (task: Owner): string[] => [workRef(task), earlierRef(task)];
const numberRef = ({ id }: Owner): string => `${BY_NUMBER}/${id}`;

function parsed(listing: string): Map<string, string> {
  const rows = [...listing.matchAll(/^(\S+) (\w+)$/gm)];
  return new Map(rows.map(([, ref = "", commit = ""]) => [ref, commit]));
}

/** The commit at each ref of every task, whichever home it is of. */
export async function workRefs(git: Git): Promise<Map<string, string>> {
  return parsed(await git.run([...LIST, BY_ID, BY_NUMBER]));
}

function holdsNumber(refs: Map<string, string>, task: Owner): boolean {
  const commit = refs.get(numberRef(task));
  if (commit === undefined) return false;
  return commit === refs.get(workRef(task)) || commit === task.build.work?.commit;
}

export async function keepWork(git: Git, task: Owner, commit: string): Promise<void> {
  const { work } = task.build;
  const byId = `update ${workRef(task)} ${commit}\n`;
  const byNumber = (from?: string): string =>
    from
      ? `update ${numberRef(task)} ${commit} ${from}\n`
      : `create ${numberRef(task)} ${commit}\n`;
  // The ref is nearly always where the store says, and then one git process is enough.
  const expected = work?.commit === work?.base.commit ? undefined : work?.commit;
  const earlier = expected ? `update ${earlierRef(task)} ${expected}\n` : "";
  const { code } = await git.attempt(["update-ref", "--stdin"], {
    input: byId + earlier + byNumber(expected),
  });
  if (code === 0) return;
  const refs = await workRefs(git);
  const actual = refs.get(numberRef(task));
  const isAnothers = actual !== undefined && !holdsNumber(refs, task);
  // Otherwise an earlier try has kept the store's commit, or git does not have it.
  const own = refs.get(workRef(task)) === expected ? byId + earlier : byId;
  await git.run(["update-ref", "--stdin"], { input: isAnothers ? own : own + byNumber(actual) });
}

/** Makes the refs that the tasks' work lacks, and moves none. */
export async function addMissingRefs(
  git: Git,
  tasks: Owner[],
  refs: Map<string, string>,
): Promise<void> {
  const commands = tasks.flatMap((task) =>
    [workRef(task), numberRef(task)]
      .filter((ref) => !refs.has(ref))
      .map((ref) => `create ${ref} ${task.build.work?.commit}\n`),
  );
  if (commands.length > 0) await git.run(["update-ref", "--stdin"], { input: commands.join("") });
}

export async function dropWork(git: Git, tasks: Owner[]): Promise<void> {
  const refs = await workRefs(git);
  const own = [
    ...tasks.flatMap(refsById),
    ...tasks.filter((one) => holdsNumber(refs, one)).map(numberRef),
  ];
  const input = own.flatMap((ref) => (refs.has(ref) ? `delete ${ref}\n` : [])).join("");
  if (input !== "") await git.run(["update-ref", "--stdin"], { input });
}

/** The ref that git has the task's work at, if any. It starts git only when one of them has moved. */
export function confirmedRef(repository: Repository, task: Owner): string | undefined {
  const { git, gitDir } = repository;
  const { work } = task.build;
  const names = [numberRef(task), ...refsById(task)];
  const ask = (): Map<string, string> => {
    // Asking for the type makes git read the commit. Views cannot wait for a promise.
    const format = "--format=%(if)%(objecttype)%(then)%(refname) %(objectname)%(end)";
    const args = [`--git-dir=${gitDir}`, "for-each-ref", format, ...names];
    return parsed(git.in(gitDir).outputNow(args)?.toString() ?? "");
  };
  const files = names.flatMap((name) => branchFiles(repository, name));
  return work
    ? names.find((name) => listings.get(files, ask).get(name) === work.commit)
    : undefined;
}

/** Writes a bundle of what a new clone may lack: all that `ref` has beyond the remote's `trunk`. */
export async function writeBundle(
  git: Git,
  file: string,
  { ref, work, trunk }: { ref: string; work: Change; trunk: string },
): Promise<void> {
  const base = work.base.commit;
  const pushed = await git.attempt(["merge-base", base, `refs/remotes/origin/${trunk}`]);
  await git.run(["bundle", "create", "--quiet", file, ref, `^${pushed.stdout.trim() || base}`]);
}

/** False if there is no such file, or the repository lacks what it builds on. It writes no ref. */
export async function readBundle(git: Git, file: string): Promise<boolean> {
  return (await git.attempt(["bundle", "unbundle", file])).code === 0;
}
