// Writing the commits that land, and moving trunk to them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Checkout } from "./checkouts";
import type { GitResult } from "./git";
import { branchFiles, type Repository } from "./repository";

const MOST_LOCK_TRIES = 5;
const LOCK_PAUSE_MS = 150;

type Refused = { kind: "refused"; gitSays: string };

function refused({ code, stderr }: GitResult): Refused {
  return { kind: "refused", gitSays: stderr.trim() || `git ended with code ${code}` };
}

/** One commit per tree, in the operator's name, signed if their git is set to sign. */
export async function writeCommits(
  { git }: Repository,
  parents: string[],
  entries: { tree: string; message: string }[],
  signTimeoutMs: number,
): Promise<{ kind: "written"; tip: string } | (Refused & { signing: boolean })> {
  const setting = await git.attempt(["config", "--type=bool", "commit.gpgSign"]);
  const signing = setting.stdout.trim() === "true";
  let tip = "";
  for (const { tree, message } of entries) {
    const onto = (tip ? [tip] : parents).flatMap((parent) => ["-p", parent]);
    const args = ["commit-tree", signing ? "-S" : "--no-gpg-sign", ...onto, tree];
    const timeoutMs = signing ? signTimeoutMs : undefined;
    const result = await git.attempt(args, { input: message, timeoutMs });
    if (result.code !== 0) return { ...refused(result), signing };
    tip = result.stdout.trim();
  }
  return { kind: "written", tip };
}

export function refLocks(repository: Repository, branch: string, checkout?: Checkout): string[] {
  const refs = [
    ...branchFiles(repository, branch),
    ...(checkout ? [join(checkout.gitDir, "HEAD")] : []),
  ];
  return refs.map((file) => `${file}.lock`);
}

/**
 * Where trunk is checked out, the move happens in that checkout: moving only the ref would leave a
 * stale index, and the operator's next commit would undo the change. If the operator has switched
 * branch since `checkout` was found, nothing moves: a merge would advance the branch they are on.
 */
export async function moveTrunk(
  repository: Repository,
  move: { branch: string; from: string; to: string; checkout: Checkout | undefined },
  hasSwitched: () => boolean,
): Promise<Refused | undefined> {
  const { branch, from, to, checkout } = move;
  // The operator's own settings could make a merge stash, squash or overwrite ignored files.
  const careful = [
    "--no-autostash",
    "--no-squash",
    "--no-overwrite-ignore",
    "--no-verify-signatures",
  ];
  const { git } = repository;
  const tryMove = async (): Promise<GitResult> => {
    if (!checkout)
      return git.attempt(["update-ref", "-m", "millwright", `refs/heads/${branch}`, to, from]);
    // A merge writes the files and the index before it finds that it cannot move the ref.
    const lock = refLocks(repository, branch, checkout).find((file) => existsSync(file));
    if (lock !== undefined) return { code: 1, stdout: "", stderr: `${lock} exists.` };
    const options = { env: { GIT_REFLOG_ACTION: "millwright" }, sheltered: true };
    return git
      .in(checkout.path)
      .attempt(["merge", "--ff-only", "--quiet", ...careful, to], options);
  };

  for (let tries = 1; !hasSwitched(); tries++) {
    const result = await tryMove();
    if (result.code === 0) break;
    if (tries === MOST_LOCK_TRIES || !result.stderr.includes(".lock")) return refused(result);
    // An editor that refreshes its view of the repository holds the index lock for a moment.
    await sleep(LOCK_PAUSE_MS);
  }
  return undefined;
}
