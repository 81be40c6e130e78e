import { createHash } from "node:crypto";
import { statSync } from "node:fs";

export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

function stateOf(path: string): string {
  try {
    // Most of the files that are watched do not exist, and an exception costs far more.
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : "absent";
  } catch {
    return "absent";
  }
}

/** Changes when any of the files is written, replaced, made or removed. */
export function fingerprint(paths: readonly string[]): string {
  return digest(paths.map(stateOf));
}

/** Remembers a value for as long as the files it came from stay as they were. */
export class FileMemo<T> {
  readonly #entries = new Map<string, { print: string; value: T }>();

  get(paths: readonly string[], compute: () => T): T {
    const key = paths.join("\0");
    const print = fingerprint(paths);
    const known = this.#entries.get(key);
    if (known?.print === print) return known.value;
    const value = compute();
    this.#entries.set(key, { print, value });
    return value;
  }
}
