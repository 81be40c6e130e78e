import type { Figure } from "../figure";
import { largeRepository } from "../large-repository";
import { Rig } from "../rig";
import { elapsedMs, medians } from "../sampling";

async function addUntilAgentMs(rig: Rig): Promise<number> {
  const startMs = Date.now();
  const { code, stdout, stderr } = await rig.machine.cli(rig.repo.path, [
    "add",
    "A file",
    "--json",
  ]);
  if (code !== 0) throw new Error(stderr);
  const { id } = JSON.parse(stdout);
  await rig.landed(id);
  const timeMs = rig.builderStartedAtMs(id) - startMs;
  await rig.atRest();
  return timeMs;
}

async function worktreeAddMs(rig: Rig): Promise<number> {
  const worktree = rig.path("fresh");
  const add = ["worktree", "add", "--quiet", "--detach", worktree, "main"];
  const timeMs = await elapsedMs(() => rig.repo.git(...add));
  rig.repo.git("worktree", "remove", worktree);
  return timeMs;
}

export async function start(): Promise<Figure[]> {
  const rig = await Rig.open(largeRepository());
  rig.settings({}, { first: rig.noteTime });
  await rig.startEngine();
  const times = await medians(
    { warmUps: 2, rounds: 5 },
    { ours: () => addUntilAgentMs(rig), baseline: () => worktreeAddMs(rig) },
  );
  const title = "`add` until the agent starts, 20,000 files";
  return [{ title, unit: "ms", ...times, target: { ratio: 0.3 } }];
}
