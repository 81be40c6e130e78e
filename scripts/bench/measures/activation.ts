import { type BrowserContext, chromium, type Page } from "playwright-core";
import { checkout } from "../../../test/support/machine";
import { startCodeServer } from "../../editor-profile.mjs";
import { findTool, installCommand } from "../../tools.mjs";
import type { Figure } from "../figure";
import { Rig } from "../rig";
import { median } from "../sampling";

const WINDOWS = 5;
const PATIENCE_MS = 120_000;

const STATUS_ITEMS = { ours: "millwright.millwright.status", baseline: "status.scm.0" };

/** Runs in the page. It notes when each item of the status bar is first there. */
const NOTE_STATUS_ITEMS = `window.shownAtMs = {};
  const observer = new MutationObserver(() => {
    for (const [side, id] of Object.entries(${JSON.stringify(STATUS_ITEMS)}))
      if (document.getElementById(id)) shownAtMs[side] ??= performance.now();
    if (shownAtMs.ours && shownAtMs.baseline) observer.disconnect();
  });
  observer.observe(document, { childList: true, subtree: true });`;

type Pair = { ours: number; baseline: number };
type Sample = { activation: Pair; statusBar: Pair };

function tool(name: string): string {
  const path = findTool(name);
  if (!path) throw new Error(`This needs ${name}. Install it: ${installCommand(name)}`);
  return path;
}

/** The editor's own figure: loading the extension's code, and its `activate` until that first waits. */
async function activationMs(page: Page, name: string): Promise<number> {
  const has = page.locator(".name").getByText(name, { exact: true });
  const row = page.locator(".runtime-extensions-editor .extension").filter({ has });
  const text = await row.locator(".activation-time").filter({ hasText: /\dms/ }).innerText();
  return Number(/(\d+)ms/.exec(text)?.[1]);
}

async function openWindow(browser: BrowserContext, address: string): Promise<Sample> {
  const page = await browser.newPage();
  await page.addInitScript(NOTE_STATUS_ITEMS);
  await page.goto(address);
  for (const id of Object.values(STATUS_ITEMS))
    await page.locator(`.statusbar-item[id="${id}"]`).waitFor();
  const statusBar = await page.evaluate<Pair>("shownAtMs");
  await page.keyboard.press("F1");
  const picker = page.locator(".quick-input-widget");
  await picker.locator("input.input").fill(">Show Running Extensions");
  await picker.locator(".monaco-list-row").filter({ hasText: "Running Extensions" }).click();
  // One that is run from its folder is listed by its id.
  const ours = await activationMs(page, "millwright.millwright");
  const baseline = await activationMs(page, "Git");
  // Leaving the page ends its extension host, so the next window starts a new one.
  await page.goto("about:blank");
  await page.close();
  return { activation: { ours, baseline }, statusBar };
}

async function sampleWindows(rig: Rig, server: string): Promise<Sample[]> {
  const extension = `vscode-remote://${new URL(server).host}${checkout}`;
  const payload = JSON.stringify([["extensionDevelopmentPath", extension]]);
  const query = new URLSearchParams({ folder: rig.repo.path, payload }).toString();
  const browser = await chromium.launchPersistentContext(rig.path("browser"), {
    executablePath: tool("chromium"),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    // The list draws only the rows that are in view.
    viewport: { width: 1280, height: 1600 },
  });
  browser.setDefaultTimeout(PATIENCE_MS);
  try {
    const samples: Sample[] = [];
    while (samples.length <= WINDOWS)
      samples.push(await openWindow(browser, `${server}/?${query}`));
    // The first only fills the caches.
    return samples.slice(1);
  } finally {
    await browser.close();
  }
}

export async function activation(): Promise<Figure[]> {
  const rig = await Rig.open();
  const server = await startCodeServer({
    program: tool("code-server"),
    folder: rig.path("editor"),
    env: { ...rig.machine.env, EXTENSIONS_GALLERY: "{}" },
    password: null,
  });
  const samples = await sampleWindows(rig, server.address).finally(() => server.stop());
  const mediansOf = (figure: keyof Sample): Pair => ({
    ours: median(samples.map((sample) => sample[figure].ours)),
    baseline: median(samples.map((sample) => sample[figure].baseline)),
  });
  return [
    {
      title: "Activation, against the editor's Git extension",
      unit: "ms",
      ...mediansOf("activation"),
      target: { ratio: 1.5 },
    },
    { title: "Status bar: the queue, against Git's branch", unit: "ms", ...mediansOf("statusBar") },
  ];
}
