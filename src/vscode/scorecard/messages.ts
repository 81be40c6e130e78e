// The messages between the scorecard page and the extension. The page bundles this file.
import * as z from "zod/mini";
import { scorecardSchema } from "../../core/scorecard/shape";
import { picturesRequestSchema, picturesSchema } from "../panels/messages";

/** The page's selection. The page stores it, so a reload or marking it read does not empty it. */
export const viewSchema = z.object({
  project: z.string(),
  /** When the operator last read the scorecard before this. */
  lookedAtMs: z.nullable(z.number()),
  /** As `--since` takes it. With none, the period starts at `lookedAtMs`. */
  since: z.nullable(z.string()),
  stream: z.nullable(z.string()),
});
export type View = z.infer<typeof viewSchema>;

const placeSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["task", "changes", "ballot"]), id: z.int() }),
  z.object({ kind: z.enum(["queue", "dashboard"]) }),
]);

export const requestSchema = z.discriminatedUnion("kind", [
  /** The page has loaded, or its period or stream has changed. A new page has no view. */
  z.object({ kind: z.literal("show"), view: z.nullable(viewSchema) }),
  z.object({ kind: z.literal("open"), place: placeSchema }),
  z.object({ kind: z.literal("queueDebt"), debt: z.int() }),
  picturesRequestSchema,
  z.object({ kind: z.literal("keep"), suggestion: z.int(), text: z.string() }),
  z.object({ kind: z.literal("drop"), suggestion: z.int() }),
  z.object({ kind: z.enum(["copy", "markRead", "addTask"]) }),
]);
export type Request = z.infer<typeof requestSchema>;

export const updateSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("card"),
    view: viewSchema,
    card: scorecardSchema,
    streams: z.array(z.string()),
  }),
  picturesSchema,
  z.object({ kind: z.literal("fault"), text: z.string() }),
]);
export type Update = z.infer<typeof updateSchema>;
