import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { servicesSchema } from "../../src/config/services";
import { servicesForBuilder } from "../../src/sessions/services/plan";
import { answerTo, bash, claude, done, MADE_UP_KEY, startClaude } from "../sessions/claude-session";
import {
  command,
  eachInSessionFolder,
  outcome,
  type SessionFolder,
  shell,
} from "../sessions/session-folder";
import { needs } from "../support/needs";
import { startPostgres } from "../support/postgres";
import { inTurn, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";
import { clusters } from "./cluster";

describe("services of a task's own", () => {
  let postgres: string;
  before(function () {
    needs(this, "sandbox");
    needs(this, "redis");
    postgres = dirname(needs(this, "postgres"));
  });

  describe("in a project", () => {
    const open = shops();
    let own: Awaited<ReturnType<typeof startPostgres>>;
    before(async () => void (own = await startPostgres(postgres)));
    after(() => own?.stop());

    const ownAddress = () => `postgresql://tester@127.0.0.1:${own.port}/postgres`;
    const confine = (shop: Shop, ...ports: number[]) =>
      shop.settings({
        sandbox: { grants: { [shop.repo.path]: { ports: [shop.agents.port, ...ports] } } },
      });

    for (const mode of ["required", "off"]) {
      it(`keeps a rejected migration from the operator's database and from the next run, with the sandbox ${mode}`, async () => {
        const shop = await open({
          files: { ".gitignore": ".env\n", "migrate.sql": "select 1", "seen.sql": "select 1" },
          config: {
            copy: [".env"],
            services: {
              postgres: {
                port: own.port,
                user: "shop",
                databases: ["shop-test"],
                prepare: 'psql -c "create table prepared ()"',
              },
            },
            checks: {
              migrate: '. ./.env; psql "$DATABASE_URL" -v ON_ERROR_STOP=1 -f migrate.sql',
              test: 'psql -v ON_ERROR_STOP=1 -c "table prepared" -f seen.sql && test ! -e broken',
            },
          },
        });
        shop.repo.write({ ".env": `COLOUR=blue\nDATABASE_URL=${ownAddress()}\n` });
        if (mode === "required") confine(shop, own.port);
        const migration = { "migrate.sql": "create table orders ()", "seen.sql": "table orders" };
        const id = shop.add(
          "Add orders",
          inTurn(writes({ ...migration, broken: "" }), (turn) => {
            const copy = readFileSync(join(turn.cwd, ".env"), "utf8");
            assert.match(copy, /^COLOUR=blue\n(?!.*tester)/);
            assert.match(turn.env.DATABASE_URL, /^postgresql:\/\/shop@127.0.0.1:\d+\/shop-test/);
            assert.match(turn.prompt, /postgres .*\$DATABASE_URL/);
            return writes({ broken: null })(turn);
          }),
        );
        await shop.settle();

        const { state, rounds, detail } = shop.task(id);
        assert.deepEqual([state, rounds], ["done", 2], detail);
        const tables = "select count(*) from pg_tables where schemaname = 'public'";
        assert.equal(String(execFileSync("psql", [ownAddress(), "-Atc", tables])), "0\n");
      });
    }

    it("proposes a service, and not the operator's port, to checks that want a database", async () => {
      const test = 'test "$(psql -h 127.0.0.1 -At -f answer.sql postgres)" = "$(cat answer.txt)"';
      const config = { env: { PGPORT: own.port }, checks: { test } };
      const shop = await open({ files: { "answer.sql": "select 1", "answer.txt": "1" }, config });
      confine(shop);
      const id = shop.add("Answer", writes({ "answer.sql": "select 6 * 7", "answer.txt": "42" }));
      await shop.settle();
      assert.deepEqual(shop.ballots(), []);
      assert.match(shop.task(id).reason, /cannot run here.*add "postgres: {}" under "services"/s);

      shop.configure({ ...config, services: { postgres: {} } });
      await shop.start();
      await shop.until(() => shop.task(id).state === "done");
    });
  });

  describe("on a worker", () => {
    const open = clusters();

    it("starts them there for the builder and the checks", async function () {
      this.timeout(300_000);
      const checks = {
        fill: "redis-cli -u $REDIS_URL incr n",
        test: 'test "$(redis-cli -u $REDIS_URL get n)" = 1',
      };
      const cluster = await open({ config: { services: { redis: {} }, checks } });
      const worker = await cluster.worker("north").start();
      const id = cluster.shop.add("B");
      await cluster.shop.settle();
      assert.equal(cluster.shop.task(id).state, "done", cluster.shop.task(id).detail);
      const [{ cwd, env }] = cluster.shop.turns(id);
      assert.deepEqual([worker.holds(cwd), "REDIS_URL" in env], [true, true]);
    });
  });

  describe("in a session", () => {
    let shop: SessionFolder;
    eachInSessionFolder((one) => (shop = one));

    function having(services: object, mode = "required", path = shop.env.PATH) {
      const host = {
        config: { services: servicesSchema.parse(services) },
        project: { path, root: shop.repository },
        settings: { sandbox: { mode } },
      };
      return {
        services: servicesForBuilder(host as never, { runner: "claude" } as never)!,
        sandbox: mode === "off" ? null : shop.confinement(),
      };
    }

    async function check(line: string, options: ReturnType<typeof having>) {
      const services = { ...options.services, isRequired: true };
      return outcome(await shop.run(shell(line), { ...options, services }), "exited");
    }

    for (const mode of ["required", "off"]) {
      it(`keeps their data from one of Claude Code's commands to the next, with the sandbox ${mode}`, async () => {
        const script = [
          bash(
            `psql -qc "create table t (n serial); insert into t default values" && redis-cli -u $REDIS_URL set n 41`,
          ),
          bash(
            `echo "got $(psql -qAtc "insert into t default values returning n") $(redis-cli -u $REDIS_URL incr n)"; false`,
          ),
          done,
        ];
        const options = having({ postgres: {}, redis: {} }, mode);
        const { id, requests } = await startClaude(shop, script, claude(), options);
        outcome(await shop.ending(id), "finished");
        assert.match(answerTo(1, requests), /Exit code 1.*got 2 42/);
      });
    }

    it("denies Claude Code's services what its own settings deny it", async () => {
      shop.write("open.txt", "for all");
      shop.write("deep/private.txt", "for nobody");
      const start = `cat open.txt deep/private.txt > seen.txt; env >> seen.txt; exit 1`;
      const none = { unreadable: [], readOnly: [], hosts: [], variables: [] };
      const work = claude({ denyLists: [{ ...none, rules: ["Read(private.txt)"] }] });
      const options = having({ db: { start } });
      const { id, requests } = await startClaude(shop, [bash("cat seen.txt"), done], work, options);
      outcome(await shop.ending(id), "finished");
      assert.match(answerTo(0, requests), /exited with code 1 as it started.*for all/);
      assert.doesNotMatch(answerTo(0, requests), new RegExp(`for nobody|${MADE_UP_KEY}`));
    });

    it("has the usual ports in the sandbox", async () => {
      const line =
        "psql -h localhost -p 5432 -Atc 'select 42'; redis-cli -h localhost -p 6379 ping";
      assert.equal((await check(line, having({ postgres: {}, redis: {} }))).tail, "42\nPONG");
    });

    it("ends them with the session where there is no sandbox", async () => {
      const line = `head -n 1 "$TMPDIR/services/postgres/cluster/postmaster.pid"
        redis-cli -u $REDIS_URL info server | sed -n 's/^process_id:\\([0-9]*\\).*/\\1/p'`;
      const pids = (await check(line, having({ postgres: {}, redis: {} }, "off"))).tail.split("\n");
      const isRunning = (pid: string) =>
        existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
      assert.deepEqual(pids.map(isRunning), [false, false]);
    });

    it("waits for each kind of sign, and keeps a variable's value as text", async () => {
      const start = 'redis-server --port $SERVICE_PORT --dir "$SERVICE_DATA"';
      const odd = `it's "$(x)" \`y\`!`;
      const services = {
        port: { start, env: { A: "$SERVICE_PORT", ODD: odd } },
        log: { start, ready: { log: "Ready to accept" }, env: { B: "${SERVICE_PORT}" } },
        run: {
          start: `${start} --daemonize yes --pidfile "$SERVICE_DATA/pid"`,
          ready: "redis-cli -p $C ping",
          env: { C: "$SERVICE_PORT" },
        },
      };
      const line = 'for port in $A $B $C; do redis-cli -p $port incr n; done; echo "$ODD"';
      assert.equal((await check(line, having(services))).tail, `1\n1\n1\n${odd}`);
    });

    it("runs no check without its service, and says why", async () => {
      const cases = [
        [
          having({ db: { start: "echo no room; exit 3" } }),
          126,
          /^no room\n.*"db" exited with code 3/,
        ],
        [
          having({ db: { start: "tail -f /dev/null", timeout: "0.2s" } }),
          126,
          /"db" was not ready/,
        ],
        [having({ redis: {} }, "required", "/nowhere"), 127, /needs redis-server.*install redis/],
        [having({ redis: { prepare: "echo bad SQL; false" } }), 1, /^bad SQL\nPreparing/],
      ] as const;
      for (const [options, expected, said] of cases) {
        const { code, tail } = await check("echo ran", options);
        assert.equal(code, expected, tail);
        assert.match(tail, said);
        assert.doesNotMatch(tail, /ran$/);
      }
    });

    it("gives a service no key and an agent no variable that steers it, and lets the agent go on", async () => {
      const start = "env > seen.txt; exit 1";
      const options = having({
        db: { start, env: { ANTHROPIC_BASE_URL: "elsewhere", DB: "here" } },
      });
      const agent = command("sh", "-c", 'echo "$ANTHROPIC_BASE_URL $DB $KEY" > agent.txt');
      outcome(await shop.run(agent, { ...options, secrets: { KEY: MADE_UP_KEY } }), "finished");
      assert.equal(shop.read("agent.txt"), ` here ${MADE_UP_KEY}\n`);
      assert.doesNotMatch(shop.read("seen.txt"), new RegExp(MADE_UP_KEY));
    });
  });
});
