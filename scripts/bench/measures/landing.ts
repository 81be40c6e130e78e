import { writeFiles } from "../../../test/support/machine";
import type { Figure } from "../figure";
import { largeRepository } from "../large-repository";
import { Rig } from "../rig";
import { elapsedMs, medians } from "../sampling";

/** What a person would script: no checks, no review and no record. */
function landByScript(rig: Rig, file: string): void {
  const { repo } = rig;
  const worktree = rig.path("fresh");
  repo.git("worktree", "add", "--quiet", "--detach", worktree, "main");
  writeFiles(worktree, { [file]: "edited\n" });
  repo.git("-C", worktree, "add", "--all");
  repo.git("-C", worktree, "commit", "--quiet", "--message", "Add a file");
  repo.git("merge", "--quiet", "--ff-only", repo.git("-C", worktree, "rev-parse", "HEAD"));
  repo.git("worktree", "remove", worktree);
}

export async function landing(): Promise<Figure[]> {
  const rig = await Rig.open(largeRepository());
  await rig.startEngine();
  let scripted = 0;
  const times = await medians(
    { warmUps: 2, rounds: 5 },
    {
      ours: () => elapsedMs(() => rig.landed(rig.add())),
      baseline: () => elapsedMs(() => landByScript(rig, `scripted-${++scripted}.txt`)),
    },
  );
  const title = "Time per landed task, 20,000 files";
  return [{ title, unit: "ms", ...times, target: { ratio: 0.4 } }];
}
