// Writes the commits that land, under the operator's name and signature.
import { clip, oneLine } from "../../core/text";
import { gitConfigFiles, identityObstacle } from "../../git/repository";
import { writeCommits } from "../../git/trunk";
import { saysDiskIsFull } from "../../system/disk";
import { type ProjectContext, whenFilesChange } from "../state/project-context";
import { ready, type Step, waitFor } from "../state/step";

const quote = (gitSays: string): string => `git says: ${clip(oneLine(gitSays), 300)}`;

/** Returns the last commit's id. */
export async function finalCommits(
  { repository, config }: Pick<ProjectContext, "config" | "repository">,
  parents: string[],
  entries: { tree: string; message: string }[],
): Promise<Step<string>> {
  const wake = whenFilesChange(gitConfigFiles(repository));
  const written = await writeCommits(repository, parents, entries, config.land.signTimeout);
  if (written.kind === "written") return ready(written.tip);

  const noIdentity = await identityObstacle(repository);
  if (noIdentity) return waitFor({ ...noIdentity, wake });
  if (!written.signing || saysDiskIsFull(written.gitSays))
    return {
      kind: "setback",
      because: `The commit could not be written. ${quote(written.gitSays)}`,
    };
  return waitFor({
    because: `The commit could not be signed in time. ${quote(written.gitSays)}`,
    next: "Unlock your signing key, then retry.",
    wake,
  });
}
