// The MCP servers that the operator has set up in Claude Code, and the config for those of a session.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { MCP_SERVER_NAME } from "../../../core/decisions/grants";
import { userHome } from "../../access/host";
import { SESSION_MARK } from "../../cleanup";
import type { ServerOrder } from "../../mcp/server.main";
import { readJson } from "../../read-json";
import type { CodeMap, McpPlan, McpServer } from "../../spec";
import type { Session } from "../../supervisor/session";

const texts = z._default(z.record(z.string(), z.string()), {});
const serverSchema = z.union([
  z.object({ command: z.string(), args: z._default(z.array(z.string()), []), env: texts }),
  z.object({ type: z.enum(["http", "sse"]), url: z.string(), headers: texts }),
]);
const servers = z.optional(z.record(z.string(), z.unknown()));
const fileSchema = z.object({
  mcpServers: servers,
  projects: z.optional(z.record(z.string(), z.object({ mcpServers: servers }))),
});

/** The user's own, and those that they added for this checkout. A repository's `.mcp.json` is never read. */
export function ownMcpServers(env: NodeJS.ProcessEnv, checkout: string): Map<string, McpServer> {
  const file = readJson(join(env.CLAUDE_CONFIG_DIR || userHome(env), ".claude.json"), fileSchema);
  const all = { ...file?.mcpServers, ...file?.projects?.[checkout]?.mcpServers };
  const expand = (_key: string, value: unknown): unknown =>
    typeof value === "string"
      ? value.replaceAll(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name, usual = "") => env[name] ?? usual)
      : value;
  const found = Object.entries(all).flatMap(([name, written]): [string, McpServer][] => {
    const server = serverSchema.safeParse(JSON.parse(JSON.stringify(written), expand)).data;
    return server && MCP_SERVER_NAME.test(name) ? [[name, server]] : [];
  });
  return new Map(found);
}

/** What git needs, and the mark by which the session's processes are ended. */
const KEPT = new RegExp(`^(PATH|HOME|USERPROFILE|SYSTEMROOT|${SESSION_MARK})$`, "i");

/** A program of Millwright's own. It gets `variable` of the session's, and no other. */
function ownServer(session: Session, program: string, args: string[], variable?: string): object {
  // It runs outside the sandbox and inherits Claude Code's environment. That holds the channel's
  // key, and a project's NODE_OPTIONS could load a file that the builder has written.
  const inherited = Object.keys(session.env).filter((name) => !KEPT.test(name));
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, name === variable ? `\${${name}}` : ""])),
    ELECTRON_RUN_AS_NODE: "1",
    // The supervisor's own, which finds SQLite's driver for Node 20.
    NODE_PATH: process.env.NODE_PATH ?? "",
  };
  return { command: process.execPath, args: [join(__dirname, program), ...args], env };
}

/** Beside the session's own, so that the agent cannot reach them. */
export function serverTemps({ spec }: Session, plan?: McpPlan): string[] {
  return plan?.local.map((_, at) => `${spec.temp}-${at}`) ?? [];
}

/** By name. Claude Code fills in the variables. */
export function mcpServers(session: Session, map?: CodeMap, plan?: McpPlan): [string, object][] {
  const temps = serverTemps(session, plan);
  const local = (plan?.local ?? []).map((server, at): [string, object] => {
    const order: ServerOrder = { ...server, temp: temps[at] ?? "", token: session.spec.token };
    const file = join(session.files.folder, `mcp-${at}.json`);
    writeFileSync(file, JSON.stringify(order));
    return [server.name, ownServer(session, "mcp-server.js", [file], server.variable)];
  });
  const remote = (plan?.remote ?? []).map(({ name, type, url, headers }): [string, object] => {
    const named = Object.entries(headers).map(([key, variable]) => [key, `\${${variable}}`]);
    return [name, { type, url: `\${${url}}`, headers: Object.fromEntries(named) }];
  });
  const all = [...local, ...remote];
  if (map) all.push(["map", ownServer(session, "map-tools.js", [map.file, map.root])]);
  return all.map(([name, server]) => [name, { ...server, alwaysLoad: true }]);
}
