// A scripted model for the real ACP agents: Gemini's API, chat completions and OpenAI's Responses.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { type Move, sendResponse } from "./scripted-responses";

export type VendorRequest = { raw: string; url: string; key: string; turn: number };

const wordsOf = ({ say }) => (typeof say === "string" ? say : JSON.stringify(say));

function stream(response: ServerResponse, ...events: unknown[]) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  const data = events.map((event) => (typeof event === "string" ? event : JSON.stringify(event)));
  response.end(data.map((one) => `data: ${one}\n\n`).join(""));
}

function sendGemini(response: ServerResponse, move) {
  const part =
    "run" in move
      ? { functionCall: { name: "run_shell_command", args: { command: move.run } } }
      : { text: wordsOf(move) };
  const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
  stream(response, { candidates, usageMetadata: { promptTokenCount: 1000 } });
}

function sendChat(response: ServerResponse, move) {
  const input = JSON.stringify({ command: move.run, description: "A command" });
  const call = { index: 0, id: `call-${performance.now()}`, type: "function" };
  const delta =
    "run" in move
      ? { tool_calls: [{ ...call, function: { name: "bash", arguments: input } }] }
      : { content: wordsOf(move) };
  const choices = [{ index: 0, delta, finish_reason: "run" in move ? "tool_calls" : "stop" }];
  const usage = { prompt_tokens: 1000, completion_tokens: 100 };
  stream(response, { id: "chat", choices, usage }, "[DONE]");
}

/** The last of a list serves all that follow. A request for a title is answered apart, and not counted. */
export async function startScriptedVendor(
  script: Move[] | ((request: VendorRequest) => Move | Promise<Move>),
) {
  const requests: VendorRequest[] = [];
  const answer = async ({ url, headers }, raw: string, response: ServerResponse) => {
    if (raw.includes("You are a title generator")) return sendChat(response, { say: "A title" });
    if (/^\{"model":"[^"]*luna"/.test(raw)) return sendResponse(response, { say: "A title" });
    const key = headers["x-goog-api-key"] ?? headers.authorization?.replace("Bearer ", "");
    const request = { raw, url, key, turn: requests.length };
    requests.push(request);
    const move = Array.isArray(script)
      ? (script[request.turn] ?? script.at(-1))
      : await script(request);
    if ("status" in move || url.endsWith("/responses")) sendResponse(response, move);
    else if (url.endsWith("/chat/completions")) sendChat(response, move);
    else sendGemini(response, move);
  };
  const server = createServer((incoming, response) => {
    if (incoming.method !== "POST") return void response.writeHead(404).end();
    void readText(incoming).then((raw) => answer(incoming as never, raw, response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, close: () => server.close().closeAllConnections() };
}
