// Manifests, configs and schemas are read for what they say clearly. Their own tools report faults.
import * as z from "zod";

const table = z.record(z.string(), z.unknown()).catch({});
export const optionalText = z.string().optional().catch(undefined);
export const texts = z
  .array(z.unknown())
  .catch([])
  .transform((items) => items.filter((item) => typeof item === "string"));

/** The table that lies under `keys`, or an empty one. */
export function tableAt(value: unknown, ...keys: string[]): Record<string, unknown> {
  return keys.reduce((outer, key) => table.parse(outer[key]), table.parse(value));
}
