import { plural } from "../../core/text";
import type { Gate } from "../gate";
import { findCrossings } from "./crossings";

export const boundaries: Gate<"boundaries"> = {
  name: "boundaries",
  async judge({ before, after, diff, rules, dist }) {
    const files = (await diff()).map(({ path, status }) => ({ path, status }));
    const { facts, ...notes } = await findCrossings({
      before,
      after,
      files,
      rules: { boundaries: rules.boundaries, tests: rules.tests },
      dist,
    });
    const [first, ...rest] = facts;
    if (first) return { kind: "needsDecision", facts: [first, ...rest], ...notes };
    return { kind: "passed", examined: [plural(files.length, "file")], ...notes };
  },
};
