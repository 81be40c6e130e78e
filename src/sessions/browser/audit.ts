// The objective checks of a page in its current state.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import { stableText, type View } from "../../core/browser/report";
import { grouped } from "../../core/grouping";
import { clip, listed, oneLine } from "../../core/text";
import { DEVICES, LIBRARIES, type Tab } from "./tab";

const overflowSchema = z.object({ byPx: z.number(), culprit: z.string() }).nullable();

const violationsSchema = z.array(
  z.object({
    id: z.string(),
    help: z.string(),
    nodes: z.array(
      z.object({
        impact: z.string().nullish(),
        html: z.string(),
        target: z.array(z.unknown()),
        failureSummary: z.string().optional(),
      }),
    ),
  }),
);

export async function checkOverflow(tab: Tab): Promise<void> {
  const { width } = DEVICES[tab.width].viewport;
  const found = await tab.probe(overflowSchema, "overflow", width);
  if (!found) return;
  const words = `Horizontal overflow: the page is ${found.byPx}px wider than a ${tab.width}'s ${width}px, because of ${found.culprit}.`;
  tab.note("overflow", words, { subject: tab.width, amount: found.byPx });
}

/** Names an element by tag and text, since a selector changes whenever the page around it does. */
function elementOf(html: string): string {
  const tag = /^<([\w-]+)/.exec(html)?.[1] ?? "";
  return `${tag} ${clip(oneLine(html.replaceAll(/<[^>]*>/g, " ")).replaceAll(/\d+/g, "#"), 60)}`;
}

async function checkAccessibility(tab: Tab, view: View): Promise<void> {
  // Hidden from the bundle, so that it does not register with the page's own module loader.
  const axe = `((define, module) => { ${readFileSync(join(LIBRARIES, "axe.js"), "utf8")}\n })()`;
  await tab.evaluate(`void (globalThis.axe?.run || ${axe})`);
  const answer = await tab.probe(z.string(), "violations");
  for (const { id, help, nodes } of violationsSchema.parse(JSON.parse(answer))) {
    const grave = nodes.filter(({ impact }) => impact === "serious" || impact === "critical");
    for (const [element, same] of grouped(grave, ({ html }) => elementOf(html))) {
      const where = listed(
        same.map(({ target }) => target.join(" ")),
        3,
      );
      const detail = same[0]?.failureSummary?.split("\n")[1] ?? "";
      const words = `Accessibility (${id}): ${help}, at ${where}. ${detail}`;
      tab.note("axe", words, { view, subject: `${id} ${element}`, amount: same.length });
    }
  }
}

/** An empty page breaks no other rule. The wait also lets one that renders late be judged. */
export async function awaitContent(tab: Tab): Promise<void> {
  const untilMs = performance.now() + tab.run.plan.stepTimeout;
  // A page that is navigating cannot be probed.
  while (!(await tab.probe(z.boolean(), "hasContent").catch(() => false))) {
    if (performance.now() > untilMs) return tab.note("page", "The page is blank.");
    await delay(100);
  }
}

/** They are counted, since those from one resizing service differ only in a query or an id. */
async function checkImages(tab: Tab): Promise<void> {
  const sources = new Set(await tab.probe(z.array(z.string()), "brokenImages"));
  for (const alike of grouped(sources, stableText).values()) tab.noteBrokenImages(alike);
}

export async function audit(tab: Tab, view: View): Promise<void> {
  await checkImages(tab);
  await tab.probe(z.unknown(), "finishAnimations");
  await checkOverflow(tab);
  await checkAccessibility(tab, view);
}

export async function visibleTexts(tab: Tab): Promise<string[]> {
  await tab.probe(z.unknown(), "finishAnimations");
  return tab.probe(z.array(z.string()), "visibleTexts");
}

/** Scripts may add a label or a count. It is a fault when they bring much of the page, or a paragraph. */
const MAX_LOST_SHARE = 0.25;
const MAX_LOST_CHARACTERS = 80;

export async function checkWithoutScripts(tab: Tab, withScripts: string[]): Promise<void> {
  const left = (await visibleTexts(tab)).join(" ");
  const lost = withScripts.filter((text) => !left.includes(text));
  const { length } = lost.join("");
  if (length <= Math.min(MAX_LOST_CHARACTERS, withScripts.join("").length * MAX_LOST_SHARE)) return;
  const examples = listed(
    lost.map((text) => `"${clip(text, 60)}"`),
    3,
  );
  const words = `Content vanishes without JavaScript: ${examples}.`;
  tab.note("script", words, { subject: "content", amount: lost.length });
}
