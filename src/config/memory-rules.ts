import * as z from "zod";
import { patterns } from "./scalars";
import { mapping } from "./yaml-file";

const word = z
  .string()
  .toLowerCase()
  .regex(/^[\p{L}\p{N}-]+$/u, "expected one word");

export const memorySchema = mapping({
  kinds: z
    .array(word.refine((kind) => kind !== "inbox", "is not a kind of fact"))
    .min(1)
    .default(["lessons", "conventions", "decisions", "facts"]),
  tags: z
    .array(word)
    .default(
      "architecture build dependencies performance process product security style testing".split(
        " ",
      ),
    ),
  frozen: patterns,
  appendOnly: patterns,
  noteSize: z.int().min(200).max(100_000).default(4000),
  indexSize: z.int().min(100).max(100_000).default(6000),
  mostNotes: z.int().min(1).max(5000).default(500),
}).prefault({});
