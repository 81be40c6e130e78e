// Plants a bug as the worker is bundled, never on disk.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "esbuild";
import { checkout } from "../support/machine";
import type { PlantedBug } from "./planted-bugs";

/** Throws unless the sound text is in the file exactly once. */
export function planting({ file, sound, broken }: PlantedBug): Plugin {
  const path = join(checkout, file);
  const parts = readFileSync(path, "utf8").split(sound);
  if (parts.length !== 2) {
    throw new Error(`${file} has "${sound}" ${parts.length - 1} times. Plant the bug afresh.`);
  }
  const planted = { contents: parts.join(broken), loader: "ts" } as const;
  return {
    name: "planted-bug",
    setup: (build) =>
      build.onLoad({ filter: /\.ts$/ }, (module) => (module.path === path ? planted : undefined)),
  };
}
