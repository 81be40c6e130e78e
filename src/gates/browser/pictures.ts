// Chooses the pictures that the visual reviewers (lenses) see, and captions each.
import { join } from "node:path";
import {
  type Capture,
  changedFirst,
  type Scene,
  sceneTitle,
  matchingScene,
  viewWords,
} from "../../core/browser/report";
import type { Image } from "../../core/workflows/prompt";

/** About 60,000 tokens for each lens. */
const MAX_IMAGES = 48;

export type Picture = Image & { caption: string };

function picturesOf(scene: Scene, after: Capture, before: Capture | null): Picture[] {
  const title = sceneTitle(scene);
  const picture = (capture: Capture, file: string, caption: string): Picture => {
    const name = capture === after ? file : `before-${file}`;
    return { name, file: join(capture.folder, file), caption: `${title}, ${caption}` };
  };
  const digests = scene.stills.map(({ digest }) => digest);
  const old = (matchingScene(scene, before)?.stills ?? []).filter(
    ({ view, digest }) => view.endsWith("light") && !digests.includes(digest),
  );
  // If the dark theme looks the same, sending both would pay twice for one picture.
  const stills = scene.stills.filter(({ digest }, at) => digests.indexOf(digest) === at);
  const frames = scene.frames.filter(({ isKey }) => isKey);
  return [
    ...old.flatMap(({ file, view }) =>
      before ? picture(before, file, `${viewWords(view)}, before the change`) : [],
    ),
    ...stills.map(({ file, view }) => picture(after, file, `${viewWords(view)}, at rest`)),
    ...frames.map(({ file, atMs, doing }) =>
      picture(after, file, `${atMs} ms into its recording, during ${doing}`),
    ),
  ];
}

/** A scene is shown whole or not at all. */
export function picturesToShow(
  after: Capture,
  before: Capture | null,
): { shown: Picture[]; left: Scene[] } {
  const shown: Picture[] = [];
  const left: Scene[] = [];
  for (const scene of changedFirst(after, before)) {
    const own = picturesOf(scene, after, before);
    if (shown.length + own.length <= MAX_IMAGES) shown.push(...own);
    else left.push(scene);
  }
  return { shown, left };
}
