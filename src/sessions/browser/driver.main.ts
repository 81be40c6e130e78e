// Starts the application in the current folder, drives a browser through it, and leaves a report with
// pictures. It exits 0 whatever it finds, and 1 if it could not run.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPORT_FILE, type Scene } from "../../core/browser/report";
import { messageOf } from "../../core/refusal";
import { startApplication } from "./application";
import { launch } from "./launch";
import { type DriverInput, OUT_FOLDER } from "./driver-files";
import { playFlow, playPage, type SceneJob, warmUp } from "./scenes";
import type { BrowserRun } from "./tab";

type Pictures = SceneJob["pictures"];

async function play(run: BrowserRun, pictures: Pictures): Promise<Scene[]> {
  const scenes: Scene[] = [];
  const jobFor = (prefix: string): SceneJob => ({ run, prefix, pictures });
  await warmUp(run);
  for (const [at, page] of run.plan.pages.entries()) {
    console.log(`Visiting ${page.path}`);
    scenes.push(await playPage(jobFor(`page-${at + 1}`), page));
  }
  for (const [at, flow] of run.plan.flows.entries()) {
    console.log(`Running the flow "${flow.name}"`);
    scenes.push(await playFlow(jobFor(`flow-${at + 1}`), flow));
  }
  return scenes;
}

async function drive(input: DriverInput): Promise<void> {
  const pictures: Pictures = new Map();
  const { port, origin, stop } = await startApplication(input.plan);
  const browser = await launch(input, port);
  let report: object = { noBrowser: browser };
  if (typeof browser !== "string") {
    const scenes = await play({ browser, origin, plan: input.plan }, pictures);
    report = { browser: browser.version(), scenes };
    await browser.close();
  }
  // Nothing is written while the application could alter it, or reload because of it.
  await stop();
  rmSync(OUT_FOLDER, { recursive: true, force: true });
  mkdirSync(OUT_FOLDER);
  for (const [file, bytes] of pictures) writeFileSync(join(OUT_FOLDER, file), bytes);
  writeFileSync(join(OUT_FOLDER, REPORT_FILE), JSON.stringify(report));
}

// On exit, the application and the browser are both killed with their process groups.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => process.exit(1));

// They come from the same build as this program, so they need no schema.
drive(JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"))).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exit(1);
  },
);
