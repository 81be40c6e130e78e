// One page in a fresh profile, and the faults that it reports by itself.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Browser, BrowserContextOptions, Page, Request, Response } from "playwright-core";
import type * as z from "zod";
import { allowsHost, type Plan, type Width } from "../../core/browser/plan";
import { type Fault, stableText } from "../../core/browser/report";
import { clip, oneLine } from "../../core/text";
import { portOf } from "./proxy";

/** The playwright-core, axe-core and probe that the build puts beside the driver. */
export const LIBRARIES = join(__dirname, "..", "browser");

export type BrowserRun = {
  browser: Pick<Browser, "newContext" | "isConnected" | "version" | "close">;
  origin: string;
  plan: Plan;
};

export const DEVICES = {
  desktop: { viewport: { width: 1280, height: 800 } },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
} satisfies Record<Width, BrowserContextOptions>;

const QUIET_MS = 200;
/** A page that polls or streams is never quiet. */
const MAX_SETTLING_MS = 5000;
const MAX_FAULTS = 200;

export class Tab {
  readonly faults: Fault[] = [];
  readonly #pending = new Set<Request>();
  readonly #passwords = new Set<string>();
  #busyAtMs = 0;

  private constructor(
    readonly run: BrowserRun,
    readonly page: Page,
    readonly width: Width,
  ) {
    const context = page.context();
    context.on("console", (message) => {
      // The browser's console line for a failed request says less than the request does.
      const isBrowsers =
        message.args().length === 0 && message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isBrowsers)
        this.note("console", `Console error: ${message.text()}`);
    });
    context.on("weberror", (error) => this.note("console", `Uncaught ${String(error.error())}`));
    context.on("request", (request) =>
      this.#track(request, request.resourceType() !== "eventsource"),
    );
    context.on("requestfinished", (request) => this.#track(request, false));
    context.on("requestfailed", (request) => this.#failed(request));
    context.on("response", (response) => this.#answered(response));
    page.on("crash", () => this.note("console", "The page crashed."));
    page.on("dialog", (dialog) => void dialog.accept().catch(() => {}));
  }

  static async open(run: BrowserRun, width: Width, options: BrowserContextOptions): Promise<Tab> {
    const { browser, origin, plan } = run;
    const own = { baseURL: origin, acceptDownloads: false, ...DEVICES[width] };
    const context = await browser.newContext({ ...own, ...options });
    context.setDefaultTimeout(plan.stepTimeout);
    // A dev server compiles a page when it is first asked for.
    context.setDefaultNavigationTimeout(plan.startTimeout);
    return new Tab(run, await context.newPage(), width);
  }

  note(kind: Fault["kind"], words: string, more: Partial<Fault> = {}): void {
    const text = this.#plain(words);
    const fault = { kind, view: null, subject: stableText(text), text, amount: 1, ...more };
    if (this.faults.length < MAX_FAULTS) this.faults.push(fault);
  }

  /** The sources differ only in what `stableText` removes, and so are one fault. */
  noteBrokenImages(sources: string[]): void {
    const sentences = sources.map((source) => `Broken image: ${clip(source, 200)}`);
    const subject = stableText(this.#plain(sentences[0] ?? ""));
    this.note("image", sentences.join("; "), { subject, amount: sources.length });
  }

  /** Redacts a password, which may show in a URL, a message or the outline's field values. */
  conceal(password: string): void {
    if (password === "") return;
    const inForm = new URLSearchParams({ "": password }).toString().slice(1);
    const inQuotes = JSON.stringify(password).slice(1, -1);
    for (const spelling of [inForm, encodeURIComponent(password), inQuotes, password])
      this.#passwords.add(spelling);
  }

  masked(text: string): string {
    return [...this.#passwords].reduce((rest, password) => rest.replaceAll(password, "•••"), text);
  }

  /** Calls a function of webview-ui/browser-probe.ts. The page could return anything. */
  async probe<T>(schema: z.ZodType<T>, name: string, ...args: unknown[]): Promise<T> {
    const source = readFileSync(join(LIBRARIES, "probe.js"), "utf8");
    const call = `millwrightProbe.${name}(...${JSON.stringify(args)})`;
    return schema.parse(await this.evaluate(`${source};${call}`));
  }

  /** A script that never yields would hold an evaluation for ever. */
  async evaluate(source: string): Promise<unknown> {
    const done = new AbortController();
    const gaveUp = delay(this.run.plan.startTimeout, null, done).then(() => {
      throw new Error("The page stopped responding.");
    });
    return Promise.race([this.page.evaluate(source), gaveUp]).finally(() => done.abort());
  }

  /** Waits for the network to fall quiet. */
  async settle(): Promise<void> {
    const untilMs = Date.now() + MAX_SETTLING_MS;
    this.#busyAtMs = Date.now();
    const isQuiet = (): boolean =>
      this.#pending.size === 0 && Date.now() - this.#busyAtMs > QUIET_MS;
    while (!isQuiet() && Date.now() < untilMs) await delay(QUIET_MS / 8);
    // Requests that outlasted this wait would delay every later one.
    this.#pending.clear();
    await this.page.waitForLoadState();
  }

  close(): Promise<void> {
    return this.page.context().close();
  }

  #track(request: Request, isPending: boolean): void {
    this.#busyAtMs = Date.now();
    if (isPending) this.#pending.add(request);
    else this.#pending.delete(request);
  }

  /** Removes the port and the worktree's path, which differ from run to run. */
  #plain(words: string): string {
    const { origin } = this.run;
    const plain = this.masked(words).replaceAll(origin, "").replaceAll(process.cwd(), "");
    return clip(oneLine(plain.replaceAll(new URL(origin).host, "localhost")), 400);
  }

  #answered(response: Response): void {
    const [request, status] = [response.request(), response.status()];
    if (status >= 400) {
      const isPage = request.isNavigationRequest() && request.frame() === this.page.mainFrame();
      const words = `Failed request: ${request.method()} ${request.url()} answered ${status}.`;
      return this.note(isPage ? "page" : "request", words);
    }
    // Many servers answer any unknown path with the front page, and a background has no element to ask.
    const isHtml = response.headers()["content-type"]?.startsWith("text/html");
    if (status === 200 && isHtml && request.resourceType() === "image")
      this.noteBrokenImages([request.url()]);
  }

  #failed(request: Request): void {
    this.#track(request, false);
    const why = request.failure()?.errorText ?? "";
    // The page navigated away or cancelled the request. With scripts off, the browser refuses to fetch them.
    if (why === "net::ERR_ABORTED" || why === "csp") return;
    const url = new URL(request.url());
    const { origin, plan } = this.run;
    const isForeign = url.protocol.startsWith("http") && url.origin !== origin;
    if (isForeign && !allowsHost(plan.hosts, url.hostname, portOf(url)))
      this.note("request", `Refused request: ${url.host} is not among browser.hosts.`);
    else this.note("request", `Failed request: ${request.method()} ${url.href} gave ${why}.`);
  }
}
