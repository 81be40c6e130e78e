// What the roles that learn return.
import { DAY_MS } from "../../src/core/time";
import { midnightMs } from "../../src/engine/state/dates";
import { gives } from "./scripted-agents";
import type { shops } from "./shop";

export const lesson = (title: string, more: object = {}) => ({
  title,
  happened: "The first round was sent back.",
  why: "Nothing in the code says so.",
  instead: "Do it the other way.",
  source: "a.txt:1",
  ...more,
});

export const proposal = (title: string, target = "project") => ({
  title,
  target,
  why: "It cost a round.",
  what: "Change it.",
});

export const reflects = (lessons: object = {}) => gives({ summary: "Looked back.", ...lessons });

export const weighs = (outcome: string) => () => gives({ summary: "I read a.txt.", outcome });

/** A shop with the auto-queue on. A title with "role" in it is a proposal to change a role. */
export async function withProposals(
  open: ReturnType<typeof shops>,
  titles: string[],
  autoQueue = {},
  config = {},
) {
  const shop = await open({ config, settings: { autoQueue: { enabled: true, ...autoQueue } } });
  // From a morning, so that no step of a day's work falls on the next.
  shop.clockOffsetMs = midnightMs(Date.now(), 1) + DAY_MS / 4 - Date.now();
  for (const text of titles) {
    const idea = {
      projectId: shop.projectId,
      kind: "idea",
      text,
      detail: "",
      fromTask: null,
    } as const;
    const target = text.includes("role") ? "line" : "project";
    shop.context.store.backlog.add({ ...idea, generation: 1, target, atMs: shop.context.now() });
  }
  return shop;
}
