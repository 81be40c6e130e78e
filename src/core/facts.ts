// What a gate finds that is neither right nor wrong until someone has decided.
import * as z from "zod";
import { pathMatcher } from "./paths";

export const factSchema = z.object({
  /** With `name`, the permission that covers it, as in `--allow dependency:left-pad`. */
  kind: z.string(),
  name: z.string(),
  /** What sets this one apart from others of its name. A decision covers only an equal one. */
  detail: z.string().optional(),
  /** The least colour that it can get. */
  floor: z.enum(["yellow", "red"]),
  /** One sentence for the operator. */
  text: z.string(),
  path: z.string().optional(),
  line: z.number().optional(),
});

export type Fact = z.infer<typeof factSchema>;

/** An edit to Millwright's own rules. No permission given in advance covers it. */
export const CONFIG_KIND = "config";

export function permissionOf({ kind, name }: Fact): string {
  return `${kind}:${name}`;
}

/** A permission's name may be a pattern, and a path also covers `path#symbol`. */
export function isAllowed(allow: readonly string[], kind: string, name: string): boolean {
  if (kind === CONFIG_KIND) return false;
  const prefix = `${kind}:`;
  const names = allow
    .filter((entry) => entry.toLowerCase().startsWith(prefix))
    .map((entry) => entry.slice(prefix.length).trim());
  return names.includes("*") || [name, ...name.split("#")].some(pathMatcher(names));
}
