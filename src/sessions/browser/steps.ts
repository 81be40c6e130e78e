// Runs a flow's steps, finding each control by its visible text or label.
import type { Locator, Page } from "playwright-core";
import { type FlowStep, stepWords, type Verb } from "../../core/browser/plan";
import { messageOf } from "../../core/refusal";
import type { Tab } from "./tab";

const SELECTOR = "css=";
const CLICKABLE = ["button", "link", "tab", "menuitem", "option", "checkbox", "radio"] as const;

type Finder = (page: Page, name: string, exact: boolean) => Locator[];

const controls: Finder = (page, name, exact) => [
  CLICKABLE.map((role) => page.getByRole(role, { name, exact })).reduce((a, b) => a.or(b)),
  page.getByLabel(name, { exact }).or(page.getByText(name, { exact })),
];
const fields: Finder = (page, name, exact) => [
  page.getByLabel(name, { exact }).or(page.getByPlaceholder(name, { exact })),
];
const texts: Finder = (page, name, exact) => (exact ? [] : [page.getByText(name)]);

function candidates(page: Page, target: string, finder: Finder): Locator[] {
  const all = target.startsWith(SELECTOR)
    ? [page.locator(target)]
    : [true, false].flatMap((exact) => finder(page, target, exact));
  return all.map((locator) => locator.filter({ visible: true }));
}

/** Waits for any match, and takes the closest: "Save" is not the heading "Save your work". */
async function find(page: Page, target: string, finder: Finder): Promise<Locator> {
  const all = candidates(page, target, finder);
  const any = all.reduce((a, b) => a.or(b)).first();
  await any.waitFor();
  for (const locator of all) if ((await locator.count()) > 0) return locator.first();
  return any;
}

export function isAt(url: URL, target: string): boolean {
  const wanted = new URL(target, url);
  const bare = (path: string): string => path.replace(/\/$/, "");
  return (
    bare(url.pathname) === bare(wanted.pathname) &&
    (wanted.search === "" || wanted.search === url.search) &&
    (wanted.hash === "" || wanted.hash === url.hash)
  );
}

async function fill(tab: Tab, target: string, value: string): Promise<void> {
  const field = await find(tab.page, target, fields);
  if ((await field.getAttribute("type")) === "password") tab.conceal(value);
  await field.fill(value);
}

const actions: Record<Verb, (tab: Tab, target: string, value: string) => Promise<unknown>> = {
  goto: ({ page }, path) => page.goto(path),
  click: async ({ page }, target) => (await find(page, target, controls)).click(),
  hover: async ({ page }, target) => (await find(page, target, controls)).hover(),
  fill,
  select: async ({ page }, target, value) => (await find(page, target, fields)).selectOption(value),
  check: async ({ page }, target) => (await find(page, target, fields)).check(),
  uncheck: async ({ page }, target) => (await find(page, target, fields)).uncheck(),
  press: ({ page }, key) => page.keyboard.press(key),
  see: ({ page }, target) => find(page, target, texts),
  notSee: async ({ page }, target) =>
    candidates(page, target, texts)[0]?.first().waitFor({ state: "detached" }),
  url: ({ page }, target) => page.waitForURL((url) => isAt(url, target), { waitUntil: "commit" }),
};

export function firstLine(error: unknown): string {
  return (messageOf(error).split("\n")[0] ?? "").replace(/^\w+\.\w+: /, "");
}

function whyNot(page: Page, step: FlowStep, error: unknown): string {
  if (!(error instanceof Error) || error.name !== "TimeoutError") return firstLine(error);
  if (step.do === "url") return `The page is at ${page.url()}.`;
  if (step.do === "goto") return "The page did not finish loading.";
  if (step.do === "notSee") return "It is still there.";
  if (error.message.startsWith("locator.waitFor")) return "Nothing like that is on the page.";
  return "It is there, but disabled, covered, never still or without that choice.";
}

export type Watcher = { before(step: FlowStep): void; after(): Promise<void> };

/** False if a step failed, which is noted as a fault. `whose` completes "Step 2 of …". */
export async function takeSteps(
  tab: Tab,
  steps: readonly FlowStep[],
  whose: string,
  watcher?: Watcher,
): Promise<boolean> {
  const { page, run } = tab;
  for (const [at, step] of steps.entries()) {
    watcher?.before(step);
    page.setDefaultNavigationTimeout(run.plan[step.do === "url" ? "stepTimeout" : "startTimeout"]);
    try {
      await actions[step.do](tab, step.target, step.value ?? "");
    } catch (error) {
      const words = `Step ${at + 1} of ${whose}, ${stepWords(step)}, failed. ${whyNot(page, step, error)}`;
      tab.note("flow", words, { subject: whose, amount: steps.length - at });
      return false;
    }
    if (step.do === "see" || step.do === "notSee") continue;
    await tab.settle();
    await watcher?.after();
  }
  return true;
}
