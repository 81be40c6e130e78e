// What the code map knows of one file. It follows from the file's text and its ending alone.
import * as z from "zod";
import { isForeign, sourceEcosystem } from "../places";

export const definitionSchema = z.object({
  name: z.string(),
  kind: z.enum(["function", "class", "type", "value", "field", "module"]),
  /** The class, type or function that it lies in. */
  owner: z.string().optional(),
  line: z.number(),
});

export const importSchema = z.object({ specifier: z.string(), line: z.number() });

/** A name, and the lines that use it. Comments, strings and its own definition are no uses. */
export const referenceSchema = z.tuple([z.string(), z.array(z.number())]);

export type Definition = z.infer<typeof definitionSchema>;

export type Facts = {
  definitions: Definition[];
  imports: z.infer<typeof importSchema>[];
  references: z.infer<typeof referenceSchema>[];
};

export function isMapped(path: string): boolean {
  return sourceEcosystem(path) !== undefined && !isForeign(path);
}

export function fullName({ name, owner }: Definition): string {
  return owner === undefined ? name : `${owner}.${name}`;
}
