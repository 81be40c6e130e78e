import { catchUp, clearGuards, proposeBatch, returnToForge } from "../forge/proposing";
import type { Site } from "../site";
import { ready } from "../step";
import { clearWay } from "./clear-way";
import { isolateError } from "./isolate";
import { land } from "./land";
import type { Way } from "./way";

const ways: Record<Site["config"]["land"]["via"], Way> = {
  local: {
    // Bisecting a full batch takes five runs.
    mostPerBatch: 32,
    gates: [],
    beforeRound: async () => undefined,
    beforeReview: () => ready([]),
    takeAsIs: () => false,
    mayLand: async (site, batch) => (await clearWay(site, batch)) !== undefined,
    land,
  },
  "pull-request": {
    mostPerBatch: 1,
    // What has been pushed cannot be taken back.
    gates: ["leaks"],
    beforeRound: catchUp,
    beforeReview: clearGuards,
    takeAsIs: returnToForge,
    mayLand: async () => true,
    land: proposeBatch,
  },
};

/** What is thrown while a batch lands is put down to one of its tasks, and holds no other. */
export function wayOf({ config }: Site): Way {
  const way = ways[config.land.via];
  return {
    ...way,
    land: (site, batch) =>
      way.land(site, batch).catch((error: unknown) => isolateError(site, batch.entries, error)),
  };
}
