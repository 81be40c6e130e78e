// On Linux the sandbox has a loopback of its own. Connections from outside reach it as HTTP/2
// streams over one inherited pipe, so nothing inside gets a socket of this machine's or can open a
// connection outwards.
import { once } from "node:events";
import * as http2 from "node:http2";
import { connect, createServer, Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Bridge } from "../spec";

/** The pipe's place among the confined program's open files. */
export const TUNNEL_DESCRIPTOR = 3;

function join(one: Duplex, other: Duplex): void {
  one.on("error", () => other.destroy());
  other.on("error", () => one.destroy());
  one.pipe(other).pipe(one);
}

/** Outside the sandbox. It listens on loopback only. */
export async function forwardPorts(
  pipe: Duplex,
  bridges: Bridge[],
  admits: (socket: Socket) => boolean = () => true,
): Promise<void> {
  const settings = { enablePush: false };
  const session = http2.connect("http://sandbox", { createConnection: () => pipe, settings });
  // The pipe breaks when the program ends, which its exit reports.
  session.on("error", () => {});
  for (const { inside, outside } of bridges) {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      if (session.closed || session.destroyed || !admits(socket)) socket.destroy();
      else join(socket, session.request({ ":method": "POST", ":path": `/${inside}` }));
    });
    await once(server.listen(outside, "127.0.0.1"), "listening");
  }
}

/** Inside the sandbox. Each stream goes to its port, on whichever loopback address the server chose. */
export function receivePorts(): void {
  const server = http2.createServer().on("stream", (stream, headers) => {
    stream.respond();
    const port = Number(headers[":path"]?.slice(1));
    const options = { autoSelectFamily: true, allowHalfOpen: true, noDelay: true };
    join(stream, connect({ host: "localhost", port, ...options }));
  });
  server.emit("connection", new Socket({ fd: TUNNEL_DESCRIPTOR }));
}
