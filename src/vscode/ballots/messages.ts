// The messages between the ballots page and the extension. The page bundles this file.
import * as z from "zod/mini";

/** `key` names a ballot among those of every project in the window. */
export const requestSchema = z.discriminatedUnion("kind", [
  /** The page has loaded. */
  z.object({ kind: z.literal("show") }),
  /** A null option is a veto with only a reason. */
  z.object({
    kind: z.literal("answer"),
    key: z.string(),
    option: z.nullable(z.string()),
    reason: z.string(),
  }),
  z.object({
    kind: z.literal("task"),
    key: z.string(),
    task: z.number(),
    action: z.enum(["showTask", "showChanges", "showProceedings", "say"]),
  }),
  z.object({ kind: z.literal("board"), key: z.string() }),
  z.object({ kind: z.literal("addTask") }),
  z.object({ kind: z.literal("showQueue") }),
]);
export type Request = z.infer<typeof requestSchema>;

const taskLinkSchema = z.object({
  id: z.number(),
  title: z.string(),
  note: z.string(),
  hasChanges: z.boolean(),
  takesMessage: z.boolean(),
  /** The text of the link to its discussion, if the ballot is about that discussion. */
  discussion: z.nullable(z.string()),
});
export type TaskLink = z.infer<typeof taskLinkSchema>;

const choiceSchema = z.object({
  id: z.string(),
  label: z.string(),
  consequence: z.string(),
  isRecommended: z.boolean(),
  isReversible: z.boolean(),
});
export type Choice = z.infer<typeof choiceSchema>;

const cardSchema = z.object({
  key: z.string(),
  colour: z.enum(["yellow", "red"]),
  /** The ballot's number, with its project and stream where needed. */
  origin: z.string(),
  standing: z.string(),
  question: z.string(),
  /** The recommended one is first. */
  choices: z.array(choiceSchema),
  advice: z.array(z.string()),
  tasks: z.array(taskLinkSchema),
  facts: z.array(z.object({ text: z.string(), place: z.string() })),
  /** The facts that come with a diff, which are never folded. `text` is empty if it is the question. */
  diffs: z.array(z.object({ text: z.string(), diff: z.string() })),
  /** Set if the facts are needed to understand the buttons. They are then shown unfolded. */
  factsHeading: z.nullable(z.string()),
  veto: z.nullable(
    z.object({ closesAtMs: z.number(), effect: z.string(), dependents: z.array(taskLinkSchema) }),
  ),
  /** Set once it has closed. `isOwn` means that this page's answer closed it. */
  outcome: z.nullable(z.object({ text: z.string(), isOwn: z.boolean() })),
  /** Why this page's last answer was refused. */
  refusal: z.nullable(z.string()),
});
export type Card = z.infer<typeof cardSchema>;

/** The ballot that the operator last asked to see. `click` is unique, so it is followed once. */
const pointerSchema = z.object({ key: z.string(), click: z.string() });
export type Pointer = z.infer<typeof pointerSchema>;

export const updateSchema = z.discriminatedUnion("kind", [
  /** `nowMs` is the engine's clock, which may be on another machine than the page. */
  z.object({
    kind: z.literal("cards"),
    cards: z.array(cardSchema),
    openTasks: z.number(),
    pointer: z.nullable(pointerSchema),
    nowMs: z.number(),
  }),
  z.object({ kind: z.literal("fault"), text: z.string() }),
]);
export type Update = z.infer<typeof updateSchema>;
