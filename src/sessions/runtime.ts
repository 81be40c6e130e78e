import { chmodSync, cpSync, existsSync, mkdtempSync, readdirSync } from "node:fs";
import { renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { DAY_MS } from "../core/time";
import type { Home } from "../system/home";
import type { Installation } from "../system/installation";
import { markedProcesses } from "../system/processes";
import { usesNode20Driver } from "../system/sqlite";

const FILES = [
  "bin/supervisor.js",
  "bin/supervise.js",
  "bin/app.js",
  "bin/sandbox.js",
  "bin/services.js",
  "bin/acp.js",
  "bin/api-call.js",
  "bin/mcp-server.js",
  "bin/tsx-shim.js",
  "bin/self-check.js",
  "bin/inspector.js",
  "bin/map-tools.js",
  "grammars",
  "srt-proxy-agent.jar",
];
export const SOCKET_FILTER_FILE = join("seccomp", process.arch, "apply-seccomp");
/** Marks each supervisor with the copy that it runs from. */
export const RUNTIME_MARK = "MILLWRIGHT_RUNTIME";
const KEEP_UNUSED_MS = 7 * DAY_MS;

export function runtimeFolder(home: Home, { version, id }: Installation): string {
  return join(home.runtimes, `${version}-${id}`);
}

/**
 * The folder that supervisors run from. It is a copy, because the editor deletes an updated
 * extension's folder while its sessions may still be running.
 */
export function ensureRuntime(home: Home, installation: Installation): string {
  const fill = (draft: string): void => copyRuntime(installation.dist, draft);
  return ensureCopy(runtimeFolder(home, installation), fill);
}

/** Makes a folder among the runtimes, whole or not at all. */
export function ensureCopy(runtime: string, fill: (draft: string) => void): string {
  if (!existsSync(runtime)) {
    const draft = mkdtempSync(`${runtime}.draft-`);
    try {
      fill(draft);
      renameSync(draft, runtime);
    } catch (error) {
      rmSync(draft, { recursive: true, force: true });
      // Another process may have won the race to make the same copy.
      if (!existsSync(runtime)) throw error;
    }
  }
  // Touch it, so that another version does not prune it before the supervisor has started.
  utimesSync(runtime, new Date(), new Date());
  return runtime;
}

function copyRuntime(dist: string, copy: string): void {
  const copyIn = (...path: string[]): void =>
    cpSync(join(dist, ...path), join(copy, ...path), { recursive: true });
  for (const file of FILES) copyIn(file);

  const forThisMachine = new RegExp(`^${process.platform}(musl)?-${process.arch}\\.node$`);
  for (const prebuild of readdirSync(join(dist, "prebuilds"))) {
    if (forThisMachine.test(prebuild)) copyIn("prebuilds", prebuild);
  }

  if (process.platform === "linux" && existsSync(join(dist, SOCKET_FILTER_FILE))) {
    copyIn(SOCKET_FILTER_FILE);
    // A VSIX keeps no execute bits.
    chmodSync(join(copy, SOCKET_FILTER_FILE), 0o755);
  }
  // Otherwise a package.json above the home would decide how Node reads the bundles.
  writeFileSync(join(copy, "package.json"), JSON.stringify({ type: "commonjs" }));
}

/** The supervisor's own environment. Its session's is in the spec. */
export function supervisorEnvironment(runtime: string, dist: string): NodeJS.ProcessEnv {
  const moduleFolders = createRequire(join(dist, "build.json")).resolve.paths("better-sqlite3");
  return {
    ELECTRON_RUN_AS_NODE: "1",
    [RUNTIME_MARK]: runtime,
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    // Node 20's driver is compiled where Millwright is installed, and is not part of the copy.
    NODE_PATH: usesNode20Driver ? moduleFolders?.join(delimiter) : undefined,
  };
}

/** Removes the copies that no supervisor runs from and none has started from for a week. */
export async function pruneRuntimes(home: Home): Promise<void> {
  for (const name of await readdir(home.runtimes)) {
    const runtime = join(home.runtimes, name);
    if (Date.now() - (await stat(runtime)).mtimeMs < KEEP_UNUSED_MS) continue;
    if ((await markedProcesses(RUNTIME_MARK, runtime)).length > 0) continue;
    // Moved aside first, so that a crash cannot leave half a copy under a name that counts as whole.
    const trash = `${runtime}.pruned`;
    renameSync(runtime, trash);
    await rm(trash, { recursive: true, force: true });
  }
}
