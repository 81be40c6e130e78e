// What the editors of one test process share: compiled code, and the unpacked VSIX. Each suite still
// has a server, a browser profile and a machine of its own.
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startCodeServer } from "../../scripts/editor-profile.mjs";

type ServerOptions = Parameters<typeof startCodeServer>[0];

let root: string | undefined;
let lastPort = 0;

/** It lasts as long as this process, since two browsers cannot use one cache at once. */
export function cacheFolder(name: string) {
  if (root === undefined) {
    const made = mkdtempSync(join(tmpdir(), "mw-editor-caches-"));
    process.once("exit", () => rmSync(made, { recursive: true, force: true, maxRetries: 3 }));
    root = made;
  }
  return join(root, name);
}

/** A browser's cache goes by address. Another program may have taken the port meanwhile. */
async function startOnLastPort(options: ServerOptions) {
  const server = await startCodeServer({ ...options, port: lastPort }).catch((error: unknown) => {
    if (!/EADDRINUSE/.test(String(error))) throw error;
    return startCodeServer(options);
  });
  lastPort = Number(new URL(server.address).port);
  return server;
}

/** The editor installs the VSIX for the first suite. The later ones get a copy of the result. */
export async function startServer({ vsix, ...options }: ServerOptions) {
  const env = { ...options.env, NODE_COMPILE_CACHE: cacheFolder("node") };
  const [installed, own] = [cacheFolder("extensions"), join(options.folder, "extensions")];
  const isCopied = vsix !== undefined && existsSync(installed);
  if (isCopied) cpSync(installed, own, { recursive: true });
  const server = await startOnLastPort({ ...options, env, vsix: isCopied ? undefined : vsix });
  if (vsix !== undefined && !isCopied) cpSync(own, installed, { recursive: true });
  return server;
}
