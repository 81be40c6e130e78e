import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { text as readText } from "node:stream/consumers";

/** The real Claude Code, a dev dependency. It has this name on every platform. */
export const claudeBinary = resolve(
  __dirname,
  "../../node_modules/@anthropic-ai/claude-code/bin/claude.exe",
);

/** What the model does with one request: speak, call a tool, or fail with an HTTP status. */
export type Step = { headers?: Record<string, string> } & (
  | { text: string }
  | { tool: string; input: unknown; text?: string }
  | { status: number; message?: string }
);

export type ModelRequest = {
  /** The same for every request of one Claude Code process. */
  session: string;
  /** How many requests that process made before this one, retries included. */
  turn: number;
  headers: IncomingHttpHeaders;
  /** The whole body as sent, for searching and measuring. */
  raw: string;
  body: { model: string; stream?: boolean; messages: unknown[]; tools?: { name: string }[] };
};

type Respond = (request: ModelRequest) => Step | Promise<Step>;

/** A list gives each request its next step. A function answers all, and can tell sessions apart. */
export type Script = (Step | Respond)[] | Respond;

export type ScriptedModel = { url: string; requests: ModelRequest[]; close(): Promise<void> };

/** Serves the Anthropic Messages API on loopback. A reply uses 1,000 tokens in and 100 out. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];

  const answer = async (headers: IncomingHttpHeaders, raw: string, response: ServerResponse) => {
    const session = String(headers["x-claude-code-session-id"]);
    const turn = requests.filter((earlier) => earlier.session === session).length;
    const request: ModelRequest = { session, turn, headers, raw, body: JSON.parse(raw) };
    const entry = Array.isArray(script) ? script[requests.length] : script;
    requests.push(request);
    if (!entry) throw new Error("the script ran out");
    send(response, typeof entry === "function" ? await entry(request) : entry, request);
  };

  const server = createServer((incoming, response) => {
    if (incoming.url?.split("?")[0] !== "/v1/messages") return sendError(response, 404, "No route");
    readText(incoming)
      .then((raw) => answer(incoming.headers, raw, response))
      .catch((error: Error) => {
        // Not retried, so that a wrong test fails at once.
        response.setHeader("x-should-retry", "false");
        sendError(response, 500, `Scripted model: ${error.message}`);
      });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: async () => {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

function sendError(response: ServerResponse, status: number, message: string): void {
  const error = { type: ERROR_TYPES[status] ?? "api_error", message };
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error }));
}

function send(response: ServerResponse, step: Step, request: ModelRequest): void {
  for (const [name, value] of Object.entries(step.headers ?? {})) response.setHeader(name, value);
  if ("status" in step) return sendError(response, step.status, step.message ?? "Scripted failure");

  const emit = (type: string, fields: object): void => {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  };
  let index = 0;
  const emitBlock = (empty: object, delta: object): void => {
    emit("content_block_start", { index, content_block: empty });
    emit("content_block_delta", { index, delta });
    emit("content_block_stop", { index: index++ });
  };

  response.writeHead(200, { "content-type": "text/event-stream" });
  emit("message_start", {
    message: {
      id: newId("msg"),
      type: "message",
      role: "assistant",
      model: request.body.model,
      content: [],
      stop_reason: null,
      usage: { input_tokens: 1000, output_tokens: 1 },
    },
  });
  if (step.text !== undefined) {
    emitBlock({ type: "text", text: "" }, { type: "text_delta", text: step.text });
  }
  if ("tool" in step) {
    emitBlock(
      { type: "tool_use", id: newId("toolu"), name: step.tool, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(step.input) },
    );
  }
  const delta = { stop_reason: "tool" in step ? "tool_use" : "end_turn" };
  emit("message_delta", { delta, usage: { output_tokens: 100 } });
  emit("message_stop", {});
  response.end();
}

function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;
}
