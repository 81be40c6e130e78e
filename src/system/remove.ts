import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";

/** Removes a tree. A link inside it is unlinked, never followed. */
export async function remove(path: string): Promise<void> {
  const attempt = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 2 });
  // Some tools, Go among them, leave read-only folders behind.
  await attempt().catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", path]).then(attempt));
}
