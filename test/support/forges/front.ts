// Stands between the engine and a forge, to record requests and to make the network misbehave.
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";

type Mishap = {
  /** Happens just before the forge gets the request. */
  before?: () => unknown;
  /** The forge acts, and its reply never arrives. */
  losesReply?: boolean;
  /** Answered in the forge's place. */
  answer?: { status: number; headers?: Record<string, string>; body: object };
};

export async function startFront(forgePort: number) {
  const mishaps: { pattern: RegExp; mishap: Mishap }[] = [];
  const front = {
    url: "",
    isDown: false,
    seen: [] as { line: string; status?: number }[],
    count: (pattern: RegExp) => front.seen.filter(({ line }) => pattern.test(line)).length,
    /** For the next request whose "METHOD /path" matches. */
    once: (pattern: RegExp, mishap: Mishap) => mishaps.push({ pattern, mishap }),
    unmet: () => mishaps.map(({ pattern }) => pattern),
    stop: () => server.close().closeAllConnections(),
  };

  async function pass(incoming: IncomingMessage, outgoing: ServerResponse) {
    const { method, url: path, headers } = incoming;
    const body = await buffer(incoming);
    if (front.isDown) return outgoing.destroy();
    const record = { line: `${method} ${path}`, status: undefined };
    front.seen.push(record);
    const at = mishaps.findIndex(({ pattern }) => pattern.test(record.line));
    const { before, losesReply, answer } =
      at === -1 ? ({} as Mishap) : mishaps.splice(at, 1)[0].mishap;
    await before?.();
    if (answer) {
      outgoing.writeHead(answer.status, { "content-type": "application/json", ...answer.headers });
      return outgoing.end(JSON.stringify(answer.body));
    }
    const onward = request({
      host: "127.0.0.1",
      port: forgePort,
      method,
      path,
      headers,
      agent: false,
    });
    const [reply] = await once(onward.end(body), "response");
    const content = await buffer(reply);
    record.status = reply.statusCode;
    if (losesReply) return outgoing.destroy();
    return outgoing.writeHead(reply.statusCode, reply.headers).end(content);
  }

  const server = createServer((incoming, outgoing) => void pass(incoming, outgoing));
  await once(server.listen(0, "127.0.0.1"), "listening");
  front.url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  return front;
}
