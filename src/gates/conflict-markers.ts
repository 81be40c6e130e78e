import { addedLines } from "../core/changes/diff";
import { SET_ASIDE_PATH } from "../core/commits/object-ids";
import { isAllowed } from "../core/decisions/facts";
import { listed, plural } from "../core/text";
import type { Gate } from "./gate";

/** A row of equals signs alone is no marker: it underlines headings too. */
const MARKER = /^(<{7,}|>{7,}|\|{7,}) \S/;

export const conflictMarkers: Gate<"conflict-markers"> = {
  name: "conflict-markers",
  async judge({ diff: readDiff, assignment }) {
    const diff = await readDiff();
    const places = diff
      .filter(({ path }) => !isAllowed(assignment.allow, "conflict-markers", path))
      .flatMap((file) => {
        if (file.status === "added" && SET_ASIDE_PATH.test(file.path)) return file.path;
        const marked = addedLines(file).filter(({ text }) => MARKER.test(text));
        return marked.map(({ line }) => `${file.path}:${line}`);
      });
    if (places.length === 0) return { kind: "passed", examined: [plural(diff.length, "file")] };
    return {
      kind: "failed",
      because: `Conflict markers are left at ${listed(places)}.`,
      next: `Resolve each conflict and delete its markers: ${listed(places, 50)}. If a file must hold markers, escalate and ask for the permission conflict-markers:PATH.`,
    };
  },
};
