// A task's pictures, and the few frames that stand for a recording. `Gallery` is public JSON.
import * as z from "zod/mini";

/** The visual reviewers' findings on this picture. */
const findings = z.array(z.string());

export const gallerySceneSchema = z.object({
  title: z.string(),
  looksDifferent: z.boolean(),
  stills: z.array(
    z.object({ view: z.string(), before: z.nullable(z.string()), after: z.string(), findings }),
  ),
  frames: z.array(
    z.object({
      picture: z.string(),
      atMs: z.number(),
      doing: z.string(),
      /** Key frames are the ones that visual reviewers see. */
      isKey: z.boolean(),
      findings,
    }),
  ),
});
export type GalleryScene = z.infer<typeof gallerySceneSchema>;

/** The scenes that look different from trunk come first. */
export type Gallery = GalleryScene[];

export const PICTURES_EXPIRED =
  "Its pictures are past the retention period, and have been cleared away.";

function distance(a: readonly number[], b: readonly number[]): number {
  return a.reduce((sum, value, at) => sum + (value - (b[at] ?? 0)) ** 2, 0);
}

/**
 * Picks the first and last frames, then repeatedly the one least like those picked. Even spacing would miss a
 * flash that lasts one frame. Each thumbnail is a list of colour values.
 */
export function keyFrames(thumbnails: readonly (readonly number[])[], max: number): number[] {
  const chosen = new Set<number>();
  let gaps = thumbnails.map(() => Infinity);
  const choose = (index: number): void => {
    chosen.add(index);
    const own = thumbnails[index] ?? [];
    gaps = gaps.map((gap, at) => Math.min(gap, distance(thumbnails[at] ?? [], own)));
  };
  if (thumbnails.length > 0) [0, thumbnails.length - 1].forEach(choose);
  while (chosen.size < max && Math.max(...gaps) > 0) choose(gaps.indexOf(Math.max(...gaps)));
  return [...chosen].sort((a, b) => a - b);
}

/** At most `max` indexes below `count`, including the first and the last. */
export function evenlySpaced(count: number, max: number): number[] {
  if (count <= max) return Array.from({ length: count }, (_, at) => at);
  return Array.from({ length: max }, (_, at) => Math.round((at * (count - 1)) / (max - 1)));
}

/** A player cuts a longer pause short. */
const MAX_HOLD_MS = 1000;
const MIN_HOLD_MS = 30;

/** How long a player shows each frame. */
export function holdsMs(frames: readonly { atMs: number }[]): number[] {
  return frames.map(({ atMs }, at) => {
    const gapMs = (frames[at + 1]?.atMs ?? Infinity) - atMs;
    return Math.min(Math.max(gapMs, MIN_HOLD_MS), MAX_HOLD_MS);
  });
}
