// Real projects, with their own installs and checks. BENCH_PROJECTS names their clones.
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { basename, delimiter, join, resolve } from "node:path";
import { readProjectConfig } from "../../../src/config/project-config";
import { operate } from "../../../src/engine/api/commands/table";
import { worktreePath } from "../../../src/engine/worktrees/pool";
import { removeCaches } from "../../../src/system/beside-worktree";
import { remove } from "../../../src/system/remove";
import type { Figure } from "../figure";
import { Rig } from "../rig";
import { elapsedMs, medians } from "../sampling";

type Times = Pick<Figure, "ours" | "baseline">;

const ROUNDS = { warmUps: 1, rounds: 3 };
const SOURCE_FILE = /^(src|lib)\/.*[a-z]\.(js|ts|py|rs)$|^[a-z]+\.go$/;

function byHand({ machine }: Rig, cwd: string, command: string): void {
  execFileSync("sh", ["-ec", command], { cwd, env: { ...machine.env, CI: "true" }, stdio: "pipe" });
}

function ownWorktree(rig: Rig, name: string, setup = ":"): string {
  rig.repo.git("worktree", "add", "--quiet", "--detach", rig.path(name));
  byHand(rig, rig.path(name), setup);
  return rig.path(name);
}

async function taskLessProofMs(rig: Rig): Promise<number> {
  const id = rig.add("Add a comment");
  const wholeMs = await elapsedMs(() => rig.landed(id));
  await rig.atRest();
  return rig.context.store.sessions
    .ofTask(id)
    .filter(({ key }) => key.endsWith(" check proof"))
    .reduce((ms, { startedAtMs, endedAtMs }) => ms - ((endedAtMs ?? NaN) - startedAtMs), wholeMs);
}

/** Both sides add a comment to the same source file, so that no tool can reuse its last result. */
function warmTask(rig: Rig): Promise<Times> {
  const { setup, checks } = readProjectConfig(rig.repo.path);
  const paths = rig.repo.git("ls-files").split("\n");
  const file = paths.find((path) => SOURCE_FILE.test(path));
  if (file === undefined) throw new Error("No source file was found.");
  const comment = file.endsWith(".py") ? "#" : "//";
  const own = ownWorktree(rig, "checked", setup);
  rig.settings({}, { edit: `printf '\\n${comment} Task %s.\\n' "$MILLWRIGHT_TASK" >> '${file}'` });
  let edits = 0;
  return medians(ROUNDS, {
    ours: () => taskLessProofMs(rig),
    baseline() {
      appendFileSync(join(own, file), `\n${comment} Edit ${++edits}.\n`);
      return elapsedMs(() => Object.values(checks).forEach((check) => byHand(rig, own, check)));
    },
  });
}

/** Starts a builder that stays in its worktree, and returns how long that took. */
async function startBuilder(rig: Rig): Promise<{ id: number; timeMs: number }> {
  const [startMs, id] = [Date.now(), rig.add()];
  await rig.until(() => rig.builderStartedAtMs(id) > 0);
  return { id, timeMs: rig.builderStartedAtMs(id) - startMs };
}

/** One builder keeps the first worktree, and the second is deleted after each round. */
async function furtherWorktree(rig: Rig, setup: string): Promise<Times> {
  const { context, projectId } = rig;
  const { store } = context;
  rig.settings({}, { first: `${rig.noteTime}; sleep 3600` });
  await startBuilder(rig);
  return medians(ROUNDS, {
    async ours() {
      const { id, timeMs } = await startBuilder(rig);
      const used = store.worktrees.ofProject(projectId).find(({ lease }) => lease?.taskId === id);
      if (!used) throw new Error(`Task ${id} has no worktree.`);
      operate(context, projectId, "cancel", { id });
      await rig.until(() => store.worktrees.get(used.id).lease === null);
      const path = worktreePath(context, store.projects.get(projectId), used);
      await Promise.all([remove(path), removeCaches(path)]);
      return timeMs;
    },
    async baseline() {
      const timeMs = await elapsedMs(() => ownWorktree(rig, "further", setup));
      rig.repo.git("worktree", "remove", "--force", rig.path("further"));
      return timeMs;
    },
  });
}

export async function projects(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const clone of (process.env.BENCH_PROJECTS ?? "").split(delimiter).filter(Boolean)) {
    const [rig, name] = [await Rig.clone(resolve(clone)), basename(clone)];
    await rig.startEngine();
    const title = `A warm task less its proof, ${name}`;
    figures.push({ title, unit: "ms", ...(await warmTask(rig)), target: { ratio: 1.2 } });
    const { setup } = readProjectConfig(rig.repo.path);
    if (setup !== undefined) {
      const times = await furtherWorktree(rig, setup);
      figures.push({
        title: `A further worktree, ${name}`,
        unit: "ms",
        ...times,
        target: { ratio: 0.25 },
      });
    }
    await rig.close();
  }
  return figures;
}
