// The messages between the evaluation's page and the extension. The page bundles this file.
import * as z from "zod/mini";
import { evaluationSchema } from "../../core/evaluation/shape";

export const requestSchema = z.discriminatedUnion("kind", [
  /** The page has loaded. After a reload it knows its project. */
  z.object({ kind: z.literal("show"), project: z.nullable(z.string()) }),
  z.object({ kind: z.literal("compare"), attempt: z.string() }),
  z.object({ kind: z.enum(["start", "goOn", "stopEvaluation", "applyRoutes", "undoRoutes"]) }),
]);
export type Request = z.infer<typeof requestSchema>;

export const updateSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("evaluation"),
    project: z.string(),
    evaluation: z.nullable(evaluationSchema),
  }),
  z.object({ kind: z.literal("fault"), text: z.string() }),
]);
export type Update = z.infer<typeof updateSchema>;
