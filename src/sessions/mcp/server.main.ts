// An agent starts this in place of an MCP server of the operator's. It runs that server in a sandbox of its own.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { obstacleText } from "../../core/refusal";
import { makeTempFolder, type StoredSpec } from "../folder";
import { confine } from "../sandbox/confine";
import type { LocalMcpServer, McpPlan } from "../spec";
import { environmentOf } from "../supervisor/session";

export type ServerOrder = McpPlan["local"][number] & Pick<StoredSpec, "temp" | "token">;

async function serve(order: ServerOrder): Promise<void> {
  const server: LocalMcpServer = JSON.parse(process.env[order.variable] ?? "");
  makeTempFolder(order.temp);
  const env = await environmentOf(order, server.env);
  const plain = { file: server.command, args: server.args, env };
  const session = { spec: order, secretNames: Object.keys(server.env), proxyLogins: {} };
  const confined = order.sandbox
    ? await confine(plain, order.sandbox, session)
    : { program: plain };
  if ("because" in confined) throw new Error(obstacleText(confined));
  const { file, args } = confined.program;
  const child = spawn(file, args, { cwd: order.cwd, env, stdio: "inherit" });
  child.on("exit", (code) => process.exit(code ?? 1));
}

void serve(JSON.parse(readFileSync(process.argv[2] ?? "", "utf8")));
