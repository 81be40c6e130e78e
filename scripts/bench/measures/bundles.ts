import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../../../test/support/machine";
import type { Figure } from "../figure";

/** Every window, command or session pays for one of these. */
const ALWAYS_LOADED = ["extension.js", "cli.js", "supervisor.js"];

function sizesKb(folder: string): Map<string, number> {
  const path = join(checkout, "dist", folder);
  return new Map(readdirSync(path).map((name) => [name, statSync(join(path, name)).size / 1024]));
}

const total = (sizes: Map<string, number>): number =>
  [...sizes.values()].reduce((sum, size) => sum + size, 0);

export async function bundles(): Promise<Figure[]> {
  const programs = sizesKb("bin");
  const shares = ALWAYS_LOADED.map((name): Figure => ({
    title: `Bundle: ${name}, against all programs`,
    unit: "KB",
    ours: programs.get(name) ?? NaN,
    baseline: total(programs),
  }));
  const pages = total(sizesKb("webview"));
  return [...shares, { title: "Bundles: all pages and their styles", unit: "KB", ours: pages }];
}
