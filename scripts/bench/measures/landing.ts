import { writeFiles } from "../../../test/support/machine";
import type { Figure } from "../figure";
import { largeRepository } from "../large-repository";
import { Rig } from "../rig";
import { elapsedMs, medians } from "../sampling";

let scripted = 0;

/** What a person would script: no checks, no review and no record. */
function editAndLand({ repo }: Rig, worktree: string): void {
  writeFiles(worktree, { [`scripted-${++scripted}.txt`]: "edited\n" });
  repo.git("-C", worktree, "add", "--all");
  repo.git("-C", worktree, "commit", "--quiet", "--message", "Add a file");
  repo.git("merge", "--quiet", "--ff-only", repo.git("-C", worktree, "rev-parse", "HEAD"));
}

function addWorktree(rig: Rig, name: string): string {
  rig.repo.git("worktree", "add", "--quiet", "--detach", rig.path(name), "main");
  return rig.path(name);
}

function landFromFresh(rig: Rig): void {
  editAndLand(rig, addWorktree(rig, "fresh"));
  rig.repo.git("worktree", "remove", rig.path("fresh"));
}

function landFromReused(rig: Rig, worktree: string): void {
  rig.repo.git("-C", worktree, "reset", "--quiet", "--hard", "main");
  rig.repo.git("-C", worktree, "clean", "-ffdxq");
  editAndLand(rig, worktree);
}

async function taskMs(rig: Rig): Promise<number> {
  const timeMs = await elapsedMs(() => rig.landed(rig.add()));
  await rig.atRest();
  return timeMs;
}

export async function landing(): Promise<Figure[]> {
  const rig = await Rig.open(largeRepository());
  await rig.startEngine();
  const worktree = addWorktree(rig, "reused");
  const against = (script: () => void): Promise<{ ours: number; baseline: number }> =>
    medians(
      { warmUps: 2, rounds: 7 },
      { ours: () => taskMs(rig), baseline: () => elapsedMs(script) },
    );
  return [
    {
      title: "A landed task, 20,000 files, against reusing a worktree",
      unit: "ms",
      ...(await against(() => landFromReused(rig, worktree))),
      target: { ratio: 3 },
    },
    {
      title: "The same, against making a fresh worktree",
      unit: "ms",
      ...(await against(() => landFromFresh(rig))),
      target: { ratio: 0.3 },
    },
  ];
}
