// The messages between a discussion page and the extension. The page bundles this file.
import * as z from "zod/mini";
import { replyNewsSchema, replyRequestSchema, viewUpdateSchema } from "../panels/messages";

/** Each is the name of a command that takes a task. */
const commandSchema = z.enum([
  "openTask",
  "showTask",
  "showWorkflow",
  "showTerminal",
  "showBallots",
  "editPlan",
  "retry",
  "setBudget",
  "raiseBudget",
  "openConfig",
  "fixTrunk",
  "cancel",
]);
export type PageCommand = z.infer<typeof commandSchema>;

export const requestSchema = z.discriminatedUnion("kind", [
  replyRequestSchema,
  /** It answers the ballot that the operator saw. If a newer one has replaced it, it is refused. */
  z.object({ kind: z.literal("choose"), choice: z.string(), ballot: z.nullable(z.number()) }),
  z.object({ kind: z.literal("run"), command: commandSchema, task: z.number() }),
]);
export type Request = z.infer<typeof requestSchema>;

const planSchema = z.object({
  title: z.string(),
  intro: z.string(),
  tasks: z.array(
    z.object({
      number: z.number(),
      title: z.string(),
      /** Set on the first task under each heading. */
      heading: z.nullable(z.string()),
      facts: z.array(z.string()),
      body: z.string(),
      value: z.nullable(z.string()),
      criteria: z.array(z.string()),
      patterns: z.array(z.string()),
      allow: z.array(z.string()),
    }),
  ),
});
export type PlanView = z.infer<typeof planSchema>;

const conclusionSchema = z.object({
  /** The name that its workflow gives this participant, or its number among several. */
  name: z.nullable(z.string()),
  author: z.string(),
  summary: z.string(),
  fields: z.record(z.string(), z.unknown()),
  plan: z.nullable(planSchema),
});
export type Conclusion = z.infer<typeof conclusionSchema>;

const turnSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("message"), text: z.string() }),
  z.object({ kind: z.literal("round"), heading: z.string(), voices: z.array(conclusionSchema) }),
]);
export type Turn = z.infer<typeof turnSchema>;

const buttonSchema = z.object({ command: commandSchema, label: z.string() });
export type Button = z.infer<typeof buttonSchema>;

const viewSchema = z.object({
  id: z.number(),
  title: z.string(),
  facts: z.array(z.string()),
  links: z.array(buttonSchema),
  body: z.string(),
  warnings: z.array(z.string()),
  turns: z.array(turnSchema),
  isDone: z.boolean(),
  /** Its parent task, or its unfinished items. */
  related: z.array(z.object({ id: z.number(), name: z.string(), note: z.string() })),
  status: z.object({
    tone: z.enum(["working", "waiting", "asking", "stuck", "finished"]),
    text: z.string(),
    next: z.string(),
    buttons: z.array(buttonSchema),
  }),
  /** The recommended one is first. */
  choices: z.array(z.object({ id: z.string(), label: z.string(), consequence: z.string() })),
  ballot: z.nullable(z.number()),
  canEditPlan: z.boolean(),
  /** Null when it takes no message. `isExpected` means that a reply is the first of its branches. */
  reply: z.nullable(z.object({ hint: z.string(), isExpected: z.boolean() })),
  /** A page reads it only as it loads. */
  draft: z.string(),
});
export type View = z.infer<typeof viewSchema>;

export const updateSchema = z.union([viewUpdateSchema(viewSchema), replyNewsSchema]);
export type Update = z.infer<typeof updateSchema>;
