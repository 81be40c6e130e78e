// The input and output of the browser driver, which is a separate program.
import { existsSync, readFileSync } from "node:fs";
import { lstat, mkdir, readFile, realpath, rename, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Plan } from "../../core/browser/plan";
import {
  type Capture,
  noBrowserSchema,
  REPORT_FILE,
  reportSchema,
} from "../../core/browser/report";
import type { Obstacle } from "../../core/refusal";
import { clip } from "../../core/text";
import { commandLine } from "../../system/processes";
import { remove } from "../../system/remove";

export type DriverInput = { plan: Plan; browser: string };

/** It is in the worktree: the only writable place in the sandbox that outlasts the driver. */
export const OUT_FOLDER = ".millwright-drive";

const ANOTHER_BROWSER =
  'Name another under "browserPath" in Millwright\'s settings.yaml, and retry. If it starts from your shell, the sandbox stops it: try one that is not a snap, or "sandbox.mode: off".';
const MAX_FILE_BYTES = 16 * 1024 * 1024;

export function driverFile(dist: string): string {
  return join(dist, "bin", "driver.js");
}

/** In an editor it needs `ELECTRON_RUN_AS_NODE`. */
export function driverCommand(dist: string, inputFile: string): string {
  return commandLine(process.execPath, driverFile(dist), inputFile);
}

/** Links are not followed: the reader is unconfined, and the application could have left one. */
async function plainFile(folder: string, name: string): Promise<Buffer> {
  const found = await lstat(join(folder, name));
  if (!found.isFile() || found.size > MAX_FILE_BYTES)
    throw new Error(`The browser's ${name} is not a plain file of at most 16 MB.`);
  return readFile(join(folder, name));
}

/** Moves the driver's output from a worktree to the capture's folder, atomically. */
export async function saveCapture(worktree: string, capture: string): Promise<Capture | Obstacle> {
  const out = join(await realpath(worktree), OUT_FOLDER);
  if ((await realpath(out)) !== out) throw new Error(`${out} is a link.`);
  const written: unknown = JSON.parse((await plainFile(out, REPORT_FILE)).toString());
  const refused = noBrowserSchema.safeParse(written).data?.noBrowser;
  if (refused !== undefined)
    return { because: `The browser would not start. ${clip(refused, 600)}`, next: ANOTHER_BROWSER };

  const report = reportSchema.parse(written);
  const draft = `${capture}.draft`;
  await mkdir(draft, { recursive: true });
  for (const { file } of report.scenes.flatMap(({ stills, frames }) => [...stills, ...frames]))
    await writeFile(join(draft, file), await plainFile(out, file));
  await writeFile(join(draft, REPORT_FILE), JSON.stringify(report));
  await remove(capture);
  await rename(draft, capture);
  return { ...report, id: basename(capture), folder: capture };
}

export function readCapture(folder: string): Capture | undefined {
  const file = join(folder, REPORT_FILE);
  if (!existsSync(file)) return undefined;
  const report = reportSchema.parse(JSON.parse(readFileSync(file, "utf8")));
  return { ...report, id: basename(folder), folder };
}
