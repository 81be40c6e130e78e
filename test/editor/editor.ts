// code-server and a browser, on a throwaway machine.
import { join } from "node:path";
import { type BrowserContext, chromium } from "playwright-core";
import { findTool } from "../../scripts/tools.mjs";
import { needs } from "../support/needs";
import { checkout, TestMachine } from "../support/machine";
import { cacheFolder, startServer } from "./caches";
import { Workbench } from "./workbench";

const PATIENCE_MS = 60_000;

const SETTINGS = {
  // Terminal text is then in the page, where a test can read it.
  "terminal.integrated.gpuAcceleration": "off",
  // The theme then follows the browser, so one window gives both screenshots.
  "window.autoDetectColorScheme": true,
  "workbench.reduceMotion": "on",
  "workbench.tips.enabled": false,
  "git.openRepositoryInParentFolders": "never",
  "remote.autoForwardPorts": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  // Otherwise each window that shows a script starts two TypeScript servers.
  "typescript.tsserver.useSyntaxServer": "never",
};

const BROWSER_FLAGS = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // Without a graphics card, the processor would have to emulate one.
  "--disable-gpu",
  // Keeps a script's compiled code from its first run, and not only from its second.
  "--blink-settings=v8CacheOptions=3",
];

type Options = { installsVsix: boolean; env?: (machine: TestMachine) => NodeJS.ProcessEnv };

class Editor {
  private constructor(
    private readonly server: Awaited<ReturnType<typeof startServer>>,
    private readonly browser: BrowserContext,
  ) {}

  static async start(test: Mocha.Context, machine: TestMachine, { installsVsix, env }: Options) {
    const program = needs(test, "code-server");
    // It has no toolbar of its own to draw, and so is the cheaper of the two.
    const executablePath = findTool("headless-shell") ?? needs(test, "chromium");
    const server = await startServer({
      program,
      folder: join(machine.root, "editor"),
      settings: SETTINGS,
      vsix: installsVsix ? join(checkout, "millwright.vsix") : undefined,
      // With no gallery, the editor asks nothing of any other host.
      env: { ...machine.env, EXTENSIONS_GALLERY: "{}", ...env?.(machine) },
      password: null,
      // A closed page's goodbye can be lost, and its extension host would then lead for three hours.
      flags: ["--reconnection-grace-time", "15"],
    });
    const browser = await chromium.launchPersistentContext(join(machine.root, "browser"), {
      executablePath,
      args: [...BROWSER_FLAGS, `--disk-cache-dir=${cacheFolder("browser")}`],
      viewport: { width: 1280, height: 800 },
      colorScheme: "dark",
    });
    browser.setDefaultTimeout(PATIENCE_MS);
    return new Editor(server, browser);
  }

  get host() {
    return new URL(this.server.address).host;
  }

  async open(query: Record<string, string>) {
    const page = await this.browser.newPage();
    await page.goto(`${this.server.address}/?${new URLSearchParams(query).toString()}`);
    await page.locator(".part.statusbar").waitFor();
    return new Workbench(page);
  }

  /** Closes the windows as an operator would, so that their extension hosts end. */
  async closeWindows(failed?: Mocha.Test) {
    for (const page of this.browser.pages().filter((open) => open.url() !== "about:blank")) {
      if (failed) await new Workbench(page).screenshot(`failed ${failed.title.slice(0, 40)}`);
      await page.goto("about:blank");
      await page.close();
    }
  }

  async stop() {
    await this.browser.close();
    await this.server.stop();
  }
}

/** Gives a suite one editor, and closes its windows after each test. */
export function useEditor(options: Options) {
  const rig = {} as { machine: TestMachine; editor: Editor };
  before(async function () {
    rig.machine = new TestMachine();
    rig.editor = await Editor.start(this, rig.machine, options);
  });
  afterEach(async function () {
    await rig.editor?.closeWindows(this.currentTest?.isFailed() ? this.currentTest : undefined);
  });
  after(async () => {
    await rig.editor?.stop();
    rig.machine.remove();
  });
  return rig;
}
