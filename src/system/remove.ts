import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";
import { messageOf } from "../core/refusal";

/** Some tools, Go among them, leave read-only folders behind, which nothing can then delete from. */
export async function despiteReadOnlyFolders(
  path: string,
  work: () => Promise<void>,
): Promise<void> {
  await work().catch(async (error: unknown) => {
    if (!/EACCES|EPERM|Permission denied/.test(messageOf(error))) throw error;
    await promisify(execFile)("chmod", ["-R", "u+rwX", path]).catch(() => Promise.reject(error));
    await work();
  });
}

/** Removes a tree. A link inside it is unlinked, never followed. */
export function remove(path: string): Promise<void> {
  return despiteReadOnlyFolders(path, () =>
    rm(path, { recursive: true, force: true, maxRetries: 2 }),
  );
}
