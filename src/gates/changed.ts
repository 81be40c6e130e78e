// The change is not empty, and is all that the builder did.
import { type Loss, LOSS_KIND, lossAdvice, lossWords } from "../core/changes/losses";
import { isAllowed } from "../core/decisions/facts";
import { clip, oneLine, plural } from "../core/text";
import type { Gate, GateInput } from "./gate";

/** Why the change may land despite this loss. A builder cannot excuse what would land in the wrong form. */
function excuseFor(loss: Loss, { assignment, report }: GateInput): string | undefined {
  if (loss.paths.every((path) => isAllowed(assignment.allow, LOSS_KIND, path)))
    return "You allowed that.";
  if (loss.kind === "ignored" || loss.kind === "new-submodule") return undefined;
  const isAbout = ({ path }: { path: string }): boolean =>
    loss.paths.some((lost) => `${lost}/`.startsWith(`${path.replace(/\/$/, "")}/`));
  const said = report?.unchanged?.findLast(isAbout)?.reason.trim();
  return said ? `The builder says: ${clip(oneLine(said), 300)}` : loss.excuse;
}

export const changed: Gate<"changed"> = {
  name: "changed",
  async judge(input) {
    const [diff, losses = []] = await Promise.all([input.diff(), input.losses?.()]);
    const open = losses.filter((loss) => excuseFor(loss, input) === undefined);
    if (open.length > 0)
      return { kind: "failed", because: lossWords(open), next: lossAdvice(open) };
    const notVerified = losses.map((loss) => `${lossWords([loss])} ${excuseFor(loss, input)}`);
    const notes = losses.length > 0 ? { notVerified } : {};
    if (diff.length > 0)
      return { kind: "passed", examined: [plural(diff.length, "changed file")], ...notes };
    return {
      kind: "failed",
      because: `The builder changed nothing. ${lossWords(losses)}`.trim(),
      next: "Your worktree does not differ from trunk. Make the change, or escalate and say why none is needed.",
    };
  },
};
