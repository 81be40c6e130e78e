// Starts the operator's browser behind the proxy, with a temporary profile.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type * as Playwright from "playwright-core";
import { messageOf } from "../../core/refusal";
import { startProxy } from "./proxy";
import type { DriverInput } from "./driver-files";
import { firstLine } from "./steps";
import { LIBRARIES, type BrowserRun } from "./tab";

type Options = Playwright.LaunchOptions & { args: string[] };

async function optionsFor({ browser, plan }: DriverInput, appPort: number): Promise<Options> {
  // The browser also writes outside its profile, and must not touch the operator's folders.
  const home = mkdtempSync(join(tmpdir(), "home-"));
  process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  return {
    executablePath: browser,
    env: { ...process.env, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home },
    handleSIGTERM: false,
    handleSIGINT: false,
    args: [
      `--proxy-server=http://127.0.0.1:${await startProxy(plan.hosts)}`,
      // By default a browser bypasses the proxy for loopback ports.
      `--proxy-bypass-list=<-loopback>;localhost:${appPort};127.0.0.1:${appPort}`,
      "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
      "--disable-quic",
      "--disable-gpu",
    ],
  };
}

/**
 * The sandbox on macOS denies the Mach port by which a browser's processes find each other. A
 * single process needs none, but holds only one profile, so each tab gets a browser of its own.
 */
async function oneProcessEach(
  chromium: Playwright.BrowserType,
  options: Options,
): Promise<BrowserRun["browser"]> {
  const single = { ...options, args: [...options.args, "--single-process"] };
  const newContext: BrowserRun["browser"]["newContext"] = (own) =>
    chromium.launchPersistentContext("", { ...single, ...own });
  const first = await newContext();
  const version = first.browser()?.version() ?? "";
  await first.close();
  return { newContext, version: () => version, isConnected: () => true, close: async () => {} };
}

/** Returns the reason if it does not start. */
export async function launch(
  input: DriverInput,
  appPort: number,
): Promise<BrowserRun["browser"] | string> {
  const { chromium }: typeof Playwright = require(join(LIBRARIES, "playwright-core"));
  const options = await optionsFor(input, appPort);
  try {
    return await chromium.launch(options);
  } catch (error) {
    const dyingWords = [...new Set(messageOf(error).match(/(?<=\[err\] ).+/g))].slice(0, 3);
    return oneProcessEach(chromium, options).catch(() =>
      [firstLine(error), ...dyingWords].join(" "),
    );
  }
}
