// Checks that each place from the concept sweep is changed, or that the builder's report says why not.
import type { FileDiff } from "../../core/changes/diff";
import { clip, listed, oneLine, plural } from "../../core/text";
import type { Reason } from "../../core/workflows/outputs";
import type { Gate } from "../gate";
import { type Place, placeList, sweepFor } from "./sweep";

/** A name's value or its guarded code may lie this many lines from it. */
const NEAR_LINES = 3;

/** Lines of the old file, `to` excluded. An insertion has none, and stands before `from`. */
type Edit = { from: number; to: number };

function editsOf({ patch }: FileDiff): Edit[] {
  const edits: Edit[] = [];
  let line: number | undefined;
  for (const row of patch.split("\n")) {
    const hunkStart = /^@@ -(\d+)/.exec(row)?.[1];
    if (hunkStart !== undefined) line = Number(hunkStart);
    else if (row.startsWith("diff --git ")) line = undefined;
    else if (line !== undefined && row.startsWith(" ")) line++;
    else if (line !== undefined && /^[+-]/.test(row)) {
      const last = edits.at(-1);
      const edit = last?.to === line ? last : { from: line, to: line };
      if (edit !== last) edits.push(edit);
      if (row.startsWith("-")) edit.to = ++line;
    }
  }
  return edits;
}

/** An edit that rewrites one place says nothing of the next, however near that is. */
function isChanged({ path, line }: Place, all: Place[], diff: FileDiff[]): boolean {
  const lines = all.filter((place) => place.path === path).map((place) => place.line);
  const edits = diff.filter((file) => file.path === path).flatMap(editsOf);
  return edits.some(({ from, to }) => {
    const rewritten = lines.filter((one) => from <= one && one < to);
    if (rewritten.length > 0) return rewritten.includes(line);
    return from - NEAR_LINES <= line && line < to + NEAR_LINES;
  });
}

function isExplained(place: Place, reasons: Reason[]): boolean {
  return reasons.some(
    ({ path, line = place.line, reason }) =>
      path.replace(/^\.\//, "") === place.path && line === place.line && reason.trim() !== "",
  );
}

const named = (places: Place[]): string =>
  clip(oneLine(listed(places.map(({ path, line }) => `${path}:${line}`))), 500);

export const conceptSweep: Gate<"concept-sweep"> = {
  name: "concept-sweep",
  async judge(input) {
    const { swept, tooCommon, places } = await sweepFor(input);
    const gaps =
      tooCommon.length > 0 ? [`Used in too many places to check: ${listed(tooCommon)}.`] : [];
    if (places.length === 0)
      return { kind: "passed", examined: ["the task, which names no place"], notVerified: gaps };

    const diff = await input.diff();
    const reasons = input.report?.unchanged;
    const left = places.filter((place) => !isChanged(place, places, diff));
    const open = left.filter((place) => !isExplained(place, reasons ?? []));
    const what = `${plural(open.length, "place")} of ${listed(swept)}`;
    if (open.length > 0 && reasons) {
      return {
        kind: "failed",
        because: `The builder neither changed nor explained ${what}: ${named(open)}.`,
        next: `Change each of these lines of trunk, or give its path, line and reason under "unchanged".\n\n${placeList(open)}`,
      };
    }
    // An agent that knows no `unchanged` could never give a reason, so it cannot be sent back.
    if (open.length > 0) gaps.push(`No change and no reason for ${what}: ${named(open)}.`);
    const counts = `${places.length - left.length} changed and ${left.length - open.length} explained`;
    const examined = `${plural(places.length, "place")} of ${listed(swept)}, with ${counts}`;
    return { kind: "passed", examined: [examined], notVerified: gaps };
  },
};
