import assert from "node:assert/strict";
import { CAST, COMMITS, commitHistory, CONFIG, START, titleOf } from "./past-commits";
import type { Shop, shops } from "./shop";

/** Opens shops that have past commits to evaluate on. */
export function withHistory(open: ReturnType<typeof shops>) {
  return async (settings: object, titles?: string[], config = {}) => {
    const shop = await open({ files: START, config: { ...CONFIG, ...config }, settings });
    Object.assign(shop.agents.cast, CAST);
    return Object.assign(shop, { commits: commitHistory(shop.repo, titles) });
  };
}

export async function evaluated(shop: Shop, ...args: string[]) {
  const { code, stdout, stderr } = await shop.cli("evaluate", "--yes", "--json", ...args);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

export const builds = (shop: Shop) =>
  shop.agents.turns.filter((turn) => turn.role === "builder" && titleOf(turn) in COMMITS);
