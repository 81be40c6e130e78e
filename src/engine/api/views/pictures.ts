// A task's screenshots, and the open suggestions for design rules and flows. Public JSON.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Gallery } from "../../../core/browser/gallery";
import { stepWords } from "../../../core/browser/plan";
import {
  type Capture,
  changedFirst,
  looksDifferent,
  sceneTitle,
  matchingScene,
  viewWords,
} from "../../../core/browser/report";
import type { SuggestionView } from "../../../core/scorecard/shape";
import { readCapture } from "../../../sessions/browser/driver-files";
import type { Store } from "../../../store/store";
import { picturesFolder, picturesNote } from "../../runs/drive";
import type { HomeContext } from "../../state/context";

/** Each picture is a file's path. There are no scenes once retention has cleared them away. */
export function galleryOf(
  context: Pick<HomeContext, "home" | "store">,
  taskId: number,
): Gallery | undefined {
  const note = picturesNote(context.store, taskId);
  if (!note) return undefined;
  const folder = picturesFolder(context.home, context.store.tasks.get(taskId));
  const captureOf = (id: string | null): Capture | null =>
    id === null ? null : (readCapture(join(folder, id)) ?? null);
  const [after, before] = [captureOf(note.after), captureOf(note.before)];
  if (!after) return [];
  const findingsOn = (file: string): string[] =>
    (note.cited ?? []).filter((one) => one.file === file).map(({ text }) => text);
  return changedFirst(after, before).map((scene) => ({
    title: sceneTitle(scene).replace(/^t/, "T"),
    looksDifferent: looksDifferent(scene, before),
    stills: scene.stills.map(({ view, file }) => {
      const old = matchingScene(scene, before)?.stills.find((still) => still.view === view);
      return {
        view: viewWords(view),
        before: before && old ? join(before.folder, old.file) : null,
        after: join(after.folder, file),
        findings: findingsOn(file),
      };
    }),
    frames: scene.frames.map(({ file, ...frame }) => {
      return { ...frame, picture: join(after.folder, file), findings: findingsOn(file) };
    }),
  }));
}

/** Replaces each path with a data URL, for a page that cannot read files. */
function inlined(scene: Gallery[number]): Gallery[number] {
  const inline = (file: string): string => `data:image/jpeg;base64,${readFileSync(file, "base64")}`;
  return {
    ...scene,
    stills: scene.stills.map(({ before, after, ...still }) => {
      return { ...still, before: before && inline(before), after: inline(after) };
    }),
    frames: scene.frames.map((frame) => ({ ...frame, picture: inline(frame.picture) })),
  };
}

export function sceneOf(
  context: Pick<HomeContext, "home" | "store">,
  { task, at }: { task: number; at: number },
): { titles: string[]; scene: Gallery[number] | null } {
  const gallery = galleryOf(context, task) ?? [];
  const scene = gallery[at];
  return { titles: gallery.map(({ title }) => title), scene: scene ? inlined(scene) : null };
}

export function openSuggestions(store: Store, projectId: number): SuggestionView[] {
  return store.suggestions.open(projectId).map(({ id, taskId: task, text, flow }) => {
    const steps = flow?.steps.map(stepWords) ?? [];
    return { id, kind: flow ? "flow" : "rule", text, steps, task };
  });
}
