// Parts of a builder's work that would not land. A task keeps each until it is fixed or reported.
import * as z from "zod";
import { grouped } from "../grouping";
import { listed } from "../text";
import { shownName } from "./raw-names";

export const lossSchema = z.object({
  /**
   * `ignored` source is in the snapshot, and so is a `new-submodule`, as plain files. An edit in a
   * `submodule`, to a `copy` or left in the `stash`, or a `name` that git refuses, is not. A merge has
   * dropped the task's side of a file, or the other side, or has left both under different names.
   */
  kind: z.enum([
    "ignored",
    "submodule",
    "new-submodule",
    "copy",
    "stash",
    "name",
    "own-side",
    "other-side",
    "both-sides",
  ]),
  /** A conflict over a rename has several. */
  paths: z.array(z.string()).min(1),
  /** The other side of that merge, such as "trunk". */
  other: z.string().optional(),
  /** A git command that prints what was dropped. */
  shownBy: z.string().optional(),
  /** The states of `paths`, as `stateOf` gives them, in which a side is still missing. */
  oneSided: z.array(z.string()).optional(),
  /**
   * The task's own old states, which would write over the other side's change. Each maps to the state that it was
   * made from, if the other side is trunk: it writes over nothing once trunk is back at that.
   */
  ownStates: z.record(z.string(), z.string().nullable()).optional(),
  /** Why the task may continue without it, and without asking a builder. */
  excuse: z.string().optional(),
});
export type Loss = z.infer<typeof lossSchema>;

/** `--allow loss:PATH` lets the change land as it is. */
export const LOSS_KIND = "loss";

const keyOf = ({ kind, paths }: Loss): string => JSON.stringify([kind, paths]);

/** An old state that was written back keeps its first origin, unless it would now write over a person's push. */
function joinedStates(old: Loss["ownStates"], later: Loss["ownStates"] = {}): Loss["ownStates"] {
  const overPushes = Object.entries(later).filter(([, madeFrom]) => madeFrom === null);
  return { ...later, ...old, ...Object.fromEntries(overPushes) };
}

/** Adds to the earlier losses, which no longer show once a round starts from the snapshot. */
export function withLosses(earlier: Loss[] | undefined, later: Loss[] = []): Loss[] | undefined {
  if (later.length === 0) return earlier;
  const all = new Map(earlier?.map((loss) => [keyOf(loss), loss]));
  for (const loss of later) {
    const old = all.get(keyOf(loss))?.ownStates;
    all.set(keyOf(loss), old ? { ...loss, ownStates: joinedStates(old, loss.ownStates) } : loss);
  }
  return [...all.values()];
}

const WORDS: Record<Loss["kind"], (paths: string, other: string) => string> = {
  ignored: (paths) => `An ignore rule hides ${paths}, which looks like source.`,
  submodule: (paths) => `The edit to ${paths} cannot land, as it is inside a submodule.`,
  copy: (paths) => `The edit to ${paths} cannot land, as that is a copy of an untracked file.`,
  "new-submodule": (paths) => `The new submodule ${paths} cannot land as one, only as plain files.`,
  stash: (paths) => `An edit to ${paths} was left in git's stash, and is not in the change.`,
  name: (paths) => `Git refuses the name ${paths}.`,
  "own-side": (paths, other) => `A merge with ${other} dropped the task's change to ${paths}.`,
  "other-side": (paths, other) => `A merge dropped ${other}'s change to ${paths}.`,
  "both-sides": (paths, other) =>
    `A conflict with ${other} over the names ${paths} is not resolved.`,
};

const EXPLAIN =
  'If the task is whole without that, give the path and the reason under "unchanged".';

const ADVICE: Record<Loss["kind"], (other: string) => string> = {
  ignored: () =>
    'It is still in your worktree. If it belongs to the change, move it, or except it (or its ignored folder) in .gitignore with a "!" rule. If it does not, delete it before you finish.',
  submodule: () =>
    `It has been undone. Do the task outside the submodule, or escalate if the submodule must change. ${EXPLAIN}`,
  copy: () =>
    `It has been undone. Put it in a tracked file, or escalate if the operator must change theirs. ${EXPLAIN}`,
  "new-submodule": () =>
    "Only the operator can add or move a submodule, so escalate if the task needs that. Otherwise undo your edit to .gitmodules, and delete the folder unless the task is to bring in a copy of its files.",
  stash: () => `If it belongs to the change, make it again. ${EXPLAIN}`,
  name: () => `It has been deleted. Use another name. ${EXPLAIN}`,
  "own-side": (other) =>
    `There are no conflict markers: the worktree holds ${other}'s version. Make your change again on top of it, or regenerate the file. ${EXPLAIN}`,
  "other-side": (other) =>
    `There are no conflict markers: the worktree holds your version. Bring in ${other}'s change, which may be a deletion, and keep the intent of yours. ${EXPLAIN}`,
  "both-sides": (other) =>
    `There are no conflict markers: the worktree holds ${other}'s version and yours, under different names. Keep the intent of both, and move or delete the file that is left over. ${EXPLAIN}`,
};

type Group = { kind: Loss["kind"]; other: string; losses: Loss[] };

/** Groups the losses that one sentence can describe. */
function alike(losses: readonly Loss[]): Group[] {
  const groups = grouped(losses, ({ kind, other }) => `${kind} ${other}`);
  return [...groups.values()].flatMap((group) =>
    group[0] ? { kind: group[0].kind, other: group[0].other ?? "", losses: group } : [],
  );
}

export function lossWords(losses: readonly Loss[], maxPaths?: number): string {
  const sentences = alike(losses).map(({ kind, other, losses: group }) => {
    const names = group.flatMap(({ paths }) => paths.map(shownName));
    return WORDS[kind](listed(names, maxPaths), other);
  });
  return sentences.join(" ");
}

/** What the builder is to do about them. */
export function lossAdvice(losses: readonly Loss[]): string {
  const paragraphs = alike(losses).map(({ kind, other, losses: group }) => {
    const shown = group.flatMap(({ paths: [path = ""], shownBy }) =>
      shownBy ? `To see what fell away from ${shownName(path)}: ${shownBy}` : [],
    );
    return [`${lossWords(group, 50)} ${ADVICE[kind](other)}`, ...shown].join("\n");
  });
  return paragraphs.join("\n\n");
}
