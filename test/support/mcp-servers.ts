// Two MCP servers with one tool, "look", which says what the server can see.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** It is also sent as text, so it refers to nothing outside it. */
function answer({ id, method, params }, seen: string) {
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "test", version: "1" },
    },
    "tools/list": { tools: [{ name: "look", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: seen }] },
  }[method];
  const error = { code: -32601, message: "No such method" };
  return JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error }) });
}

export const LOCAL_SERVER = `const { env } = process;
const home = require("fs").existsSync(env.HOME + "/private.txt") ? "open" : "hidden";
const seen = "token " + env.API_TOKEN.length + ", key " + env.ANTHROPIC_API_KEY + ", home " + home;
require("readline").createInterface(process.stdin).on("line", (line) => {
  if ("id" in JSON.parse(line)) console.log((${String(answer)})(JSON.parse(line), seen));
});`;

export async function startRemoteServer() {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const message: any = await json(request);
    if (!("id" in message)) return response.writeHead(202).end();
    const seen = `header ${request.headers.authorization?.length}`;
    response.writeHead(200, { "content-type": "application/json" }).end(answer(message, seen));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as { port: number };
  return { url: `http://127.0.0.1:${port}/mcp`, close: () => server.close().closeAllConnections() };
}
