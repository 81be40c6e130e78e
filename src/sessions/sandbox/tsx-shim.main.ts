// Preloaded into Node inside the Linux sandbox, which can only refuse Unix sockets all together.
// tsx will not start unless it can listen on one, though it runs well when nobody connects.
import { Server } from "node:net";

const TSX_SOCKET = /\/tsx-[^/]+\/\d+\.pipe$/;

const listen: (this: Server, ...args: never[]) => Server = Reflect.get(Server.prototype, "listen");

Server.prototype.listen = function (this: Server, ...args: unknown[]): Server {
  const [path, onListening] = args;
  if (typeof path === "string" && TSX_SOCKET.test(path) && typeof onListening === "function") {
    process.nextTick(onListening);
    return this;
  }
  return Reflect.apply(listen, this, args);
};
