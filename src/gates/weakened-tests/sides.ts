import type { GateInput } from "../gate";

/** The texts of some files, on trunk and with the change. */
export type Sides = { before: Map<string, string>; after: Map<string, string> };

function withPlainLineEnds(texts: Map<string, string>): Map<string, string> {
  return new Map([...texts].map(([path, text]) => [path, text.replaceAll("\r\n", "\n")]));
}

export async function readSides({ before, after }: GateInput, paths: string[]): Promise<Sides> {
  const [old, now] = await Promise.all([before.read(paths), after.read(paths)]);
  return { before: withPlainLineEnds(old), after: withPlainLineEnds(now) };
}
