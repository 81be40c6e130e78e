// A real Gitea of the test's own, on a loopback port.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../../src/sessions/supervisor/session";
import type { Hosted, User } from "./hosting";

const NOBODY = 65534;
const PASSWORD = "made-up-for-tests-1";

const settings = (data: string, port: number) => `RUN_MODE = prod
WORK_PATH = ${data}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${data}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[picture]
DISABLE_GRAVATAR = true
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[oauth2]
ENABLED = false
[repository]
DEFAULT_BRANCH = main
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`;

type Call = (user: User, method: string, path: string, body?: object) => Promise<any>;

/** For what Gitea does in the background, and tells nobody of. */
async function eventually<T>(attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (tries === 300) throw error;
      await sleep(100);
    }
  }
}

function hosted(call: Call, path: string, gitUrl: string, readerToken: string): Hosted {
  const as = (user: User, method: string, rest: string, body?: object) =>
    call(user, method, `/repos/${path}${rest}`, body);
  const get = (rest: string) => as("owner", "GET", rest);
  const labels = new Map<string, number>();
  const events = { approve: "APPROVED", changes: "REQUEST_CHANGES", comment: "COMMENT" };
  const requested = async (number: number) => {
    const reviews = (await get(`/pulls/${number}/reviews`)).toSorted((a, b) => a.id - b.id);
    const last = new Map<string, string>(reviews.map(({ user, state }) => [user.login, state]));
    return [...last].flatMap(([user, state]) => (state === "REQUEST_REVIEW" ? user : []));
  };
  return {
    path,
    gitUrl,
    async pulls() {
      // For a moment after its first push a repository counts as empty, and has no such list.
      const listed = await eventually(() => get("/pulls?state=all"));
      const pulls = listed.toSorted((a, b) => a.number - b.number);
      const read = async ({ number, title, body, head, merged, state }) => {
        const tip = { branch: head.label, head: head.sha, requested: await requested(number) };
        return { number, title, body, ...tip, state: merged ? "merged" : state };
      };
      return Promise.all(pulls.map(read));
    },
    examined: (number, head) =>
      eventually(async () => {
        // After a push it says yes, then no, then yes, and the comment on the push comes in between.
        const events = await get(`/issues/${number}/timeline`);
        assert.ok(
          !head || events.some(({ type, body }) => type === "pull_push" && body.includes(head)),
        );
        assert.ok((await get(`/pulls/${number}`)).mergeable);
      }),
    comments: async (number) => (await get(`/issues/${number}/comments`)).map(({ body }) => body),
    issues: async () =>
      (await get("/issues?state=all&type=issues&limit=50"))
        .toSorted((a, b) => a.number - b.number)
        .map(({ number, title, body, labels: own, state }) => {
          const names = own.map(({ name }) => name);
          return { number, title, body, labels: names, isOpen: state === "open" };
        }),
    report: (commit, context, state, description) =>
      as("writer", "POST", `/statuses/${commit}`, { context, state, description }),
    protect: ({ checks = [], approvals = 0 }) =>
      eventually(() =>
        as("owner", "POST", "/branch_protections", {
          rule_name: "main",
          enable_push: true,
          enable_status_check: checks.length > 0,
          status_check_contexts: checks,
          required_approvals: approvals,
        }),
      ),
    allowOnly: (method) =>
      as("owner", "PATCH", "", {
        has_pull_requests: true,
        allow_squash_merge: false,
        allow_merge_commits: method === "merge",
        allow_rebase: method === "rebase",
        allow_rebase_explicit: false,
        allow_fast_forward_only_merge: false,
      }),
    async fork() {
      await eventually(() => get("/branches/main"));
      const { full_name, clone_url } = await as("reader", "POST", "/forks", {});
      return { path: full_name, gitUrl: clone_url, token: readerToken };
    },
    say: (user, number, body) => as(user, "POST", `/issues/${number}/comments`, { body }),
    askForReview: (number, user) =>
      as("owner", "POST", `/pulls/${number}/requested_reviewers`, { reviewers: [user] }),
    review: (user, number, { verdict, text, onLine }) =>
      as(user, "POST", `/pulls/${number}/reviews`, {
        event: events[verdict],
        body: text,
        comments: onLine ? [{ path: "a.txt", new_position: 1, body: onLine }] : [],
      }),
    describe: (number, body) => as("writer", "PATCH", `/pulls/${number}`, { body }),
    merge: (number, Do) => eventually(() => as("writer", "POST", `/pulls/${number}/merge`, { Do })),
    close: (number) => as("writer", "PATCH", `/pulls/${number}`, { state: "closed" }),
    async openIssue(user, title, body, names = []) {
      const { number } = await as(user, "POST", "/issues", { title, body });
      for (const name of names.filter((one) => !labels.has(one)))
        labels.set(name, (await as("owner", "POST", "/labels", { name, color: "#000000" })).id);
      const ids = names.map((name) => labels.get(name));
      if (ids.length > 0) await as("owner", "POST", `/issues/${number}/labels`, { labels: ids });
      return number;
    },
  };
}

export async function startGitea(installed: string) {
  const data = mkdtempSync(join(tmpdir(), "gitea-"));
  const port = await freePort();
  // Gitea refuses to run as root, and another user cannot reach root's tools.
  const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const [program, file] = [join(data, "gitea"), join(data, "app.ini")];
  copyFileSync(installed, program);
  writeFileSync(file, settings(data, port));
  for (const path of account ? [data, file] : []) chownSync(path, NOBODY, NOBODY);
  const env = { HOME: data, USER: "nobody", PATH: "/usr/local/bin:/usr/bin:/bin" };
  const options = { ...account, cwd: data, env };
  const admin = (...args: string[]) =>
    execFileSync(program, ["-c", file, ...args], { ...options, encoding: "utf8" }).trim();

  admin("migrate");
  const tokens = {};
  // The first user would be made an administrator.
  for (const name of ["root", "owner", "writer", "reader"]) {
    const who = ["--username", name];
    const login = ["--password", PASSWORD, "--email", `${name}@example.invalid`];
    admin("admin", "user", "create", ...who, ...login, "--must-change-password=false");
    const scopes =
      name === "owner" ? "write:repository,write:issue,read:user,read:organization" : "all";
    tokens[name] = admin(
      "admin",
      "user",
      "generate-access-token",
      ...who,
      "--scopes",
      scopes,
      "--raw",
    );
  }
  const server = spawn(program, ["-c", file, "web"], { ...options, stdio: "ignore" });
  const call: Call = async (user, method, path, body) => {
    const response = await fetch(`http://127.0.0.1:${port}/api/v1${path}`, {
      method,
      headers: {
        authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`,
        "content-type": "application/json",
      },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  };
  await eventually(() => call("owner", "GET", "/version"));

  let made = 0;
  return {
    kind: "gitea" as const,
    port,
    token: tokens["owner"],
    tokens,
    call,
    async create() {
      const name = `shop-${++made}`;
      await call("owner", "POST", "/user/repos", { name });
      const path = `owner/${name}`;
      await call("owner", "PUT", `/repos/${path}/collaborators/writer`, { permission: "write" });
      const gitUrl = `http://writer:${tokens["writer"]}@127.0.0.1:${port}/${path}.git`;
      return hosted(call, path, gitUrl, tokens["reader"]);
    },
    async stop() {
      server.kill();
      await once(server, "exit");
      rmSync(data, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
