// What git knows of how people commit to a repository.
import type { PastCommit } from "../core/commits/convention";
import { TASK_TRAILER } from "../core/tasks/commit-message";
import type { Git } from "./git";

const MAX_COMMITS = 50;

/** Newest first. Merges are left out, and so are Millwright's commits, which only follow the others. */
export async function recentCommits(git: Git, tip: string): Promise<PastCommit[]> {
  const format = "--format=%an%x1f%s%x1f%(trailers:key=Signed-off-by,valueonly)%x00";
  const others = ["--no-merges", "--invert-grep", `--grep=^${TASK_TRAILER}: `];
  const shown = ["--no-commit-header", "--encoding=UTF-8", format, `--max-count=${MAX_COMMITS}`];
  const rows = await git.list(["rev-list", ...others, ...shown, tip, "--"]);
  return rows.flatMap((row) => {
    const [author = "", subject, signers = ""] = row.trimStart().split("\x1f");
    return subject ? { author, subject, isSignedOff: signers.trim() !== "" } : [];
  });
}

export async function isSetToSignOff(git: Git): Promise<boolean> {
  const setting = (await git.settings()).findLast(({ key }) => key === "format.signoff");
  return setting !== undefined && !/^(false|no|off|0)$/i.test(setting.value);
}

/** As `Name <address>`. Undefined if git has no identity. */
export async function authorOf(git: Git): Promise<string | undefined> {
  const { stdout } = await git.attempt(["var", "GIT_AUTHOR_IDENT"]);
  return /^.*>/.exec(stdout)?.[0];
}
