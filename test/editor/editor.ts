// code-server and a browser, on a throwaway machine.
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { startCodeServer } from "../../scripts/editor-profile.mjs";
import { needs } from "../support/needs";
import { checkout, Sandpit } from "../support/sandpit";
import { Workbench } from "./workbench";

const PATIENCE_MS = 30_000;

const SETTINGS = {
  // Terminal text is then in the page, where a test can read it.
  "terminal.integrated.gpuAcceleration": "off",
  // The theme then follows the browser, so one window gives both screenshots.
  "window.autoDetectColorScheme": true,
  "workbench.reduceMotion": "on",
  "workbench.tips.enabled": false,
  "git.openRepositoryInParentFolders": "never",
};

type Options = { installsVsix: boolean; env?: NodeJS.ProcessEnv };

class Editor {
  private constructor(
    private readonly server: Awaited<ReturnType<typeof startCodeServer>>,
    private readonly browser: Browser,
  ) {}

  static async start(test: Mocha.Context, pit: Sandpit, { installsVsix, env }: Options) {
    const program = needs(test, "code-server");
    const executablePath = needs(test, "chromium");
    const server = await startCodeServer({
      program,
      folder: join(pit.root, "editor"),
      settings: SETTINGS,
      vsix: installsVsix ? join(checkout, "millwright.vsix") : undefined,
      // With no gallery, the editor asks nothing of any other host.
      env: { ...pit.env, EXTENSIONS_GALLERY: "{}", ...env },
      password: null,
    });
    const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    return new Editor(server, await chromium.launch({ executablePath, args }));
  }

  get host() {
    return new URL(this.server.address).host;
  }

  /** A new window, with no memory of any other. */
  async open(query: Record<string, string>) {
    const viewport = { width: 1280, height: 800 };
    const context = await this.browser.newContext({ viewport, colorScheme: "dark" });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    await page.goto(`${this.server.address}/?${new URLSearchParams(query).toString()}`);
    await page.locator(".part.statusbar").waitFor();
    return new Workbench(page);
  }

  /** Closes the windows as an operator would, so that their extension hosts end. */
  async closeWindows(failed?: Mocha.Test) {
    for (const context of this.browser.contexts()) {
      for (const page of context.pages()) {
        if (failed) await new Workbench(page).screenshot(`failed ${failed.title.slice(0, 40)}`);
        await page.goto("about:blank");
      }
      await context.close();
    }
  }

  async stop() {
    await this.browser.close();
    await this.server.stop();
  }
}

/** Gives a suite one editor, and closes its windows after each test. */
export function useEditor(options: Options) {
  const rig = {} as { pit: Sandpit; editor: Editor };
  before(async function () {
    rig.pit = new Sandpit();
    rig.editor = await Editor.start(this, rig.pit, options);
  });
  afterEach(async function () {
    await rig.editor?.closeWindows(this.currentTest?.isFailed() ? this.currentTest : undefined);
  });
  after(async () => {
    await rig.editor?.stop();
    rig.pit.remove();
  });
  return rig;
}
