// The table of toolchains, and functions that combine their fields.
import { go } from "./languages/go";
import { gradle, maven } from "./languages/java";
import { bun, npm, pnpm, yarn } from "./languages/javascript";
import { pip, poetry, uv } from "./languages/python";
import { cargo } from "./languages/rust";
import type { Toolchain } from "./toolchain";

export const TOOLCHAINS = [npm, pnpm, yarn, bun, pip, uv, poetry, cargo, go, maven, gradle];

type Facts = Required<Toolchain>;

/** The lists of all toolchains under this key, as one. */
export function allOf<Key extends keyof Facts>(key: Key): Extract<Facts[Key], unknown[]> {
  return TOOLCHAINS.flatMap((one): unknown => one[key] ?? []) as Extract<Facts[Key], unknown[]>;
}

/** The same, for records. */
export function merged<Key extends keyof Facts>(key: Key): Facts[Key] {
  return Object.assign({}, ...TOOLCHAINS.map((one) => one[key]));
}
