// Backing up the store, and restoring it from a backup.
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Refusal, unlessRefused } from "../../../core/refusal";
import { reopen, update } from "../../../core/tasks/moves";
import { oneLine, plural } from "../../../core/text";
import { tipsOf } from "../../../git/repository";
import { workRef, workRefs } from "../../../git/work-refs";
import { sessionFiles } from "../../../sessions/folder";
import { type Backup, backUp, backupFile, backupsIn, soundVersion } from "../../../store/backups";
import { STORE_VERSION } from "../../../store/database";
import type { Project } from "../../../store/projects";
import { replaceStore } from "../../../store/replace";
import type { Store } from "../../../store/store";
import { type Home, openHome } from "../../../system/home";
import type { Installation } from "../../../system/installation";
import { reconcile } from "../../repository/reconcile";
import { type HomeContext, openHomeContext, storeFile } from "../../state/context";
import { dateOf, iso } from "../../state/dates";
import { repositoryOf } from "../../state/project-context";
import { isRepositoryMissing } from "../../state/repository-presence";
import { moveTask } from "../../state/transitions";

/** The home's id is in the name, so that a new store's copy does not replace a lost store's. */
export function backUpDaily(context: Pick<HomeContext, "home" | "now" | "store">): void {
  const { home, store } = context;
  const label = `${dateOf(context.now())}-${store.projects.homeUid()}`;
  const file = backupFile(home.backups, "daily", label);
  if (!existsSync(file)) backUp(storeFile(home), home.backups, file);
}

function isUsable(file: string): boolean {
  if (!statSync(file, { throwIfNoEntry: false })?.size) return false;
  const version = unlessRefused(() => soundVersion(file)) ?? 0;
  return version > 0;
}

function chosenCopy(home: Home, name: string | undefined): Backup | undefined {
  const copies = backupsIn(home.backups);
  const isReadable = ({ file }: Backup): boolean =>
    isUsable(file) && soundVersion(file) <= STORE_VERSION;
  const names = copies.map((copy) => copy.name).join(", ") || "none";
  if (name !== undefined) {
    const copy = copies.find((one) => one.name === basename(name));
    if (copy && isReadable(copy)) return copy;
    const because = `${home.backups} has no sound copy called ${name} that this version can read.`;
    throw new Refusal(because, `Name another. It has: ${names}.`, "input");
  }
  if (!isUsable(storeFile(home))) return copies.find(isReadable);
  const next = `To go back all the same, name a copy after "millwright restore". There are: ${names}.`;
  throw new Refusal(`The store ${storeFile(home)} is not damaged.`, next);
}

/** Stops all running sessions. The restored store does not track them, so they would waste money. */
function stopSessions({ sessions }: Home): void {
  for (const name of readdirSync(sessions)) {
    const { started, ending, inbox, stop } = sessionFiles(join(sessions, name));
    if (!existsSync(started) || existsSync(ending)) continue;
    mkdirSync(inbox, { recursive: true });
    writeFileSync(stop, "");
  }
}

/** Updates each task from its git ref, which may hold work that is newer than the backup. */
async function takeNewerWork(context: HomeContext, project: Project): Promise<void> {
  const { git } = repositoryOf(context, project);
  const refs = await workRefs(git);
  for (const task of context.store.tasks.resumable(project.id)) {
    const commit = refs.get(workRef(task));
    if (!commit || commit === task.build.work?.commit || task.build.seed) continue;
    const [tip, base] = await tipsOf(git, [commit, `${commit}^`]);
    const build = { work: { ...tip, base } };
    const progress = { stage: "work", takeOver: undefined } as const;
    const event = "Git has later work of it than the restored store knew. It goes on from that.";
    const goOn = task.state === "cancelled" ? (now: typeof task) => now : reopen;
    moveTask(context, task, (now) => goOn(update(now, { build, progress })), event);
  }
}

/** Lists the open tasks for review, since any that was cancelled after the backup is open again. */
function pausedReport(store: Store): string[] {
  const projects = store.projects.all();
  if (projects.length === 0) return [];

  const rows = projects.flatMap(({ id: projectId, root }) => {
    const own = store.tasks.openIn(projectId);
    const heading = `${root} has ${plural(own.length, "open task")}${own.length > 0 ? ":" : "."}`;
    return [heading, ...own.map(({ id, title }) => `  #${id} ${oneLine(title)}`)];
  });
  // The list comes last, since the editor cuts a long message short.
  return [
    "Every project is paused, since the copy does not know what you have cancelled or changed since.",
    'Next: In each, cancel any task that you no longer want ("millwright cancel ID"), and then resume the queue ("millwright resume").',
    ...rows,
  ];
}

/** Returns a report. Other processes that have the old store open refuse to keep using it. */
export async function restoreStore(
  homeRoot: string,
  installation: Installation,
  { name, env = process.env }: { name?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<string> {
  const home = openHome(homeRoot);
  const copy = chosenCopy(home, name);
  const keptAs = join(home.state, `replaced-${iso(Date.now()).replaceAll(/[:.]/g, "-")}.sqlite`);
  replaceStore(storeFile(home), copy?.file, keptAs);
  stopSessions(home);

  const outcome = [
    copy
      ? `The store is back to its copy of ${iso(copy.atMs)}. Tasks added since must be added again.`
      : "There was no sound copy, so the store is new and empty. Add your tasks again.",
    `Nothing in git has been taken back.`,
    ...(existsSync(keptAs) ? [`The old store is kept as ${keptAs}.`] : []),
  ].join(" ");

  const context = await openHomeContext(homeRoot, installation, env);
  try {
    for (const project of context.store.projects.all()) {
      await reconcile(context, project);
      if (!isRepositoryMissing(project)) await takeNewerWork(context, project);
    }
    return [outcome, ...pausedReport(context.store)].join("\n");
  } finally {
    context.close();
  }
}
