// A task's pictures, as the editor and the CLI show them. It is part of the CLI's JSON, and so is public.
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
