// Has the operator's own Claude Code run one command, driven by a script instead of a model.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

type Call = { name: string; input: object };

function streamOf({ name, input }: Call): string {
  const message = { id: `msg_${name}`, role: "assistant", model: "drill", content: [] };
  const block = { type: "tool_use", id: `toolu_${name}`, name, input: {} };
  const delta = { type: "input_json_delta", partial_json: JSON.stringify(input) };
  const events = [
    {
      type: "message_start",
      message: { ...message, usage: { input_tokens: 0, output_tokens: 0 } },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 0 } },
    { type: "message_stop" },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

/** Calls `use` with a loopback address that answers as the model would. */
export async function withScriptedBuilder<T>(
  command: string,
  use: (address: string) => Promise<T>,
): Promise<T> {
  const server = createServer((request, reply) => {
    const answer = (body: string): void => {
      const call = body.includes("toolu_Bash")
        ? { name: "StructuredOutput", input: {} }
        : { name: "Bash", input: { command } };
      reply.writeHead(200, { "content-type": "text/event-stream" }).end(streamOf(call));
    };
    text(request).then(answer, () => reply.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close().closeAllConnections();
  }
}
