import { createHash } from "node:crypto";
import type { Fact } from "../../core/decisions/facts";
import { clip, oneLine } from "../../core/text";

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
