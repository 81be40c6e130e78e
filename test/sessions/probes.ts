import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import which from "which";
import { SESSION_MARK } from "../../src/sessions/cleanup";
import { RUNTIME_MARK } from "../../src/sessions/runtime";
import { markedProcesses } from "../../src/system/processes";
import type { SessionFolder } from "./session-folder";

export function processesOf(token: string): ReturnType<typeof markedProcesses> {
  return markedProcesses(SESSION_MARK, token);
}

/** The one supervisor that runs from this workshop's home. */
export async function supervisorOf(shop: SessionFolder): Promise<number> {
  const [runtime = ""] = readdirSync(shop.home.runtimes);
  const found = await markedProcesses(RUNTIME_MARK, join(shop.home.runtimes, runtime));
  assert.equal(found.length, 1);
  return found[0]!.pid;
}

/** The text of every file in a session's folder. */
export function everythingStored(shop: SessionFolder, id: number): string {
  return readdirSync(shop.folder(id), { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(shop.folder(id), entry.name), "utf8"))
    .join("\n");
}

/** Starts a server outside any sandbox, on a loopback port or on the given Unix socket. */
export async function serveOutside(shop: SessionFolder, socket?: string): Promise<number> {
  const server = createServer((_request, response) => response.end("hello from outside"));
  await once(socket ? server.listen(socket) : server.listen(0, "127.0.0.1"), "listening");
  shop.onClose(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/**
 * A PATH whose bubblewrap passes the preflight trial, and fails at any real command. It has no
 * system folder, since Claude Code would prefer the bubblewrap there.
 */
export function pathWithFailingSandbox(shop: SessionFolder): string {
  const script = `case "$*" in *"-c :") exit 0;; esac; echo "bwrap: uid map: Permission denied" >&2; exit 1`;
  const stubs = dirname(shop.write("../stubs/bwrap", `#!/bin/sh\n${script}\n`));
  for (const name of ["bash", "env", "rg", "sh", "socat", "which"]) {
    symlinkSync(which.sync(name), join(stubs, name));
  }
  return stubs;
}
