// The MCP servers that the operator has granted to a project, as one session gets them.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { secretsOfSetting } from "../../core/secrets/classify";
import { isWithin } from "../../system/paths";
import { confinement } from "../access/confinement";
import { grantsOf, type Host } from "../access/host";
import { channelProgram } from "../access/toolchains";
import { baseEnvironment, sessionPath } from "../session-environment";
import type { McpPlan, McpServer } from "../spec";

/** Each has a folder and a cache of its own, so that no agent can change the code that holds its token. */
function placeOf(
  host: Host,
  worktree: string,
  name: string,
  command: string[],
): Omit<McpPlan["local"][number], "name" | "variable"> {
  const cwd = join(dirname(worktree), `mcp-${name}.server`);
  mkdirSync(cwd, { recursive: true });
  const path = sessionPath(host);
  const own = confinement(host, { path: cwd }, "edit");
  // The operator's checkout stays closed, wherever the command points.
  const program = channelProgram(command, path).filter(
    (place) => !own?.closed.includes(place) && !isWithin(place, [host.project.root]),
  );
  const sandbox = own && { ...own, readable: [...own.readable, ...program, worktree] };
  return { cwd, env: baseEnvironment(host, path), sandbox };
}

/** A server's own settings may hold a token, so they travel as secrets and are never on disk. */
export function mcpPlan(
  host: Host,
  worktree: string,
  known: ReadonlyMap<string, McpServer>,
): { plan: McpPlan; secrets: Record<string, string> } {
  const plan: McpPlan = { local: [], remote: [] };
  const secrets: Record<string, string> = {};
  const secret = (value: string): string => {
    const variable = `MILLWRIGHT_MCP_${Object.keys(secrets).length}`;
    secrets[variable] = value;
    return variable;
  };
  for (const name of grantsOf(host).mcpServers) {
    const server = known.get(name);
    if (!server) continue;
    const values = Object.entries("command" in server ? server.env : server.headers);
    // So that the logs leave each out, wherever it turns up alone.
    for (const value of values.flatMap((pair) => secretsOfSetting(...pair))) secret(value);
    if ("command" in server) {
      const place = placeOf(host, worktree, name, [server.command, ...server.args]);
      plan.local.push({ name, variable: secret(JSON.stringify(server)), ...place });
    } else {
      const headers = Object.fromEntries(values.map(([key, value]) => [key, secret(value)]));
      plan.remote.push({ name, type: server.type, url: secret(server.url), headers });
    }
  }
  return { plan, secrets };
}
