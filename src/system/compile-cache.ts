// Loads a bundle with the code that V8 compiled for it in an earlier run. Node's own cache is missing
// from Node 20, and in the editor it would be turned on for every other extension too.
import { createHash, type Hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { cachedDataVersionTag } from "node:v8";
import { Script } from "node:vm";
import { unlessBroken } from "../core/refusal";
import { writeAtomically } from "./atomic-write";

export type Loaded<Exports> = {
  exports: Exports;
  /** Saves the functions that have run so far, unless the bundle came from a cache. */
  saveCache: () => void;
};

const CHECKSUM_BYTES = 20;

/** V8 compares only the source's length, and would crash on damaged code. */
function checksumOf(sourceHash: Hash, code: Buffer): Buffer {
  return sourceHash.copy().update(code).digest();
}

function codeIn(cacheFile: string, sourceHash: Hash): Buffer | undefined {
  const saved = unlessBroken(() => readFileSync(cacheFile));
  if (!saved) return undefined;
  const code = saved.subarray(CHECKSUM_BYTES);
  return checksumOf(sourceHash, code).equals(saved.subarray(0, CHECKSUM_BYTES)) ? code : undefined;
}

/** `use` names the cache. It holds only the functions that ran, so each use of a bundle has its own. */
export function loadBundle<Exports>(file: string, homeRoot: string, use: string): Loaded<Exports> {
  // The cache is executable code, so it goes in the runtimes folder, which no agent can write.
  const runtimes = join(homeRoot, "runtimes");
  const versionTag = cachedDataVersionTag();
  const cacheFile = join(runtimes, "compile-cache", `${use}-${versionTag}`);
  const source = readFileSync(file);
  const sourceHash = createHash("sha1").update(source);
  const cachedData = codeIn(cacheFile, sourceHash);
  const wrapped = `(function (module, exports, require, __filename, __dirname) {${source.toString()}\n})`;
  const script = new Script(wrapped, { filename: file, cachedData });
  const isCached = cachedData !== undefined && !script.cachedDataRejected;
  const module = { exports: {} };
  script.runInThisContext()(module, module.exports, createRequire(file), file, dirname(file));

  const saveCache = (): void => {
    if (isCached) return;
    // It creates no home. Nor would V8 take code that was saved after its flags had changed.
    if (!existsSync(runtimes) || cachedDataVersionTag() !== versionTag) return;
    const code = script.createCachedData();
    mkdirSync(dirname(cacheFile), { recursive: true, mode: 0o700 });
    writeAtomically(cacheFile, Buffer.concat([checksumOf(sourceHash, code), code]));
  };
  return {
    exports: module.exports as Exports,
    saveCache: () => unlessBroken(saveCache),
  };
}
