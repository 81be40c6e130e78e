import { existsSync, readFileSync } from "node:fs";
import * as z from "zod/mini";

/** Undefined for text that is not JSON, or has another shape. */
export function parseJson<T>(text: string, schema: z.core.$ZodType<T>): T | undefined {
  try {
    return z.safeParse(schema, JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** A file that a power cut left empty or torn counts as missing. */
export function readJson<T>(file: string, schema: z.core.$ZodType<T>): T | undefined {
  return existsSync(file) ? parseJson(readFileSync(file, "utf8"), schema) : undefined;
}
