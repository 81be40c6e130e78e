import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { midnightMs } from "../../src/engine/state/dates";
import { type HomeContext, openHomeContext } from "../../src/engine/state/context";
import { installationAt } from "../../src/system/installation";
import { addPastProject, addPastTask } from "../support/past-work";
import { checkout } from "../support/machine";
import { useEditor } from "./editor";

const HOUR_MS = 3_600_000;
const MARKUP = "<img src=x> & <b>co";

const tokens = { input: 9000, cacheRead: 310_000, cacheWrite: 22_000, output: 7400 };
const plan = { channel: "claude", billing: "subscription", tokens } as const;
const middle = { ...plan, model: "middle-1", costUsd: 0.62 };
const strong = { ...plan, model: "strong-1", costUsd: 1.9 };
const cheap = { channel: "api", model: "cheap-1", costUsd: 0.11, tokens };
const review = { ...cheap, role: "reviewer", edits: false, costUsd: 0.2 };

/** Eight tasks that recur. Seven land. */
const STORIES = [
  { sessions: [middle, review] },
  { sessions: [cheap, review] },
  { sessions: [middle, review, middle, review] },
  { sessions: [cheap, cheap, middle, review] },
  { sessions: [middle, review] },
  { sessions: [middle, middle, strong], state: "cancelled" as const },
  { sessions: [cheap, cheap, middle, review] },
  { sessions: [middle, review] },
];
/** Today first. The last seven days hold 24 tasks, and all of them 72. */
const TASKS_A_DAY = [4, 6, 3, 0, 0, 7, 4, 5, 2, 6, 0, 1, 5, 4, 3, 6, 2, 0, 0, 3, 4, 2, 3, 1, 0, 1];

function seedWork(context: HomeContext) {
  const projects = ["shop", "site", MARKUP].map((name) =>
    addPastProject(context, `/made-up/${name}`),
  );
  const dayStart = (daysAgo: number) => midnightMs(context.now(), -daysAgo);
  const days = TASKS_A_DAY.flatMap((count, daysAgo) => Array(count).fill(dayStart(daysAgo)));
  for (const [at, changedAtMs] of days.entries()) {
    const past = { title: `=Task ${at}`, changedAtMs, minutes: 6 + ((at * 7) % 30) };
    addPastTask(context, projects[at % 5 < 3 ? 0 : 1], {
      ...past,
      ...STORIES[at % STORIES.length],
    });
  }
  const script = { channel: "script", model: "script-1" };
  const odd = { title: "Odd", changedAtMs: dayStart(9) };
  addPastTask(context, projects[2], { ...odd, sessions: [script] });
  const guess = { ...strong, isEstimate: true };
  addPastTask(context, projects[2], { ...odd, changedAtMs: dayStart(13), sessions: [guess] });
  return projects[0];
}

function seedWindows(context: HomeContext) {
  const atMs = context.now();
  const readings = [
    { window: "five_hour", used: 0.74, resetsAtMs: atMs + 2 * HOUR_MS, atMs },
    { window: "seven_day", used: 0.31, resetsAtMs: atMs + 80 * HOUR_MS, atMs },
  ];
  context.store.channels.update("claude", { readings, isSubscription: true });
}

describe("the dashboard in the packaged extension", function () {
  this.timeout(300_000);
  const rig = useEditor({ installsVsix: true });
  let context: HomeContext;
  after(() => context?.close());

  it("follows the store, keeps its period over a reload, and exports what it shows", async () => {
    rig.machine.settings({
      channels: {
        claude: { runner: "claude" },
        api: { runner: "api", keyEnv: "MADE_UP_KEY" },
        script: { runner: "command", command: ["true"] },
      },
      models: { middle: { channel: "claude", id: "middle-1" } },
    });
    context = await openHomeContext(
      rig.machine.homeRoot,
      installationAt(checkout),
      rig.machine.env,
    );
    // A project that is not set up starts no engine, and so no agent.
    const ui = await rig.editor.open({
      folder: rig.machine.repo("shop", { "a.txt": "one\n" }).path,
    });
    const page = ui.document;
    const headline = (label: string) => page.locator(".headlines .card").filter({ hasText: label });
    await ui.showQueue();
    await ui.sideBar.hover();
    await ui.sideBar.getByRole("button", { name: "Show Dashboard" }).click();
    await ui.sees(page.locator(".empty"), /No tasks in the last 30 days.*Add Task/);
    await ui.screenshot("dashboard-empty");
    const policy = page.locator("meta[http-equiv=Content-Security-Policy]");
    assert.match(await policy.getAttribute("content"), /^default-src 'none';(?!.*unsafe)/);

    const shop = context.store.transaction(() => seedWork(context));
    seedWindows(context);
    await ui.sees(headline("Success rate"), /88%65 of the 74/);
    await ui.sees(headline("Total cost"), /est\. \$.*API-price equivalent.*an unknown amount/);
    await ui.sees(page.locator(".channels .card"), /Near its limit.*subscription.*74% used/);
    await ui.sees(page.getByRole("row"), /script-1 small sample.*unknown/);
    await ui.sees(page.getByRole("rowheader"), MARKUP);
    assert.equal(await page.locator("img").count(), 0);

    await ui.run("View: Close Primary Side Bar");
    await ui.photograph("dashboard-dark", 1280, 1900);
    await ui.wear("light");
    await ui.photograph("dashboard-light-narrow", 480, 1900);
    const overflow = (root: HTMLElement) => root.scrollWidth - root.clientWidth;
    assert.equal(await page.locator("html").evaluate(overflow), 0);

    await page.getByRole("radio", { name: "Last 30 days" }).press("ArrowLeft");
    await ui.sees(headline("Success rate"), /21 of the 24/);
    await ui.photograph("dashboard-light");
    await ui.wear("high-contrast");
    await ui.photograph("dashboard-high-contrast", 1280, 1300);
    await ui.wear("high-contrast-light");
    await ui.photograph("dashboard-high-contrast-light", 1280, 1300);
    await ui.wear("dark");

    await Promise.all([ui.page.waitForEvent("load"), ui.run("Developer: Reload Window")]);
    await ui.sees(headline("Success rate"), /21 of the 24/);
    addPastTask(context, shop, { title: "One more", sessions: [middle] });
    await ui.sees(headline("Success rate"), /22 of the 25/);

    await ui.run("File: New Untitled Text File");
    await page.locator("main").waitFor({ state: "hidden" });
    addPastTask(context, shop, { title: "Unseen", sessions: [middle] });
    await ui.run("Millwright: Show Dashboard");
    await ui.sees(headline("Success rate"), /23 of the 26/);

    rig.machine.settings({ concurrency: "many" });
    await ui.sees(page.locator("section"), /Channels now.*concurrency/);

    await page.getByRole("button", { name: "Export CSV" }).press("Enter");
    await ui.picker.getByRole("button", { name: "OK" }).click();
    await ui.sees(ui.toasts, "Exported the tasks to millwright-7-days.csv");
    const csv = readFileSync(join(rig.machine.env.HOME, "millwright-7-days.csv"), "utf8");
    const [header, ...rows] = csv.trimEnd().split("\r\n");
    assert.match(header, /^\ufeffid,project,title,/);
    assert.match(rows[0], /^1,shop,'=Task 0,done,landed,/);
    assert.equal(rows.length, 26);
  });
});
