import { existsSync, readFileSync } from "node:fs";
import * as z from "zod";

/** A file that a power cut left empty or torn counts as missing. */
export function readJson<T>(file: string, schema: z.core.$ZodType<T>): T | undefined {
  if (!existsSync(file)) return undefined;
  try {
    return z.parse(schema, JSON.parse(readFileSync(file, "utf8")));
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof z.ZodError) return undefined;
    throw error;
  }
}
