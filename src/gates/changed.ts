import { plural } from "../core/text";
import type { Gate } from "./gate";

export const changed: Gate<"changed"> = {
  name: "changed",
  async judge(input) {
    const diff = await input.diff();
    if (diff.length > 0) return { kind: "passed", examined: [plural(diff.length, "changed file")] };
    return {
      kind: "failed",
      because: "The builder changed nothing.",
      next: "Your worktree does not differ from trunk. Make the change, or escalate and say why none is needed.",
    };
  },
};
