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
import { DEVICES, type Stage, Tab } from "./tab";

const TALLEST_STILL_PX = 2000;
/** A feed has no end. */
const MAX_SCREENS = 12;
const LONGEST_OUTLINE = 6000;

/** `pictures` gathers every scene's files, by name. */
export type Take = { stage: Stage; prefix: string; pictures: Map<string, Buffer> };
type Shoot = Take & { scene: Scene; as: string | undefined };

/** Each tab signs in afresh, so that no scene depends on what another did to its session. */
async function inTab(
  { stage, scene, as }: Shoot,
  width: Width,
  options: BrowserContextOptions,
  work: (tab: Tab) => Promise<unknown>,
): Promise<void> {
  const tab = await Tab.open(stage, width, options);
  try {
    const signIn = as === undefined ? [] : (stage.plan.users[as] ?? []);
    if (await takeSteps(tab, signIn, `the sign-in as ${as}`)) await work(tab);
  } catch (error) {
    if (!stage.browser.isConnected()) throw error;
    tab.note("flow", `The page could not be examined. ${firstLine(error)}`);
  }
  scene.faults.push(...tab.faults);
  await tab.close();
}

async function photograph({ scene, prefix, pictures }: Shoot, tab: Tab, view: View): Promise<void> {
  const area = {
    x: 0,
    y: 0,
    width: DEVICES.desktop.viewport.width * 1.5,
    height: TALLEST_STILL_PX,
  };
  // A flow is shown as its user is left seeing it.
  const whole = scene.kind === "page" && { fullPage: true, clip: area };
  // Hiding the caret would restyle each field, which upsets a page that has yet to hydrate.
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

async function outline({ scene }: Shoot, tab: Tab): Promise<void> {
  scene.outline = clip(tab.masked(await tab.page.locator("body").ariaSnapshot()), LONGEST_OUTLINE);
}

async function scrollThrough(tab: Tab, share: number): Promise<boolean> {
  let moves = 0;
  while (moves < MAX_SCREENS / share && (await tab.probe(z.boolean(), "scrollOn", share))) moves++;
  if (moves > 0) await tab.settle();
  return moves > 0;
}

/** `more` goes on in the recording, if the steps went well. Gives whether they did. */
async function record(
  shoot: Shoot,
  tab: Tab,
  steps: FlowStep[],
  more?: (recording: Recording) => Promise<void>,
): Promise<boolean> {
  const recording = await Recording.start(tab);
  const isFlow = shoot.scene.kind === "flow";
  const wentWell = await takeSteps(tab, steps, isFlow ? "the flow" : "the visit", {
    before: (step) => void (recording.doing = stepWords(step)),
    async after() {
      await recording.playOut();
      if (isFlow) await checkOverflow(tab);
    },
  });
  if (wentWell) await more?.(recording);
  for (const [at, { base64, ...frame }] of (await recording.stop()).entries()) {
    const file = `${shoot.prefix}-frame-${String(at + 1).padStart(2, "0")}.jpg`;
    shoot.pictures.set(file, Buffer.from(base64, "base64"));
    shoot.scene.frames.push({ file, ...frame });
  }
  return wentWell;
}

function begin(take: Take, kind: Scene["kind"], name: string, as: string | undefined): Shoot {
  return { ...take, as, scene: { kind, name, faults: [], stills: [], frames: [], outline: "" } };
}

/** A fault that several tabs saw counts once, at its worst. */
function finish({ scene }: Shoot): Scene {
  const same = grouped(scene.faults, ({ kind, view, subject }) => `${kind} ${view} ${subject}`);
  const worst = (all: Fault[]): Fault => all.reduce((a, b) => (b.amount > a.amount ? b : a));
  const faults = [...same].sort(([a], [b]) => a.localeCompare(b)).map(([, all]) => worst(all));
  const stills = VIEWS.flatMap((view) => scene.stills.filter((still) => still.view === view));
  return { ...scene, faults, stills };
}

/** A page that a flow starts on is an application's, and the flow takes the place of scrolling. */
function isScrolled({ plan }: Stage, { path, scroll }: PageVisit): boolean {
  return scroll ?? !plan.flows.some(({ steps }) => steps[0]?.target === path);
}

/** A sign-in needs no expectation, so a broken one shows only here. */
function checkAdmitted(tab: Tab, { path, as }: PageVisit): void {
  const services = as === undefined ? undefined : tab.stage.plan.users[as]?.[0]?.target;
  const url = new URL(tab.page.url());
  if (services !== undefined && isAt(url, services) && !isAt(url, path))
    tab.note("page", `The user ${as} was sent back to ${services}, where the sign-in starts.`);
}

export async function playPage(take: Take, visit: PageVisit): Promise<Scene> {
  const shoot = begin(take, "page", pageName(visit), visit.as);
  const steps: FlowStep[] = [{ do: "goto", target: visit.path }];
  const scrolls = isScrolled(take.stage, visit);
  let texts: string[] = [];

  const look = (view: View): Promise<void> => {
    const [width, colorScheme] = view.split("-") as [Width, "light" | "dark"];
    return inTab(shoot, width, { colorScheme, reducedMotion: "reduce" }, async (tab) => {
      if (!(await takeSteps(tab, steps, "the visit"))) return;
      await awaitContent(tab);
      checkAdmitted(tab, visit);
      // What fades in as it is reached must be there to be judged.
      if (scrolls && (await scrollThrough(tab, 0.8))) await tab.probe(z.unknown(), "scrollBack");
      await audit(tab, view);
      await photograph(shoot, tab, view);
      if (view !== "desktop-light") return;
      await outline(shoot, tab);
      texts = await visibleTexts(tab);
    });
  };
  // An application may allow a user one session at a time.
  if (visit.as === undefined) await Promise.all(VIEWS.map(look));
  else for (const view of VIEWS) await look(view);

  await inTab(shoot, "desktop", { reducedMotion: "no-preference" }, (tab) =>
    record(shoot, tab, steps, async (recording) => {
      recording.doing = "scrolling";
      if (scrolls && (await scrollThrough(tab, 0.2))) await recording.playOut();
    }),
  );
  // A sign-in may itself need scripts, so only pages that are open to all are held to this.
  if (take.stage.plan.withoutJavaScript && visit.as === undefined) {
    await inTab(shoot, "desktop", { javaScriptEnabled: false }, async (tab) => {
      if (await takeSteps(tab, steps, "the visit")) await checkWithoutScripts(tab, texts);
    });
  }
  return finish(shoot);
}

/** It runs once, since it may change what the server holds. Its end is judged in both themes. */
export async function playFlow(take: Take, { name, as, width, steps }: Flow): Promise<Scene> {
  const shoot = begin(take, "flow", name, as);
  await inTab(shoot, width, { reducedMotion: "no-preference" }, async (tab) => {
    const wentWell = await record(shoot, tab, steps);
    await outline(shoot, tab);
    if (!wentWell) return photograph(shoot, tab, `${width}-light`);
    await awaitContent(tab);
    for (const colorScheme of ["light", "dark"] as const) {
      await tab.page.emulateMedia({ colorScheme });
      await audit(tab, `${width}-${colorScheme}`);
      await photograph(shoot, tab, `${width}-${colorScheme}`);
    }
  });
  return finish(shoot);
}

/** A dev server's first visit makes it compile, and some then reload the page. Nothing is judged. */
export async function warmUp(stage: Stage): Promise<void> {
  const { pages, flows } = stage.plan;
  const paths = [
    ...pages.map(({ path }) => path),
    ...flows.flatMap(({ steps }) => steps[0]?.target ?? []),
  ];
  const tab = await Tab.open(stage, "desktop", {});
  for (const target of new Set(paths))
    await takeSteps(tab, [{ do: "goto", target }], "the first visit").catch(() => {});
  await tab.close();
}
