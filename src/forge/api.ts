// Requests to one forge, by its rules: one at a time, conditional and paged.
// Octokit's throttling plugin would sleep through a rate limit, which the engine must store and show.
// Its paging plugin would send the token to any host that a link names.
import { Octokit } from "@octokit/core";
import PQueue from "p-queue";
import * as z from "zod";
import { clip, oneLine } from "../core/text";
import type { ForgeKind } from "./forge";
import { ForgeError, forgeErrorFrom, isNotModified } from "./errors";

const REQUEST_TIMEOUT_MS = 30_000;
const MAX_PAGES = 50;
const MAX_REMEMBERED = 500;

type Endpoint = Pick<ForgeKind, "headers" | "writeGapMs"> & {
  host: string;
  apiUrl: string;
  token: string;
};

type Method = "GET" | "POST" | "PUT" | "PATCH";
type Reply = { data: unknown; next: string | undefined };

export class Api {
  readonly #octokit: Octokit;
  readonly #remembered = new Map<string, Reply & { etag: string }>();
  readonly #requests = new PQueue({ concurrency: 1 });
  readonly #writes: PQueue;

  constructor(private readonly endpoint: Endpoint) {
    const interval = endpoint.writeGapMs;
    this.#writes = new PQueue(interval > 0 ? { interval, intervalCap: 1, strict: true } : {});
    const quiet = (): void => {};
    this.#octokit = new Octokit({
      auth: endpoint.token,
      baseUrl: endpoint.apiUrl,
      userAgent: "millwright",
      log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    });
  }

  get url(): string {
    return this.endpoint.apiUrl;
  }

  async get<T>(shape: z.ZodType<T>, path: string): Promise<T> {
    return this.#parse(shape, (await this.#inTurn("GET", path)).data);
  }

  /** `page` takes one page to its entries. */
  async list<T>(page: z.ZodType<T[]>, path: string): Promise<T[]> {
    const entries: T[] = [];
    const sized = `${path}${path.includes("?") ? "&" : "?"}per_page=100&limit=50`;
    for (let url: string | undefined = sized, pages = 0; url !== undefined; pages++) {
      if (pages === MAX_PAGES) throw this.#unusable(`it has over ${MAX_PAGES} pages`);
      const reply: Reply = await this.#inTurn("GET", url);
      entries.push(...this.#parse(page, reply.data));
      // Only the query is taken from the link, so that the token goes to no other host.
      url = reply.next && `${path.split("?")[0]}${new URL(reply.next).search}`;
    }
    return entries;
  }

  async send<T>(shape: z.ZodType<T>, method: Method, path: string, body: object): Promise<T> {
    return this.#parse(shape, (await this.#inTurn(method, path, body)).data);
  }

  #parse<T>(shape: z.ZodType<T>, data: unknown): T {
    const parsed = shape.safeParse(data);
    if (parsed.success) return parsed.data;
    throw this.#unusable(clip(oneLine(z.prettifyError(parsed.error)), 200));
  }

  #unusable(why: string): ForgeError {
    return new ForgeError(
      { kind: "refused", status: 0, said: why, body: null },
      `An answer from ${this.endpoint.host} cannot be used: ${why}.`,
      'Check its "kind" and "url" under "forges" in the settings.',
    );
  }

  #inTurn(method: Method, path: string, body?: object): Promise<Reply> {
    const request = (): Promise<Reply> => this.#request(method, path, body);
    return this.#requests.add(method === "GET" ? request : () => this.#writes.add(request));
  }

  async #request(method: Method, url: string, body?: object): Promise<Reply> {
    const { host, headers } = this.endpoint;
    const known = method === "GET" ? this.#remembered.get(url) : undefined;
    try {
      const response = await this.#octokit.request({
        method,
        url,
        data: body,
        headers: { ...headers, ...(known && { "if-none-match": known.etag }) },
        request: { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) },
      });
      const { etag, link = "" } = response.headers;
      const reply = { data: response.data, next: /<(http[^>]+)>; *rel="next"/.exec(link)?.[1] };
      if (method === "GET" && etag && typeof reply.data === "object")
        this.#remember(url, { ...reply, etag });
      return reply;
    } catch (error) {
      if (known && isNotModified(error)) return known;
      throw forgeErrorFrom(host, `${method} ${url.split("?")[0]}`, error);
    }
  }

  #remember(url: string, reply: Reply & { etag: string }): void {
    // A full last page stays the same when an entry is added after it, and would hide the new page.
    const isFull = Array.isArray(reply.data) && reply.data.length >= 100 && !reply.next;
    this.#remembered.delete(url);
    if (!isFull) this.#remembered.set(url, reply);
    const [oldest = ""] = this.#remembered.keys();
    if (this.#remembered.size > MAX_REMEMBERED) this.#remembered.delete(oldest);
  }
}
