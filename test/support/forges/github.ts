// A small stand-in for GitHub Enterprise on a loopback port: REST, two GraphQL queries, and git over HTTP.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { GitHubRepository, TOKENS } from "./github-repository";
import { routes } from "./github-routes";
import { Spec } from "./github-spec";

/** Smaller than GitHub's, so that a short list has several pages. */
const PAGE_SIZE = 40;

type Answer = { status: number; headers?: Record<string, string>; content?: string | Buffer };

const json = (status: number, body: unknown, headers = {}): Answer => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  content: JSON.stringify(body),
});

function userOf({ authorization = "" }: IncomingMessage["headers"]) {
  const forms = (token: string) => [`token ${token}`, `Basic ${btoa(`x-access-token:${token}`)}`];
  return Object.keys(TOKENS).find((user) => forms(TOKENS[user]).includes(authorization));
}

function serveGit(
  root: string,
  { method, headers }: IncomingMessage,
  url: URL,
  input: Buffer,
): Answer {
  const user = userOf(headers);
  if (!user) return { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' } };
  if (url.href.includes("receive-pack") && !url.pathname.startsWith(`/${user}/`))
    return { status: 403 };
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    REMOTE_USER: "owner",
    REQUEST_METHOD: method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: headers["content-type"],
    HTTP_CONTENT_ENCODING: headers["content-encoding"],
    GIT_PROTOCOL: headers["git-protocol"] as string,
  };
  const { stdout } = spawnSync("git", ["http-backend"], { env, input, maxBuffer: 1 << 28 });
  const end = stdout.indexOf("\r\n\r\n");
  const lines = stdout.subarray(0, end).toString().split("\r\n");
  const { Status = "200", ...own } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status), headers: own, content: stdout.subarray(end + 4) };
}

function routeOf(method: string, pathname: string) {
  for (const route of Object.keys(routes)) {
    const pattern = new RegExp(`^${route.replaceAll(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
    const match = pattern.exec(`${method} ${pathname}`);
    if (match) return { route, path: { ...match.groups } };
  }
  return assert.fail(`The stand-in has no ${method} ${pathname}`);
}

export async function startGitHub(specFolder: string) {
  const spec = new Spec(specFolder);
  const root = mkdtempSync(join(tmpdir(), "github-"));
  const repositories = new Map<string, GitHubRepository>();
  /** Requests and replies that broke GitHub's description. */
  const faults: unknown[] = [];

  function serveRest({ method, headers }: IncomingMessage, url: URL, body: unknown): Answer {
    assert.equal(headers["x-github-api-version"], "2022-11-28");
    const { route, path } = routeOf(method, url.pathname.replace("/api/v3", ""));
    const query = url.searchParams;
    spec.checkRequest(route, query, body);
    const extra: Record<string, string> = {};
    const page = <T>(entries: T[]) => {
      const number = Number(query.get("page") ?? 1);
      const next = new URL(url);
      next.searchParams.set("page", String(number + 1));
      if (entries.length > number * PAGE_SIZE) extra.link = `<${next.href}>; rel="next"`;
      return entries.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE);
    };
    const [status, own] = routes[route]({
      repo: repositories.get(path.repo),
      user: userOf(headers),
      path,
      query,
      body,
      page,
    });
    const reply = spec.reply(route, status, own);
    const etag = `"${createHash("sha1").update(JSON.stringify(reply)).digest("hex")}"`;
    if (method !== "GET" || status !== 200) return json(status, reply);
    return headers["if-none-match"] === etag
      ? { status: 304 }
      : json(200, reply, { ...extra, etag });
  }

  function serve(request: IncomingMessage, input: Buffer): Answer {
    const url = new URL(request.url, `http://${request.headers.host}`);
    if (url.pathname.includes(".git/")) return serveGit(root, request, url, input);
    if (!userOf(request.headers)) return json(401, { message: "Bad credentials" });
    const body = input.length > 0 ? JSON.parse(input.toString()) : undefined;
    if (url.pathname === "/api/graphql") {
      const repo = repositories.get(body.variables.name);
      if (body.query.includes("mergeQueue(branch:")) {
        const mergeQueue = repo.rules.hasMergeQueue ? { id: "queue" } : null;
        return json(200, { data: { repository: { mergeQueue } } });
      }
      const { pull } = repo.thread(body.variables.number);
      return json(200, {
        data: { repository: { pullRequest: { isInMergeQueue: !!pull.isQueued } } },
      });
    }
    // GitHub's description leaves this refusal out.
    if (url.pathname.endsWith("/permission") && userOf(request.headers) === "reader")
      return json(403, { message: "Must have push access to view collaborator permission." });
    const [, name, job, isStored] =
      /([^/]+)\/actions\/jobs\/(\d+)\/logs(\.txt)?$/.exec(url.pathname) ?? [];
    if (!name) return serveRest(request, url, body);
    if (!isStored) return { status: 302, headers: { location: `${url.href}.txt` } };
    const { text } = repositories.get(name).runs.find(({ id }) => id === Number(job));
    const log = [text, "##[error]Process completed with exit code 1.", "Cleaning up"];
    const content = log.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\n`).join("");
    return { status: 200, headers: { "content-type": "text/plain" }, content };
  }

  const server = createServer((request, response) => {
    buffer(request)
      .then((input) => serve(request, input))
      .catch((error): Answer => faults.push(error) && { status: 500 })
      .then(({ status, headers, content }) => response.writeHead(status, headers).end(content))
      .catch((error) => faults.push(error));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    kind: "github" as const,
    port: (server.address() as { port: number }).port,
    token: TOKENS.owner,
    spec,
    faults,
    async create() {
      const name = `shop-${repositories.size + 1}`;
      repositories.set(
        name,
        new GitHubRepository(`owner/${name}`, join(root, "owner", `${name}.git`)),
      );
      return repositories.get(name);
    },
    async stop() {
      server.close().closeAllConnections();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
