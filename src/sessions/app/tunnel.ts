// On Linux the sandbox has a loopback of its own. The browser's connections reach it as HTTP/2
// streams over one inherited pipe, so nothing inside gets a socket of this machine's or can open a
// connection outwards.
import { once } from "node:events";
import * as http2 from "node:http2";
import { connect, createServer } from "node:net";
import type { Duplex } from "node:stream";

function join(one: Duplex, other: Duplex): void {
  one.on("error", () => other.destroy());
  other.on("error", () => one.destroy());
  one.pipe(other).pipe(one);
}

/** Outside the sandbox. It listens on loopback only. */
export async function forwardPort(port: number, pipe: Duplex): Promise<void> {
  const settings = { enablePush: false };
  const session = http2.connect("http://app", { createConnection: () => pipe, settings });
  // The pipe breaks when the app ends, which its exit reports.
  session.on("error", () => {});
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    if (session.closed || session.destroyed) socket.destroy();
    else join(socket, session.request({ ":method": "POST" }));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
}

/** Inside the sandbox. Every stream goes to the app's port, on whichever loopback address it chose. */
export function receivePort(port: number, pipe: Duplex): void {
  const server = http2.createServer().on("stream", (stream) => {
    stream.respond();
    join(stream, connect({ host: "localhost", port, autoSelectFamily: true, allowHalfOpen: true }));
  });
  server.emit("connection", pipe);
}
