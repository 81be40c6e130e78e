import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Confinement } from "../../src/sessions/spec";
import { freePort } from "../../src/sessions/supervisor/session";
import { needs } from "../support/needs";
import { startPostgres } from "../support/postgres";
import { pathWithFailingSandbox, processesOf, serveOutside, supervisorOf } from "./probes";
import {
  checkout,
  command,
  eachInSessionFolder,
  outcome,
  shell,
  type SessionFolder,
} from "./session-folder";

describe("the Linux sandbox", () => {
  let shop: SessionFolder;
  before(function () {
    if (process.platform !== "linux") this.skip();
    needs(this, "sandbox");
  });
  eachInSessionFolder((fresh) => (shop = fresh));

  async function check(line: string, grants: Partial<Confinement> = {}) {
    const env = {
      PATH: `${join(checkout, "node_modules/.bin")}:${shop.env.PATH}`,
      LANG: "C.UTF-8",
    };
    return outcome(
      await shop.run(shell(line), { env, sandbox: shop.confinement(grants) }),
      "exited",
    );
  }

  it("runs npm, pnpm and tsx, with a temporary folder and a loopback of their own", async () => {
    shop.write("package.json", JSON.stringify({ scripts: { test: "tsx test.ts" } }));
    shop.write(
      "test.ts",
      `import { mkdtempSync } from "node:fs";
       import { createServer } from "node:http";
       import { tmpdir } from "node:os";
       const url: string = "http://localhost:" + process.env.PORT;
       mkdtempSync(tmpdir() + "/test-");
       const server = createServer((_, response) => response.end("passed")).listen(process.env.PORT);
       fetch(url).then((reply) => reply.text()).then(console.log).then(() => process.exit());`,
    );
    const { code, tail } = await check("npm test && pnpm test");
    assert.deepEqual([code, tail.match(/^passed$/gm)?.length], [0, 2], tail);
  });

  it("shows a check the worktree as it is, with no stand-in files", async () => {
    assert.equal((await check("ls -A; git status --short")).tail, ".git");
  });

  it("refuses a write outside, and names the grant that then allows it", async () => {
    const cache = join(shop.root, "a cache");
    const line = `mkdir -p "${cache}" && touch "${cache}/file"`;
    const denied = await check(line);
    assert.ok(denied.hint?.includes(`add ${cache} to write under`), denied.hint ?? denied.tail);
    assert.ok(!existsSync(cache));

    assert.equal((await check(line, { writable: [cache] })).code, 0);
    assert.ok(existsSync(join(cache, "file")));
  });

  it("keeps git read-only, and Millwright's own folders unreadable and unwritten", async () => {
    shop.write(join(shop.home.state, "store"), "private");
    const { tail, hint } = await check(
      `set +e; cat "${shop.home.state}/store"; touch "${shop.home.state}/new"; ls "${shop.home.sessions}"/1
       git log --format=%s; git branch stray; echo > .git`,
    );
    assert.doesNotMatch(tail, /private|spec\.json/);
    assert.match(tail, /Begin/);
    assert.match(hint ?? "", /git's own files read-only/);
    assert.ok(!existsSync(join(shop.home.state, "new")));
    assert.equal(shop.git("-C", shop.cwd, "branch", "--list", "stray"), "");
  });

  it("refuses a host by name", async () => {
    const { hint } = await check("curl -fsS https://registry.example.invalid");
    assert.match(hint ?? "", /add registry\.example\.invalid to hosts under this project's/);
  });

  it("reaches a local PostgreSQL only through a granted port", async function () {
    const { port, stop } = await startPostgres(dirname(needs(this, "postgres")));
    shop.onClose(stop);
    const query = `psql -h 127.0.0.1 -p ${port} -U tester -Atc 'select 6 * 7' postgres`;
    assert.match((await check(query)).hint ?? "", /^It could not reach PostgreSQL.*"postgres: {}"/);
    assert.equal((await check(query, { ports: [port] })).tail, "42");
  });

  it("opens the granted port and no other", async () => {
    const [granted, other] = [await serveOutside(shop), await serveOutside(shop)];
    const line = `curl -sS localhost:${granted}; wait; curl -sS --noproxy '' 127.0.0.1:${other}; false`;
    const { tail, hint } = await check(line, { ports: [granted] });
    assert.equal(tail.match(/hello from outside/g)?.length, 1, tail);
    assert.match(hint ?? "", new RegExp(`add ${other} to ports`));
  });

  it("reaches a Unix socket only with a grant", async () => {
    const socket = join(shop.root, "db.sock");
    await serveOutside(shop, socket);
    shop.write(
      "ask.js",
      `require("http").get({ socketPath: process.argv[2] }, (r) => r.pipe(process.stdout))`,
    );
    const line = `node ask.js "${socket}"`;
    const denied = await check(line);
    assert.ok(denied.hint?.includes(`add ${socket} to sockets`), denied.hint ?? denied.tail);
    assert.equal((await check(line, { sockets: [socket] })).tail, "hello from outside");
  });

  it("opens the granted socket and no other, wherever that lies and whenever it is made", async () => {
    const elsewhere = mkdtempSync(join(checkout, "node_modules", ".s-"));
    shop.onClose(() => rmSync(elsewhere, { recursive: true }));
    const [granted, beside, late] = ["db", "docker", "late"].map((name) => join(shop.root, name));
    const far = join(elsewhere, "far");
    for (const socket of [granted, beside, far]) await serveOutside(shop, socket);
    const ask = (socket) =>
      `curl -sS --noproxy '*' --unix-socket "${socket}" http://localhost; echo`;
    const line = `set +e; echo begun; until test -e go; do sleep 0.02; done
      ${[granted, beside, far, late].map(ask).join("\n")}`;
    const id = await shop.start(shell(line), { sandbox: shop.confinement({ sockets: [granted] }) });
    await shop.printed(id, /begun/);
    await serveOutside(shop, late);
    shop.write("go", "");
    const { tail } = outcome(await shop.ending(id), "exited");
    assert.match(tail, /^begun\nhello from outside\n(curl: \(7\).*\s*){3}$/);
  });

  it("asks to make sockets of its own, which opens none of the machine's", async () => {
    const listen = `node -e 'require("net").createServer().listen(process.env.TMPDIR + "/s", () => process.exit())'`;
    assert.deepEqual((await check(listen)).denials, [{ grant: "sockets", subject: "$TMPDIR" }]);
    const socket = join(shop.root, "db.sock");
    await serveOutside(shop, socket);
    const { denials } = await check(`${listen} && node -e 'require("net").connect("${socket}")'`, {
      sockets: ["$TMPDIR"],
    });
    assert.deepEqual(denials, [{ grant: "sockets", subject: socket }]);
  });

  it("asks for those too when a JVM cannot attach to itself, however much is printed after that", async () => {
    const { denials } = await check("echo Could not self-attach to current VM; seq 9000; exit 1");
    assert.deepEqual(denials, [{ grant: "sockets", subject: "$TMPDIR" }]);
  });

  it("calls it a denial only if the sandbox is what stood in the way", async () => {
    const hidden = shop.write(join(shop.env.HOME, "data/prices.csv"), "1");
    const { denials } = await check(
      `set +e; cat "${hidden}" "${shop.env.HOME}/absent" "${shop.home.settingsFile}"
       curl -sS 127.0.0.1:${await freePort()}; echo "deny network-outbound *:443"; false`,
    );
    assert.deepEqual(denials, [{ grant: "read", subject: hidden }]);
    const both = await check(`cat "${hidden}" "${shop.write(`${hidden}.old`, "0")}"`);
    assert.deepEqual(both.denials, [{ grant: "read", subject: dirname(hidden) }]);
  });

  it("asks for the folder above a generated name, and for no write of a role that only reads", async () => {
    const line = `mkdir "${shop.root}/run-20260101"`;
    assert.deepEqual((await check(line)).denials, [{ grant: "write", subject: shop.root }]);
    const work = { ...command("sh", "-c", line), access: "read" } as const;
    const ending = await shop.run(work, { sandbox: shop.confinement() });
    assert.deepEqual(outcome(ending, "failed").denials, undefined);
  });

  it("confines a command agent, which still gets its prompt, secret and arguments", async () => {
    const script = `cat > prompt; touch ../escaped; echo "$1 \${#KEY}" > seen
      echo '{"output":"ok"}' > "$MILLWRIGHT_RESULT"`;
    const ending = await shop.run(command("sh", "-c", script, "sh", "it's $HOME!"), {
      sandbox: shop.confinement(),
      secrets: { KEY: "made-up-key" },
    });
    assert.equal(outcome(ending, "finished").output, "ok");
    assert.match(shop.read("prompt"), /Add a greeting/);
    assert.equal(shop.read("seen"), "it's $HOME! 11\n");
    assert.ok(!existsSync(join(shop.cwd, "../escaped")));
  });

  it("keeps the worktree read-only for a command agent that only reads", async () => {
    const script = `touch edited; echo '{"output":"ok"}' > "$MILLWRIGHT_RESULT"`;
    const work = { ...command("sh", "-c", script), access: "read" } as const;
    const ending = await shop.run(work, { sandbox: shop.confinement() });
    assert.equal(outcome(ending, "finished").output, "ok");
    assert.ok(!existsSync(join(shop.cwd, "edited")));
  });

  it("leaves no process behind when its supervisor is killed", async () => {
    const token = randomUUID();
    const sandbox = shop.confinement({ ports: [await serveOutside(shop)] });
    const id = await shop.start(shell("echo inside; sleep 600"), { token, sandbox });
    await shop.printed(id, /inside/);
    assert.ok((await processesOf(token)).some(({ name }) => name === "socat"));

    process.kill(await supervisorOf(shop), "SIGKILL");
    outcome(await shop.ending(id), "lost");
    assert.deepEqual(await processesOf(token), []);
  });

  it("runs nothing when bubblewrap is missing, and names both ways out", async () => {
    const env = { PATH: shop.env.HOME };
    const ending = await shop.run(shell(": > ran"), { env, sandbox: shop.confinement() });
    assert.match(outcome(ending, "cannotRun").next, /install bubblewrap.*sandbox\.mode: off/);
    assert.ok(!existsSync(join(shop.cwd, "ran")));
  });

  it("tells a sandbox that cannot start from a red check", async () => {
    const env = { PATH: pathWithFailingSandbox(shop) };
    const ending = await shop.run(shell("false"), { env, sandbox: shop.confinement() });
    assert.match(outcome(ending, "cannotRun").because, /uid map: Permission denied/);
  });
});
