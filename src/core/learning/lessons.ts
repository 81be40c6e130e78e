// What agents may propose for Millwright to learn. The engine decides what is filed.
import * as z from "zod";

export const proposedNoteSchema = z.object({
  /** The one fact, as a sentence. */
  title: z.string(),
  kind: z.string().optional(),
  tags: z.array(z.string()).optional(),
  happened: z.string(),
  why: z.string(),
  instead: z.string(),
  /** PATH:LINE, a commit, "NAME, DATE" or "not found". */
  source: z.string(),
});

const filedNoteSchema = proposedNoteSchema.extend({
  /** The file in the inbox that it comes from. */
  from: z.string().optional(),
  /** An existing note that it extends or contradicts. */
  addsTo: z.string().optional(),
  contradicts: z.string().optional(),
});
export type ProposedNote = z.infer<typeof filedNoteSchema>;

const MAX_BUILDER_NOTES = 3;

/** The notes of a builder's report that its reviewer is asked about. */
export function offeredNotes(report: { notes?: ProposedNote[] } | null): ProposedNote[] {
  return report?.notes?.slice(0, MAX_BUILDER_NOTES) ?? [];
}

const proposalSchema = z.object({
  title: z.string().trim().min(1).max(200),
  /** "line" means that it would change roles, workflows or gates. */
  target: z.enum(["project", "line"]),
  why: z.string(),
  what: z.string(),
});
export type Proposal = z.infer<typeof proposalSchema>;

/** The fields of a conclusion that the effect `learn` reads. */
export const lessonsSchema = z.object({
  notes: z.array(filedNoteSchema).max(50).optional(),
  proposals: z.array(proposalSchema).max(5).optional(),
  /** Files of the inbox that are to stay there. */
  ambiguous: z
    .array(z.object({ from: z.string(), why: z.string() }))
    .max(50)
    .optional(),
});
export type Lessons = z.infer<typeof lessonsSchema>;

const FILLER = new Set("a an the to of for in on and or with is are be it its that".split(" "));

function wordsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/s$/, "")));
}

const MIN_SHARED_WORDS = 0.8;

/** Whether two titles have nearly the same words, in any order or case. */
export function isSimilarTitle(one: string, other: string): boolean {
  const [ours, theirs] = [wordsOf(one), wordsOf(other)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return shared >= MIN_SHARED_WORDS * new Set([...ours, ...theirs]).size;
}
