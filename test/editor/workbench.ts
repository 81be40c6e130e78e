// One editor window in a browser, worked the way an operator works it.
import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import manifest from "../../package.json";
import { checkout } from "../support/machine";

/** The last is the one that a window opens in. */
export const THEMES = ["light", "high-contrast", "high-contrast-light", "dark"] as const;
type Theme = (typeof THEMES)[number];

const TRY_MS = 10_000;
const TRIES = 6;

/** For steps that the editor can undo halfway. A click that was only slow is not made again. */
async function untilDone(steps: (timeout: number) => Promise<void>) {
  for (let tries = 1; ; tries++) {
    try {
      return await steps(TRY_MS);
    } catch (error) {
      if (String(error).includes("performing click action")) return;
      if (tries === TRIES) throw error;
    }
  }
}

const { commands, menus } = manifest.contributes;
export const IN_PALETTE = commands
  .filter(({ command }) =>
    menus.commandPalette.every((entry) => entry.command !== command || entry.when !== "false"),
  )
  .map(({ title }) => title);

export class Workbench {
  constructor(readonly page: Page) {}

  get sideBar() {
    return this.page.locator(".part.sidebar");
  }

  get status() {
    return this.page.locator('.statusbar-item[id="millwright.millwright.status"]');
  }

  get picker() {
    return this.page.locator(".quick-input-widget");
  }

  get toasts() {
    return this.page.locator(".notification-toast");
  }

  get terminal() {
    return this.page.locator(".terminal-wrapper.active .xterm-rows");
  }

  get editor() {
    return this.page.locator(".part.editor");
  }

  /** The Markdown preview or the page in the editor area. */
  get document() {
    return this.page.frameLocator("iframe.webview").last().frameLocator("#active-frame");
  }

  /** Among several pages, the one that is in front. */
  get frontPage() {
    return this.page.locator("iframe.webview:visible").contentFrame().frameLocator("#active-frame");
  }

  row(text: string | RegExp) {
    return this.sideBar.getByRole("treeitem").filter({ hasText: text }).first();
  }

  async sees(place: Locator, text: string | RegExp) {
    await place.filter({ hasText: text }).first().waitFor();
  }

  /** From the palette, or from its More Commands if the palette leaves the command out. */
  async run(title: string): Promise<void> {
    const own = title.replace("Millwright: ", "");
    if (own !== title && !IN_PALETTE.includes(own)) {
      await this.run("Millwright: More Commands…");
      await this.picker.getByPlaceholder("Choose a command").fill(own);
      return this.choose(own);
    }
    // A page gets the focus back a moment after a picker closes, which closes one that has just opened.
    await untilDone(async (timeout) => {
      await this.page.keyboard.press("F1");
      await this.picker.locator("input.input").fill(`>${title}`, { timeout });
      await this.choose(title, timeout);
    });
  }

  async choose(label: string, timeout?: number) {
    const row = this.picker.locator(".monaco-list-row").filter({ hasText: label }).first();
    await row.click({ timeout });
  }

  /** Types into the box that has this placeholder, and presses Enter. */
  async answer(placeholder: string | RegExp, text?: string) {
    const box = this.picker.getByPlaceholder(placeholder);
    if (text !== undefined) await box.fill(text);
    await box.press("Enter");
  }

  async hoverStatus() {
    await this.status.hover();
    return this.page.locator(".workbench-hover");
  }

  async addTask(title: string) {
    await this.run("Millwright: Add Task");
    await this.answer(/What should be done/, title);
  }

  async inlineActions(row: Locator) {
    await row.hover();
    return row
      .locator(".actions .action-label")
      .evaluateAll((buttons) => buttons.map((button) => button.getAttribute("aria-label")));
  }

  /** Waits until the row has just these buttons. It is drawn a moment after the status bar and the pages. */
  async offers(row: Locator, actions: string[]) {
    const deadline = performance.now() + TRY_MS * TRIES;
    while (
      String(await this.inlineActions(row)) !== String(actions) &&
      performance.now() < deadline
    )
      await this.page.waitForTimeout(100);
    assert.deepEqual(await this.inlineActions(row), actions);
  }

  /** A row shows its buttons only under the pointer, and may move from there as the queue changes. */
  async act(row: Locator, action: string, clicks?: { clickCount: number; delay: number }) {
    await untilDone(async (timeout) => {
      await row.hover({ timeout });
      await row.getByRole("button", { name: action, exact: true }).click({ timeout, ...clicks });
    });
  }

  /** The tooltip of a row, which closes if the row is drawn again. */
  async tooltip(row: Locator, text: string) {
    const tooltip = this.page.locator(".monaco-hover").filter({ hasText: text });
    await untilDone(async (timeout) => {
      await this.page.mouse.move(0, 0);
      await row.hover({ timeout });
      await tooltip.waitFor({ timeout });
    });
    return tooltip;
  }

  async closePanel() {
    const button = this.page.locator(".part.panel").getByRole("button", { name: /^Hide Panel/ });
    if (await button.isVisible()) await button.click();
  }

  /** Through the editor's own command, which first saves the layout. */
  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.run("Developer: Reload Window")]);
  }

  /** In a browser, the editor now and then opens a workspace file with none of its folders. */
  async reloadUntilFoldersLoad() {
    const folder = this.sideBar.getByRole("treeitem").first();
    for (let reloads = 0; reloads < 3; reloads++) {
      const isLoaded = folder.waitFor({ timeout: 15_000 }).then(
        () => true,
        () => false,
      );
      if (await isLoaded) return;
      await this.page.reload();
    }
    await folder.waitFor();
  }

  async showQueue() {
    // Until extensions are read, the activity bar holds a remembered stand-in with no view behind it.
    await this.page.waitForFunction(
      () => performance.getEntriesByName("code/didLoadExtensions").length > 0,
    );
    const tab = this.page.locator(".activitybar").getByRole("tab", { name: /Millwright/ });
    if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
    await this.sees(this.sideBar.locator(".title-label"), /Millwright/i);
  }

  /** What axe-core finds serious in the page that is in front. */
  async accessibilityFaults() {
    const root = await this.frontPage.locator("html").elementHandle();
    const frame = await root.ownerFrame();
    await frame.evaluate(`void (globalThis.axe || ((define, module) => { ${axe.source}\n })())`);
    // Around a Markdown preview, the document is the editor's own, and has no title or language.
    const ours = 'document.querySelector(".markdown-body") ?? document';
    const run = `axe.run(${ours}, { iframes: false, preload: false })`;
    const { violations } = await frame.evaluate<axe.AxeResults>(run);
    return violations.flatMap(({ id, nodes }) =>
      nodes
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 120)} ${failureSummary}`),
    );
  }

  async wear(theme: Theme) {
    await this.page.emulateMedia({
      colorScheme: theme.endsWith("light") ? "light" : "dark",
      forcedColors: theme.startsWith("high-contrast") ? "active" : "none",
    });
    // The light high-contrast theme has the dark one's class too.
    const unlike = theme === "high-contrast" ? ":not(.vscode-high-contrast-light)" : "";
    await this.frontPage.locator(`body.vscode-${theme}${unlike}`).waitFor();
  }

  /** The page in front, in a window of this size. It may neither scroll sideways nor fail axe-core. */
  async photograph(name: string, width = 1366, height = 768) {
    await this.page.setViewportSize({ width, height });
    const overflow = await this.frontPage.locator("html").evaluate(async (root, wanted) => {
      do await new Promise(requestAnimationFrame);
      while (root.clientWidth > wanted || root.clientWidth < wanted - 450);
      return root.scrollWidth - root.clientWidth;
    }, width);
    await this.screenshot(name);
    assert.equal(overflow, 0, `${name} scrolls sideways`);
    assert.deepEqual(await this.accessibilityFaults(), [], name);
  }

  async photographThemes(name: string) {
    for (const theme of THEMES) {
      await this.wear(theme);
      await this.photograph(`${name}-${theme}-narrow`, 760);
      await this.photograph(`${name}-${theme}`);
    }
  }

  async screenshot(name: string) {
    await this.page.screenshot({ path: join(checkout, "test-output", `${name}.png`) });
  }
}
