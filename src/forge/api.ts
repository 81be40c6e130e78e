// Requests to one forge, by its rules: one at a time, conditional, paged, and none during a limit.
import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/core";
import * as z from "zod";
import { messageOf } from "../core/refusal";
import { clip, oneLine } from "../core/text";
import { denied, offline, Trouble } from "./trouble";

const REQUEST_TIMEOUT_MS = 30_000;
const MOST_PAGES = 50;
const MOST_REMEMBERED = 500;

export type Endpoint = {
  host: string;
  apiUrl: string;
  token: string;
  headers: Record<string, string>;
  /** GitHub asks for a second between requests that change something. */
  writeGapMs: number;
};

type Method = "GET" | "POST" | "PUT" | "PATCH";
type Reply = { data: unknown; next: string | undefined };

const failureSchema = z.object({
  status: z.number(),
  response: z.object({
    headers: z.record(z.string(), z.coerce.string()),
    data: z.unknown().optional(),
  }),
});

const complaintSchema = z.object({
  message: z.string().default(""),
  errors: z.array(z.union([z.string(), z.object({ message: z.string() })]).catch("")).nullish(),
});

function complaintIn(body: unknown): string {
  const { message = "", errors } = complaintSchema.safeParse(body).data ?? {};
  const details = (errors ?? []).map((one) => (typeof one === "string" ? one : one.message));
  return clip(oneLine([message, ...details].join(" ")), 300);
}

/** The reset is by the forge's clock, so it is measured against that. */
function limitMs(headers: Record<string, string>): number | undefined {
  const { date = "", "retry-after": seconds, "x-ratelimit-reset": reset } = headers;
  const untilReset = Number(reset) * 1000 - Date.parse(date);
  const forMs = seconds === undefined && isUsedUp(headers) ? untilReset : Number(seconds) * 1000;
  return Number.isFinite(forMs) ? Math.max(forMs, 1000) : undefined;
}

function isUsedUp(headers: Record<string, string>): boolean {
  return headers["x-ratelimit-remaining"] === "0";
}

function troubleFrom(host: string, asked: string, error: unknown): Trouble {
  const failure = failureSchema.safeParse(error).data;
  if (!failure) return offline(host, clip(oneLine(messageOf(error)), 200));
  const { status, response } = failure;
  const { headers, data: body } = response;
  const said = complaintIn(body);
  if (status >= 500) return offline(host, `it answers with error ${status}.`);
  if (status === 401) return denied(host);
  const isLimit = isUsedUp(headers) || "retry-after" in headers || /rate limit/i.test(said);
  if (status === 429 || (status === 403 && isLimit)) {
    const what = { kind: "limited", forMs: limitMs(headers) } as const;
    return new Trouble(what, `${host} has asked for a pause in requests.`, "It goes on by itself.");
  }
  const next =
    status === 403 || status === 404
      ? "Check that it exists, and that the token has the permissions in docs/pull-requests.md."
      : "Clear what the forge names.";
  const because = `${host} refused ${asked} (${status}). ${said}`.trim();
  return new Trouble({ kind: "refused", status, said, body }, because, next);
}

export class Api {
  readonly #octokit: Octokit;
  readonly #remembered = new Map<string, Reply & { etag: string }>();
  #last: Promise<unknown> = Promise.resolve();
  #wroteAtMs = -Infinity;

  constructor(private readonly endpoint: Endpoint) {
    const quiet = (): void => {};
    this.#octokit = new Octokit({
      auth: endpoint.token,
      baseUrl: endpoint.apiUrl,
      userAgent: "millwright",
      log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    });
  }

  get graphqlUrl(): string {
    return `${this.endpoint.apiUrl.replace(/\/v3$/, "")}/graphql`;
  }

  async get<T>(shape: z.ZodType<T>, path: string): Promise<T> {
    return this.#parse(shape, (await this.#inTurn("GET", path)).data);
  }

  /** `page` takes one page to its entries. */
  async list<T>(page: z.ZodType<T[]>, path: string): Promise<T[]> {
    const entries: T[] = [];
    const sized = `${path}${path.includes("?") ? "&" : "?"}per_page=100&limit=50`;
    for (let url: string | undefined = sized, pages = 0; url !== undefined; pages++) {
      if (pages === MOST_PAGES) throw this.#unusable(`it has over ${MOST_PAGES} pages`);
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

  #unusable(why: string): Trouble {
    return new Trouble(
      { kind: "refused", status: 0, said: why, body: null },
      `An answer from ${this.endpoint.host} cannot be used: ${why}.`,
      'Check its "kind" and "url" under "forges" in the settings.',
    );
  }

  #inTurn(method: Method, path: string, body?: object): Promise<Reply> {
    const reply = this.#last.then(() => this.#request(method, path, body));
    this.#last = reply.catch(() => {});
    return reply;
  }

  async #request(method: Method, url: string, body?: object): Promise<Reply> {
    const { host, headers, writeGapMs } = this.endpoint;
    const known = method === "GET" ? this.#remembered.get(url) : undefined;
    if (method !== "GET")
      await sleep(Math.max(0, this.#wroteAtMs + writeGapMs - performance.now()));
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
      if (known && failureSchema.safeParse(error).data?.status === 304) return known;
      throw troubleFrom(host, `${method} ${url.split("?")[0]}`, error);
    } finally {
      if (method !== "GET") this.#wroteAtMs = performance.now();
    }
  }

  #remember(url: string, reply: Reply & { etag: string }): void {
    // A full last page stays the same when an entry is added after it, and would hide the new page.
    const isFull = Array.isArray(reply.data) && reply.data.length >= 100 && !reply.next;
    this.#remembered.delete(url);
    if (!isFull) this.#remembered.set(url, reply);
    const [oldest = ""] = this.#remembered.keys();
    if (this.#remembered.size > MOST_REMEMBERED) this.#remembered.delete(oldest);
  }
}
