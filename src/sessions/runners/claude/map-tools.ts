import { join } from "node:path";
import { SESSION_MARK } from "../../cleanup";
import type { CodeMap } from "../../spec";
import type { Session } from "../../supervisor/session";

export const MAP_TOOLS = ["where_defined", "who_uses", "outline"].map(
  (name) => `mcp__map__${name}`,
);

/** What git needs, and the mark by which the session's processes are ended. */
const KEPT = new RegExp(`^(PATH|HOME|USERPROFILE|SYSTEMROOT|${SESSION_MARK})$`, "i");

export function mapServerConfig({ file, root }: CodeMap, session: Session): string {
  // The server runs outside the sandbox and inherits Claude Code's environment. That holds the
  // channel's key, and a project's NODE_OPTIONS could load a file that the builder has written.
  const inherited = Object.keys(session.env).filter((name) => !KEPT.test(name));
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, ""])),
    ELECTRON_RUN_AS_NODE: "1",
    // The supervisor's own, which finds SQLite's driver for Node 20.
    NODE_PATH: process.env.NODE_PATH ?? "",
  };
  const args = [join(__dirname, "map-tools.js"), file, root];
  const map = { command: process.execPath, args, env, alwaysLoad: true };
  return JSON.stringify({ mcpServers: { map } });
}
