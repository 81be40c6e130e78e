import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Secret } from "../../core/secrets/secret";
import { FileMemo } from "../../system/fingerprint";
import { secretsInFile } from "./formats";

/** A copied folder can be a whole data set. What `copy` names itself comes first, then each level. */
const MAX_ENTRIES = 2000;
const MAX_FILE_BYTES = 256 * 1024;
const MAX_BYTES = 4 * 1024 * 1024;
const INSTALLED = new Set([".git", "node_modules", ".venv", "venv", "vendor", "__pycache__"]);

const memo = new FileMemo<Secret[]>();

export function secretsAt(file: string, shownAs: string): Secret[] {
  try {
    return memo.get([file], () => secretsInFile(shownAs, readFileSync(file)));
  } catch {
    // What cannot be read here cannot be copied to a worktree either.
    return [];
  }
}

/** Links are followed, as they are when the files are copied. */
function look(path: string): { names: string[]; bytes: number } {
  try {
    const found = statSync(path);
    const names = found.isDirectory() ? readdirSync(path) : [];
    return { names, bytes: found.isFile() ? found.size : Infinity };
  } catch {
    return { names: [], bytes: Infinity };
  }
}

export function secretsInCopies(root: string, copy: readonly string[]): Secret[] {
  const secrets: Secret[][] = [];
  const paths = [...copy];
  let bytesLeft = MAX_BYTES;
  for (const path of paths) {
    const { names, bytes } = look(join(root, path));
    if (bytes <= Math.min(MAX_FILE_BYTES, bytesLeft)) {
      secrets.push(secretsAt(join(root, path), path));
      bytesLeft -= bytes;
    }
    const room = Math.max(0, MAX_ENTRIES - paths.length);
    const inside = names.filter((name) => !INSTALLED.has(name)).slice(0, room);
    paths.push(...inside.map((name) => posix.join(path, name)));
  }
  return secrets.flat();
}
