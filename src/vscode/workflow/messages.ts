// The messages between a workflow page and the extension. The page bundles this file.
import * as z from "zod/mini";
import { viewUpdateSchema } from "../panels/messages";

export const requestSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("openTask"), task: z.number() }),
  z.object({ kind: z.literal("start") }),
]);
export type Request = z.infer<typeof requestSchema>;

const positionSchema = z.object({
  task: z.number(),
  name: z.string(),
  note: z.string(),
  isAtWork: z.boolean(),
});
export type Position = z.infer<typeof positionSchema>;

const nodeSchema = z.object({
  name: z.string(),
  kind: z.enum(["role", "operator", "effect"]),
  text: z.string(),
  marks: z.array(z.string()),
  gates: z.array(z.string()),
  isVisited: z.boolean(),
  /** The task, or those of its items, that stand here. */
  positions: z.array(positionSchema),
});
export type GraphNode = z.infer<typeof nodeSchema>;

const edgeSchema = z.object({
  from: z.string(),
  to: z.string(),
  label: z.string(),
  isRetry: z.boolean(),
});
export type Edge = z.infer<typeof edgeSchema>;

const viewSchema = z.object({
  name: z.string(),
  description: z.string(),
  cost: z.string(),
  /** Null for a workflow that was picked by name. */
  task: z.nullable(positionSchema),
  canStart: z.boolean(),
  nodes: z.array(nodeSchema),
  edges: z.array(edgeSchema),
});
export type View = z.infer<typeof viewSchema>;

export const updateSchema = viewUpdateSchema(viewSchema);
export type Update = z.infer<typeof updateSchema>;
