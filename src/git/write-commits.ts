import type { Repository } from "./repository";

type Refused = { kind: "refused"; gitSays: string; signing: boolean };

/** `author` is `Name <address>`, where that is not the operator. */
export type CommitEntry = { tree: string; message: string; author?: string };

function authorVariables(author = ""): Record<string, string> | undefined {
  const [, name, email] = /^(.+?) *<(.*)>$/.exec(author) ?? [];
  return name ? { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email ?? "" } : undefined;
}

/** One commit per tree, in the operator's name, signed if their git is set to sign. */
export async function writeCommits(
  { git }: Repository,
  parents: string[],
  entries: CommitEntry[],
  signTimeoutMs: number,
): Promise<{ kind: "written"; tip: string } | Refused> {
  const setting = (await git.settings()).findLast(({ key }) => key === "commit.gpgsign");
  const signing = setting !== undefined && !/^(false|no|off|0|)$/i.test(setting.value);
  let tip = "";
  for (const { tree, message, author } of entries) {
    const onto = (tip ? [tip] : parents).flatMap((parent) => ["-p", parent]);
    const args = ["commit-tree", signing ? "-S" : "--no-gpg-sign", ...onto, tree];
    const timeoutMs = signing ? signTimeoutMs : undefined;
    const result = await git.attempt(args, {
      input: message,
      timeoutMs,
      env: authorVariables(author),
    });
    const gitSays = result.stderr.trim() || `git ended with code ${result.code}`;
    if (result.code !== 0) return { kind: "refused", gitSays, signing };
    tip = result.stdout.trim();
  }
  return { kind: "written", tip };
}
