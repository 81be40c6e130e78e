import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";

/** What the model does with one request: answer, run a command, or fail with an HTTP status. */
export type Move =
  | { say: unknown }
  | { run: string }
  | { status: number; code?: string; headers?: Record<string, string> };

export function sendResponse(response: ServerResponse, move: Move) {
  if ("status" in move) {
    const error = { message: "Scripted failure", type: move.code, code: move.code };
    return response.writeHead(move.status, move.headers).end(JSON.stringify({ error }));
  }
  const item =
    "run" in move
      ? {
          type: "custom_tool_call",
          call_id: `call-${performance.now()}`,
          name: "exec",
          input: `text(await tools.exec_command(${JSON.stringify({ cmd: move.run })}))`,
        }
      : {
          type: "message",
          role: "assistant",
          content: [
            {
              type: "output_text",
              text: typeof move.say === "string" ? move.say : JSON.stringify(move.say),
            },
          ],
        };
  const usage = {
    input_tokens: 1000,
    input_tokens_details: { cached_tokens: 400 },
    output_tokens: 100,
    total_tokens: 1100,
  };
  const events = [
    { type: "response.created", response: { id: "response" } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: "response", usage } },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
}

/**
 * Serves OpenAI's Responses API on loopback. The last move serves all that follow. As a proxy it
 * passes nothing on, and only notes what was asked in `strays`.
 */
export async function startScriptedResponses(moves: Move[], host = "127.0.0.1") {
  const requests = [];
  const strays: string[] = [];
  const server = createServer((incoming, response) => {
    if (incoming.url !== "/v1/responses") {
      strays.push(incoming.url);
      return response.writeHead(404).end();
    }
    void readText(incoming).then((raw) => {
      const move = moves[requests.length] ?? moves.at(-1);
      requests.push({ raw, body: JSON.parse(raw), key: incoming.headers.authorization });
      sendResponse(response, move);
    });
  });
  server.on("connect", ({ url }, socket) => strays.push(url) && socket.destroy());
  await once(server.listen(0, host), "listening");
  const { port } = server.address() as AddressInfo;
  const close = () => server.close().closeAllConnections();
  return { url: `http://${host}:${port}`, port, requests, strays, close };
}
