import { createHash } from "node:crypto";
import type { Fact } from "../../core/decisions/facts";
import { clip, oneLine } from "../../core/text";
import type { GateInput } from "../gate";

export const quoted = (text: string): string => `"${clip(oneLine(text), 100)}"`;

type Weakening = {
  path: string;
  line?: number;
  how: "deleted" | "skipped" | "focused" | "assertions" | "check" | "unread";
  /** Distinguishes it from others of its kind in its file. It has no line number, which a rebase shifts. */
  identity: unknown;
  text: string;
};

export function weakening({ path, line, how, identity, text }: Weakening): Fact {
  const digest = createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 16);
  return {
    kind: "tests",
    name: path,
    detail: `${how} ${digest}`,
    floor: "red",
    text,
    path,
    line,
  };
}

/** The texts of some files, on trunk and with the change. */
export type Sides = { before: Map<string, string>; after: Map<string, string> };

function withPlainLineEnds(texts: Map<string, string>): Map<string, string> {
  return new Map([...texts].map(([path, text]) => [path, text.replaceAll("\r\n", "\n")]));
}

export async function readSides(
  { before, after }: Pick<GateInput, "before" | "after">,
  paths: string[],
): Promise<Sides> {
  const [old, now] = await Promise.all([before.read(paths), after.read(paths)]);
  return { before: withPlainLineEnds(old), after: withPlainLineEnds(now) };
}
