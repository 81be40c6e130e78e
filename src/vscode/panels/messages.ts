// The messages shared by pages that have a tab for each subject. The pages bundle this file.
import * as z from "zod/mini";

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
