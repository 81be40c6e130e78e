// Keeps a channel's key out of the agent's reach. The agent gets a stand-in key and a loopback address,
// and the supervisor puts in the real key as it passes each request on.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { rootCertificates } from "node:tls";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { messageOf } from "../../../core/refusal";
import { isReachedDirectly, proxyIn } from "../../access/upstream-proxy";
import type { Session } from "../../supervisor/session";
import type { HttpFailure } from "../http-failure";

/** These describe one connection. Without the last, an error's text comes back readable. */
const NOT_PASSED_ON =
  /^(host|connection|keep-alive|proxy-.*|te|transfer-encoding|upgrade|expect|accept-encoding)$/;

type Headers = HttpFailure["headers"];

function passedOn(headers: Headers, change = (value: string): string => value): Headers {
  const kept = Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, change(String(value))]));
}

function dispatcherFor({ hostname, protocol }: URL, session: Session): Dispatcher {
  const { spec, env, proxyLogins } = session;
  const proxy = { ...(spec.sandbox?.proxy ?? proxyIn(env)), ...proxyLogins };
  const uri = protocol === "https:" ? proxy.https : proxy.http;
  const extra = env.NODE_EXTRA_CA_CERTS ?? env.SSL_CERT_FILE;
  const tls = extra ? { ca: [...rootCertificates, readFileSync(extra, "utf8")] } : {};
  // The session's own limits bound a slow model.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  return uri && !isLocal && !isReachedDirectly(proxy, hostname)
    ? new ProxyAgent({ uri, requestTls: tls, ...patient })
    : new Agent({ connect: tls, ...patient });
}

export class Relay {
  /** The agent gets this in place of the key. */
  readonly standIn = `millwright-${randomBytes(16).toString("hex")}`;
  /** The loopback ports that it listens on, by the origin that each leads to. */
  readonly ports = new Map<string, number>();
  /** Hears of each request's end, with no failure if it succeeded. */
  onAnswer: (failure?: HttpFailure) => void = () => {};

  constructor(
    private readonly key: string | undefined,
    private readonly session: Session,
  ) {}

  /** The loopback address that leads to this one. */
  async addressFor(address: string): Promise<string> {
    const target = new URL(address);
    if (!this.ports.has(target.origin)) {
      const dispatcher = dispatcherFor(target, this.session);
      const server = createServer((request, response) => {
        this.#pass(request, response, target.origin, dispatcher).catch(() => response.destroy());
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      this.ports.set(target.origin, (server.address() as AddressInfo).port);
    }
    const path = target.pathname.replace(/\/$/, "") + target.search;
    return `http://127.0.0.1:${this.ports.get(target.origin)}${path}`;
  }

  async #pass(
    request: IncomingMessage,
    response: ServerResponse,
    origin: string,
    dispatcher: Dispatcher,
  ): Promise<void> {
    const { key, standIn } = this;
    const { url = "", method = "GET" } = request;
    // Any process of this machine can reach the port, and only this session has the stand-in.
    const isOurs = key === undefined || [url, ...request.rawHeaders].join().includes(standIn);
    if (!isOurs || !url.startsWith("/")) return void response.writeHead(403).end();

    const withKey = (text: string): string => text.replaceAll(standIn, () => key ?? standIn);
    const withoutKey = (text: string): string => (key ? text.replaceAll(key, standIn) : text);
    const left = new AbortController();
    response.on("close", () => left.abort());
    const answer = await dispatcher
      .request({
        origin,
        path: withKey(url),
        method,
        headers: passedOn(request.headers, withKey),
        body: method === "GET" || method === "HEAD" ? null : request,
        signal: left.signal,
      })
      .catch((error: unknown) => {
        const said = `${origin} cannot be reached: ${messageOf(error)}`;
        if (!left.signal.aborted) this.onAnswer({ status: null, said, headers: {} });
        response.writeHead(502).end(said);
      });
    if (!answer) return;

    const { statusCode: status, headers, body } = answer;
    if (status < 400) {
      this.onAnswer();
      return pipeline(body, response.writeHead(status, passedOn(headers, withoutKey)));
    }
    // A refusal may quote the key.
    const said = withoutKey(await body.text());
    const { "content-length": _, ...rest } = passedOn(headers, withoutKey);
    response.writeHead(status, rest).end(said);
    // An agent may probe for a path that its provider lacks. Only a POST asks the model.
    if (method === "POST") this.onAnswer({ status, said, headers });
  }
}
