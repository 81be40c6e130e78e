// The browser's only route to anything but the application: a proxy that serves only the allowed hosts.
// Intercepting requests in the page would miss redirects, workers and the browser's own traffic.
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type RequestOptions } from "node:http";
import { type AddressInfo, connect } from "node:net";
import type { Duplex } from "node:stream";
import { allowsHost } from "../../core/browser/plan";
import { isReachedDirectly, proxyIn } from "../access/upstream-proxy";

const LOOPBACK = ["localhost", "127.0.0.1"];

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === "https:" || protocol === "wss:" ? 443 : 80);
}

/** The sandbox's proxy, or the operator's. */
function upstreamFor({ hostname }: URL): (RequestOptions & { login: object }) | undefined {
  const upstream = proxyIn(process.env);
  const address = upstream.https ?? upstream.http ?? "";
  const isDirect = LOOPBACK.includes(hostname) || isReachedDirectly(upstream, hostname);
  if (!URL.canParse(address) || isDirect) return undefined;
  const proxy = new URL(address);
  const pair = decodeURIComponent(`${proxy.username}:${proxy.password}`);
  const login = proxy.password ? { "proxy-authorization": `Basic ${btoa(pair)}` } : {};
  return { host: proxy.hostname, port: portOf(proxy), login };
}

function tunnel(target: URL, client: Duplex): void {
  const join = (server: Duplex): void => {
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    server.on("error", () => client.destroy());
    client.pipe(server).pipe(client);
  };
  const upstream = upstreamFor(target);
  if (!upstream) {
    const server = connect(portOf(target), target.hostname, () => join(server));
    return void server.on("error", () => client.destroy());
  }
  const path = `${target.hostname}:${portOf(target)}`;
  request({ ...upstream, method: "CONNECT", path, headers: { host: path, ...upstream.login } })
    .on("connect", ({ statusCode }, server) =>
      statusCode === 200 ? join(server) : client.destroy(),
    )
    .on("error", () => client.destroy())
    .end();
}

function onwardOptions(target: URL, { method, headers }: IncomingMessage): RequestOptions {
  const upstream = upstreamFor(target);
  if (upstream)
    return { ...upstream, method, path: target.href, headers: { ...headers, ...upstream.login } };
  const path = target.pathname + target.search;
  return { host: target.hostname, port: portOf(target), method, path, headers };
}

/** Starts the proxy and returns its port. It runs as long as this process. */
export async function startProxy(hosts: readonly string[]): Promise<number> {
  const allowed = (address: string): URL | undefined => {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    return url && allowsHost(hosts, url.hostname, portOf(url)) ? url : undefined;
  };
  const server = createServer((incoming, outgoing) => {
    const target = allowed(incoming.url ?? "");
    if (!target) return void outgoing.destroy();
    const onward = request(onwardOptions(target, incoming), (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  server.on("connect", ({ url }: IncomingMessage, client: Duplex) => {
    client.on("error", () => {});
    const target = allowed(`http://${url}`);
    if (target) tunnel(target, client);
    else client.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}
