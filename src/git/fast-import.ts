// Writes commits from texts, with one process and no checkout.
import type { Git } from "./git";

export type TextCommit = {
  ref: string;
  /** A ref or a commit. With none, the commit has no parent. */
  parent?: string;
  message: string;
  /** Null deletes a file. */
  files: Record<string, string | null>;
};

const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;

/** Git refuses to move a ref to a commit that does not contain its present one. */
export async function importCommits(git: Git, commits: TextCommit[]): Promise<void> {
  const stream = commits.flatMap(({ ref, parent, message, files }) => [
    `commit ${ref}\ncommitter Millwright <millwright@localhost> now\n${data(message)}`,
    parent === undefined ? "" : `from ${parent}\n`,
    ...Object.entries(files).map(([path, text]) =>
      text === null
        ? `D ${JSON.stringify(path)}\n`
        : `M 100644 inline ${JSON.stringify(path)}\n${data(text)}`,
    ),
  ]);
  const input = `${stream.join("")}done\n`;
  await git.run(["fast-import", "--quiet", "--done", "--date-format=now"], { input });
}
