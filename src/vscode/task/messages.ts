// The messages between a task's page and the extension. The page bundles this file.
import * as z from "zod/mini";
import {
  picturesRequestSchema,
  picturesSchema,
  replyNewsSchema,
  replyRequestSchema,
  viewUpdateSchema,
} from "../panels/messages";

export const requestSchema = z.discriminatedUnion("kind", [
  replyRequestSchema,
  picturesRequestSchema,
  /** `ballot` is the one that the page showed. If a newer one has replaced it, nothing is run. */
  z.object({ kind: z.literal("run"), action: z.string(), ballot: z.nullable(z.number()) }),
  z.object({ kind: z.literal("files"), stamp: z.string() }),
  z.object({ kind: z.literal("openFile"), path: z.string() }),
]);
export type Request = z.infer<typeof requestSchema>;

const toneSchema = z.enum(["plain", "live", "passed", "asked", "failed", "said"]);
export type Tone = z.infer<typeof toneSchema>;

/** A line with a mark before it. All of it is plain text. */
const lineSchema = z.object({
  tone: toneSchema,
  title: z.string(),
  text: z.optional(z.string()),
  note: z.optional(z.string()),
  items: z.optional(z.array(z.string())),
  /** Its items are shown only on request. */
  isFolded: z.optional(z.boolean()),
  /** What the builder was told of a failure. */
  feedback: z.optional(z.string()),
});
export type Line = z.infer<typeof lineSchema>;

const buttonSchema = z.object({ action: z.string(), label: z.string() });
export type Button = z.infer<typeof buttonSchema>;

const viewSchema = z.object({
  id: z.number(),
  name: z.string(),
  facts: z.array(z.string()),
  links: z.array(z.object({ label: z.string(), url: z.string() })),
  status: z.object({ tone: toneSchema, title: z.string(), reason: z.string(), next: z.string() }),
  /** What suits its state, the next step first. `more` is the rest that it allows. */
  buttons: z.array(buttonSchema),
  more: z.array(buttonSchema),
  ballot: z.nullable(z.number()),
  /** Output that lies behind the reason. */
  evidence: z.string(),
  /** The page asks for the changed files and the pictures again whenever these differ. */
  filesStamp: z.nullable(z.string()),
  picturesStamp: z.nullable(z.string()),
  /** Both are Markdown. */
  report: z.string(),
  body: z.string(),
  /** Those with no line are left out. */
  lists: z.array(z.object({ heading: z.string(), lines: z.array(lineSchema) })),
  /** The latest is first. */
  rounds: z.array(z.object({ round: z.number(), cost: z.string(), lines: z.array(lineSchema) })),
  history: z.array(z.object({ when: z.string(), text: z.string() })),
  /** The git ref that holds its unlanded work. */
  keptAs: z.nullable(z.string()),
  /** `isExpected` means that a reply is the next step. */
  reply: z.nullable(
    z.object({ kind: z.enum(["say", "followUp"]), hint: z.string(), isExpected: z.boolean() }),
  ),
  /** A page reads it only as it loads. */
  draft: z.string(),
});
export type View = z.infer<typeof viewSchema>;

const filesSchema = z.object({
  kind: z.literal("files"),
  stamp: z.string(),
  files: z.array(z.object({ path: z.string(), status: z.enum(["added", "deleted", "modified"]) })),
  fault: z.optional(z.string()),
});
export type Files = z.infer<typeof filesSchema>;

const newsSchema = z.union([replyNewsSchema, picturesSchema, filesSchema]);
export type News = z.infer<typeof newsSchema>;

export const updateSchema = z.union([viewUpdateSchema(viewSchema), newsSchema]);
export type Update = z.infer<typeof updateSchema>;
