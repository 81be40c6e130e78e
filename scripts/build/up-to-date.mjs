// Lets every npm script ask for a build or a package, while only the first does the work.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

function filesAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesAt(join(path, name)));
}

/** Of names and contents. Dates would miss a deleted file, and a copy that keeps its old date. */
export function digestOf(paths) {
  const digest = createHash("sha256");
  for (const file of paths.flatMap(filesAt))
    digest.update(`\0${file}\0`).update(readFileSync(file));
  return digest.digest("hex");
}

/** Calls `make`, unless the inputs, the options and the outputs are all as its last success left them. */
export async function unlessUpToDate({ stampFile, inputs, outputs, options }, make) {
  // Taken first, so that an edit made during the work counts as new.
  const source = digestOf(inputs);
  const stamp = () => JSON.stringify([source, options, digestOf(outputs)]);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp()) return;
  await make();
  mkdirSync(dirname(stampFile), { recursive: true });
  writeFileSync(stampFile, stamp());
}
