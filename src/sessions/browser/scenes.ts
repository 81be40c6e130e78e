// Plays one page or one flow, and gathers its faults and pictures.
import { createHash } from "node:crypto";
import type { BrowserContextOptions } from "playwright-core";
import * as z from "zod";
import {
  type Flow,
  type FlowStep,
  pageName,
  type PageVisit,
  stepWords,
  type Width,
} from "../../core/browser/plan";
import { type Fault, type Scene, type View, VIEWS } from "../../core/browser/report";
import { grouped } from "../../core/grouping";
import { clip } from "../../core/text";
import { audit, awaitContent, checkOverflow, checkWithoutScripts, visibleTexts } from "./audit";
import { Recording } from "./recording";
import { firstLine, isAt, takeSteps } from "./steps";
import { DEVICES, type BrowserRun, Tab } from "./tab";

const MAX_STILL_HEIGHT_PX = 2000;
/** A limit, because a feed scrolls for ever. */
const MAX_SCREENS = 12;
const MAX_OUTLINE_LENGTH = 6000;

/** The state of one scene. `pictures` collects every scene's files, by name. */
export type SceneJob = { run: BrowserRun; prefix: string; pictures: Map<string, Buffer> };
type SceneRun = SceneJob & { scene: Scene; as: string | undefined };

/** Each tab signs in afresh, so that no scene depends on what another did to its session. */
async function inTab(
  { run, scene, as }: SceneRun,
  width: Width,
  options: BrowserContextOptions,
  work: (tab: Tab) => Promise<unknown>,
): Promise<void> {
  const tab = await Tab.open(run, width, options);
  try {
    const signIn = as === undefined ? [] : (run.plan.users[as] ?? []);
    if (await takeSteps(tab, signIn, `the sign-in as ${as}`)) await work(tab);
  } catch (error) {
    if (!run.browser.isConnected()) throw error;
    tab.note("flow", `The page could not be examined. ${firstLine(error)}`);
  }
  scene.faults.push(...tab.faults);
  await tab.close();
}

async function screenshot(
  { scene, prefix, pictures }: SceneRun,
  tab: Tab,
  view: View,
): Promise<void> {
  const area = {
    x: 0,
    y: 0,
    width: DEVICES.desktop.viewport.width * 1.5,
    height: MAX_STILL_HEIGHT_PX,
  };
  // A flow's picture shows only the viewport, as its user sees it at the end.
  const whole = scene.kind === "page" && { fullPage: true, clip: area };
  // Hiding the caret would restyle each field, which breaks a page that has yet to hydrate.
  const bytes = await tab.page.screenshot({
    type: "jpeg",
    quality: 70,
    caret: "initial",
    timeout: 60_000,
    ...whole,
  });
  const file = `${prefix}-${view}.jpg`;
  pictures.set(file, bytes);
  scene.stills.push({ file, view, digest: createHash("sha256").update(bytes).digest("hex") });
}

async function outline({ scene }: SceneRun, tab: Tab): Promise<void> {
  scene.outline = clip(
    tab.masked(await tab.page.locator("body").ariaSnapshot()),
    MAX_OUTLINE_LENGTH,
  );
}

async function scrollThrough(tab: Tab, share: number): Promise<boolean> {
  let moves = 0;
  while (moves < MAX_SCREENS / share && (await tab.probe(z.boolean(), "scrollOn", share))) moves++;
  if (moves > 0) await tab.settle();
  return moves > 0;
}

/** Records the steps, then `more` if they succeeded. Returns whether they did. */
async function record(
  sceneRun: SceneRun,
  tab: Tab,
  steps: FlowStep[],
  more?: (recording: Recording) => Promise<void>,
): Promise<boolean> {
  const recording = await Recording.start(tab);
  const isFlow = sceneRun.scene.kind === "flow";
  const wentWell = await takeSteps(tab, steps, isFlow ? "the flow" : "the visit", {
    before: (step) => void (recording.doing = stepWords(step)),
    async after() {
      await recording.playOut();
      if (isFlow) await checkOverflow(tab);
    },
  });
  if (wentWell) await more?.(recording);
  for (const [at, { base64, ...frame }] of (await recording.stop()).entries()) {
    const file = `${sceneRun.prefix}-frame-${String(at + 1).padStart(2, "0")}.jpg`;
    sceneRun.pictures.set(file, Buffer.from(base64, "base64"));
    sceneRun.scene.frames.push({ file, ...frame });
  }
  return wentWell;
}

function begin(job: SceneJob, kind: Scene["kind"], name: string, as: string | undefined): SceneRun {
  return { ...job, as, scene: { kind, name, faults: [], stills: [], frames: [], outline: "" } };
}

/** A fault that several tabs saw counts once, at its worst. */
function finish({ scene }: SceneRun): Scene {
  const same = grouped(scene.faults, ({ kind, view, subject }) => `${kind} ${view} ${subject}`);
  const worst = (all: Fault[]): Fault => all.reduce((a, b) => (b.amount > a.amount ? b : a));
  const faults = [...same].sort(([a], [b]) => a.localeCompare(b)).map(([, all]) => worst(all));
  const stills = VIEWS.flatMap((view) => scene.stills.filter((still) => still.view === view));
  return { ...scene, faults, stills };
}

/** A page that a flow starts on is not scrolled, since the flow exercises it. */
function isScrolled({ plan }: BrowserRun, { path, scroll }: PageVisit): boolean {
  return scroll ?? !plan.flows.some(({ steps }) => steps[0]?.target === path);
}

/** A sign-in needs no expectation, so a broken one shows only here. */
function checkAdmitted(tab: Tab, { path, as }: PageVisit): void {
  const services = as === undefined ? undefined : tab.run.plan.users[as]?.[0]?.target;
  const url = new URL(tab.page.url());
  if (services !== undefined && isAt(url, services) && !isAt(url, path))
    tab.note("page", `The user ${as} was sent back to ${services}, where the sign-in starts.`);
}

export async function playPage(job: SceneJob, visit: PageVisit): Promise<Scene> {
  const sceneRun = begin(job, "page", pageName(visit), visit.as);
  const steps: FlowStep[] = [{ do: "goto", target: visit.path }];
  const scrolls = isScrolled(job.run, visit);
  let texts: string[] = [];

  const look = (view: View): Promise<void> => {
    const [width, colorScheme] = view.split("-") as [Width, "light" | "dark"];
    return inTab(sceneRun, width, { colorScheme, reducedMotion: "reduce" }, async (tab) => {
      if (!(await takeSteps(tab, steps, "the visit"))) return;
      await awaitContent(tab);
      checkAdmitted(tab, visit);
      // Scroll first, so that content which fades in on scroll is there to be judged.
      if (scrolls && (await scrollThrough(tab, 0.8))) await tab.probe(z.unknown(), "scrollBack");
      await audit(tab, view);
      await screenshot(sceneRun, tab, view);
      if (view !== "desktop-light") return;
      await outline(sceneRun, tab);
      texts = await visibleTexts(tab);
    });
  };
  // An application may allow a user one session at a time.
  if (visit.as === undefined) await Promise.all(VIEWS.map(look));
  else for (const view of VIEWS) await look(view);

  await inTab(sceneRun, "desktop", { reducedMotion: "no-preference" }, (tab) =>
    record(sceneRun, tab, steps, async (recording) => {
      recording.doing = "scrolling";
      if (scrolls && (await scrollThrough(tab, 0.2))) await recording.playOut();
    }),
  );
  // A sign-in may itself need scripts, so only pages that are open to all are held to this.
  if (job.run.plan.withoutJavaScript && visit.as === undefined) {
    await inTab(sceneRun, "desktop", { javaScriptEnabled: false }, async (tab) => {
      if (await takeSteps(tab, steps, "the visit")) await checkWithoutScripts(tab, texts);
    });
  }
  return finish(sceneRun);
}

/** It runs once, since it may change what the server holds. Its end is judged in both themes. */
export async function playFlow(job: SceneJob, { name, as, width, steps }: Flow): Promise<Scene> {
  const sceneRun = begin(job, "flow", name, as);
  await inTab(sceneRun, width, { reducedMotion: "no-preference" }, async (tab) => {
    const wentWell = await record(sceneRun, tab, steps);
    await outline(sceneRun, tab);
    if (!wentWell) return screenshot(sceneRun, tab, `${width}-light`);
    await awaitContent(tab);
    for (const colorScheme of ["light", "dark"] as const) {
      await tab.page.emulateMedia({ colorScheme });
      await audit(tab, `${width}-${colorScheme}`);
      await screenshot(sceneRun, tab, `${width}-${colorScheme}`);
    }
  });
  return finish(sceneRun);
}

/** A dev server's first visit makes it compile, and some then reload the page. Nothing is judged. */
export async function warmUp(run: BrowserRun): Promise<void> {
  const { pages, flows } = run.plan;
  const paths = [
    ...pages.map(({ path }) => path),
    ...flows.flatMap(({ steps }) => steps[0]?.target ?? []),
  ];
  const tab = await Tab.open(run, "desktop", {});
  for (const target of new Set(paths))
    await takeSteps(tab, [{ do: "goto", target }], "the first visit").catch(() => {});
  await tab.close();
}
