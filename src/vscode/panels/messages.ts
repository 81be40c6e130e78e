// The messages that several pages share. The pages bundle this file.
import * as z from "zod/mini";
import { gallerySceneSchema } from "../../core/browser/gallery";

/** The subject is a task's number or a workflow's name. The page stores it to survive a reload. */
export const addressSchema = z.object({
  project: z.string(),
  subject: z.union([z.number(), z.string()]),
});
export type Address = z.infer<typeof addressSchema>;

/** The page has loaded. */
export const showSchema = z.object({ kind: z.literal("show") });
export type Show = z.infer<typeof showSchema>;

export type ViewUpdate<View> =
  { kind: "view"; address: Address; view: View } | { kind: "fault"; text: string };

export function viewUpdateSchema<View>(view: z.ZodMiniType<View>): z.ZodMiniType<ViewUpdate<View>> {
  return z.union([
    z.object({ kind: z.literal("view"), address: addressSchema, view }),
    z.object({ kind: z.literal("fault"), text: z.string() }),
  ]) as z.ZodMiniType<ViewUpdate<View>>;
}

/** What a reply box asks. A follow-up is the reply to work that has landed. */
export const replyRequestSchema = z.object({
  kind: z.enum(["draft", "say", "followUp"]),
  text: z.string(),
});
export type ReplyRequest = z.infer<typeof replyRequestSchema>;

/** "returned" puts a refused message back in the reply box, and "taken" empties the box. */
export const replyNewsSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("returned"), text: z.string() }),
  z.object({ kind: z.literal("taken") }),
]);
export type ReplyNews = z.infer<typeof replyNewsSchema>;

export const picturesRequestSchema = z.object({
  kind: z.literal("pictures"),
  task: z.int(),
  at: z.int(),
});
export type PicturesRequest = z.infer<typeof picturesRequestSchema>;

/** One scene of a task, among its `titles`. It is null once the pictures have been cleared away. */
export const picturesSchema = z.extend(picturesRequestSchema, {
  titles: z.array(z.string()),
  scene: z.nullable(gallerySceneSchema),
});
export type PicturesUpdate = z.infer<typeof picturesSchema>;
