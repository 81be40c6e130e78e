// Runs the browser driver on one tree. Its report and pictures are kept in files, by task.
import { cpSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Capture } from "../../core/browser/report";
import type { Obstacle } from "../../core/refusal";
import { type Change, predatesIds, type Task } from "../../core/tasks/task";
import type { Notes } from "../../core/verdicts/notes";
import type { DriveRequest, RunResult } from "../../gates/gate";
import { installOf } from "../../sessions/access/toolchains";
import {
  driverCommand,
  type DriverInput,
  readCapture,
  saveCapture,
} from "../../sessions/browser/driver-files";
import { findBrowser } from "../../sessions/browser/find-browser";
import { ensureCopy, runtimeFolder } from "../../sessions/runtime";
import { environment } from "../../sessions/session-environment";
import type { Confinement } from "../../sessions/spec";
import type { Store } from "../../store/store";
import { writeAtomically } from "../../system/atomic-write";
import { digest } from "../../system/fingerprint";
import type { Home } from "../../system/home";
import { real } from "../../system/paths";
import type { HomeContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { type Halt, ready, type Step, waitFor } from "../state/step";
import { checkSetupDigest } from "./checks";
import { runClean } from "./clean-run";

/** No agent or check may read it, or write there. */
export function picturesFolder({ state }: Home, task: Task): string {
  return join(state, "pictures", predatesIds(task) ? String(task.id) : task.uid);
}

/** The pictures of the last browser run, unless a later round was not visual. */
export function picturesNote(store: Store, taskId: number): Notes["pictures"] {
  const records = store.gateResults.ofTask(taskId);
  const last = records.findLast(({ notes }) => notes.pictures);
  // A round that stopped at an earlier gate says nothing of how the change looks.
  const hasLanded = store.tasks.get(taskId).commit !== null;
  return hasLanded && last?.round !== records.at(-1)?.round ? undefined : last?.notes.pictures;
}

/** Copied apart from the runtime, so a project with no browser never needs these megabytes. */
function ensureDriver({ home, installation }: Pick<HomeContext, "home" | "installation">): string {
  return ensureCopy(`${runtimeFolder(home, installation)}-browser`, (draft) => {
    for (const part of ["bin/driver.js", "browser"])
      cpSync(join(installation.dist, part), join(draft, part), { recursive: true });
    // Otherwise a package.json above the home would decide how Node reads the driver.
    cpSync(join(draft, "browser", "package.json"), join(draft, "package.json"));
  });
}

/** The sandbox can read this file but not write it. A task has one run at a time. */
function writeOrders(driver: string, taskId: number, orders: DriverInput): string {
  const file = join(driver, "orders", `${taskId}.json`);
  mkdirSync(dirname(file), { recursive: true });
  writeAtomically(file, JSON.stringify(orders));
  return file;
}

export function browserOf(context: ProjectContext): string | Obstacle {
  const env = { ...context.env, PATH: environment(context).PATH };
  return findBrowser(context.settings.browserPath, env);
}

/**
 * A capture is reused within its attempt only, since it may have seen an outage. One that passed is
 * reused for the whole round, so a wait does not cause new pictures to be reviewed.
 */
function captureId(
  context: ProjectContext,
  task: Task,
  tree: string,
  { side, plan }: DriveRequest,
): string {
  const { rounds, attempt } = task.progress;
  const series = `${digest([tree, plan, checkSetupDigest(context), rounds])}-`;
  const passed = context.store.gateResults
    .ofTask(task.id)
    .flatMap(({ outcome, notes }) => (outcome === "passed" && notes.pictures?.[side]) || []);
  return passed.find((id) => id.startsWith(series)) ?? `${series}${attempt}`;
}

/** A browser keeps its libraries beside its program. */
function browserInstall(browser: string, { closed }: Confinement): string[] {
  const folder = /^.*?\.app(?=\/)/.exec(browser)?.[0] ?? dirname(real(browser));
  return [...installOf(browser), ...(closed.includes(folder) ? [] : [folder])];
}

export async function runDrive(
  context: ProjectContext,
  task: Task,
  candidate: Change,
  request: DriveRequest,
): Promise<Step<RunResult>> {
  const { side, plan } = request;
  const tip = side === "after" ? candidate : candidate.base;
  const id = captureId(context, task, tip.tree, request);
  const folder = join(picturesFolder(context.home, task), id);
  const kept = readCapture(folder);
  if (kept) return ready({ kind: "drive", capture: kept });

  const waitOn = (obstacle: Obstacle): Halt =>
    waitFor({ ...obstacle, wake: context.whenTrunkOrConfigChanges });
  const browser = browserOf(context);
  if (typeof browser !== "string") return waitOn(browser);
  const driver = ensureDriver(context);
  const orders = writeOrders(driver, task.id, { plan, browser });
  const gathered: (Capture | Obstacle)[] = [];
  const ended = await runClean(context, task, `drive ${task.id} ${id}`, {
    tip,
    trunk: candidate.base.commit,
    purpose: `task ${task.id} attempt ${task.progress.attempt}`,
    label: side === "after" ? "the change" : context.trunk,
    commands: { browser: driverCommand(driver, orders) },
    adapt: (spec) => ({
      ...spec,
      env: { ...spec.env, ELECTRON_RUN_AS_NODE: "1" },
      sandbox: spec.sandbox && {
        ...spec.sandbox,
        hasBrowser: true,
        // Other tasks' orders lie beside this one's.
        closed: [...spec.sandbox.closed, dirname(orders)],
        readable: [
          ...spec.sandbox.readable,
          driver,
          orders,
          ...browserInstall(browser, spec.sandbox),
        ],
      },
    }),
    collectFiles: async (worktree) => void gathered.push(await saveCapture(worktree, folder)),
  });
  if (ended.kind !== "ready") return ended;
  // The orders hold the test users' passwords.
  rmSync(orders);
  if (ended.value.failure) return ready({ kind: "drive", failure: ended.value.failure });
  const [capture] = gathered;
  if (!capture) throw new Error("The driver passed, and nothing was gathered.");
  return "because" in capture ? waitOn(capture) : ready({ kind: "drive", capture });
}
