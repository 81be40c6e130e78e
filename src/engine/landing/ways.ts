import { catchUp, clearGuards, proposeBatch, returnToForge } from "../forge/proposing";
import type { Site } from "../site";
import { ready } from "../step";
import { clearWay } from "./clear-way";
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

export const wayOf = ({ config }: Site): Way => ways[config.land.via];
