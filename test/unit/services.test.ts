import assert from "node:assert/strict";
import { configSchema } from "../../src/config/project-config";
import { parseYaml } from "../../src/config/yaml-file";
import { isEnvFile, withVariables } from "../../src/core/services/env-file";
import { proposeServices } from "../../src/core/services/propose";
import { wantedServices } from "../../src/core/services/wanted";
import { serviceProgram } from "../../src/sessions/services/programs";

const read = (services: object) =>
  parseYaml("config.yaml", JSON.stringify({ checks: "none", services }), configSchema).services;

function proposed(files: Record<string, string>) {
  const services = proposeServices({ has: (name) => name in files, read: (name) => files[name] });
  read(services);
  return services;
}

describe("proposing services", () => {
  it("keeps the project's names, user and database, and none of its hosts or passwords", () => {
    const example = [
      "\uFEFFPOSTGRES_DB=shop # the name",
      'export SHOP_DB="postgresql+psycopg://ann:hunter2@db.example.com/${POSTGRES_DB}?sslmode=require"',
      "QUEUE=rediss://:hunter2@localhost:6380/2",
      "# OLD_URL=postgres://old@localhost/old",
      "HOST=0.0.0.0",
    ];
    assert.deepEqual(proposed({ ".env.example": example.join("\r\n") }), {
      postgres: {
        user: "ann",
        databases: ["shop"],
        env: {
          POSTGRES_DB: "shop",
          SHOP_DB: "postgresql+psycopg://ann:postgres@127.0.0.1:$SERVICE_PORT/shop?sslmode=disable",
        },
      },
      redis: { port: 6380, env: { QUEUE: "redis://127.0.0.1:$SERVICE_PORT/2" } },
    });
  });

  it("reads a compose file's images, ports and the application's variables", () => {
    const compose = `services:
      web: { build: ., environment: [DB_HOST=db, DB_PORT=5432, DATABASE_URL] }
      db:
        image: docker.io/library/postgres:16-alpine
        ports: ["127.0.0.1:\${DB_PORT:-5433}:5432"]
        environment: { POSTGRES_USER: shop, POSTGRES_DB: shop_test, POSTGRES_PASSWORD: x }
      cache: { image: "valkey/valkey:8", ports: [{ published: 6390 }] }
      admin: { image: rediscommander/redis-commander }`;
    assert.deepEqual(proposed({ "docker-compose.yml": compose }), {
      postgres: {
        user: "shop",
        databases: ["shop_test"],
        env: {
          DB_HOST: "127.0.0.1",
          DB_PORT: "$SERVICE_PORT",
          DATABASE_URL: "postgresql://shop@127.0.0.1:$SERVICE_PORT/shop_test?sslmode=disable",
        },
      },
      redis: { port: 6390 },
    });
  });

  it("proposes nothing for another database, a broken file or the operator's own .env", () => {
    const files = {
      ".env.example": "DB_CONNECTION=mysql\nDB_HOST=127.0.0.1\nDB_PORT=3306\n",
      "compose.yaml": "services: [",
      ".env": "DATABASE_URL=postgres://localhost/mine",
    };
    assert.deepEqual(proposed(files), {});
  });
});

describe("the service that a failed check wants", () => {
  const outputs = {
    "Error: connect ECONNREFUSED ::1:5432": ["postgres"],
    'connection to server at "localhost" (127.0.0.1), port 41000 failed: Connection refused': [
      "postgres",
    ],
    'psql: error: connection to server on socket "/run/postgresql/.s.PGSQL.5432" failed: No such file':
      ["postgres"],
    "P1001: Can't reach database server at `localhost`:`5432`": ["postgres"],
    "Connection to localhost:5432 refused. Check that the hostname and port are correct": [
      "postgres",
    ],
    "dial tcp [::1]:6379: connect: connection refused": ["redis"],
    "Error 111 connecting to localhost:6379. Connection refused.": ["redis"],
    "connect ECONNREFUSED 127.0.0.1:3000 at db.js:5432": [],
    "Connected to localhost:5432": [],
  };
  for (const [output, wanted] of Object.entries(outputs))
    it(output, () => assert.deepEqual(wantedServices(output), wanted));
});

describe("services in the config", () => {
  it("gives the usual port and variables to the first of a kind", () => {
    const services = read({ Postgres: {}, other: { use: "POSTGRES" }, mine: { start: "serve" } });
    assert.deepEqual(
      services.map(({ port, env }) => [port, "DATABASE_URL" in env]),
      [
        [5432, true],
        [20000, false],
        [20001, false],
      ],
    );
  });

  it("refuses what cannot be started", () => {
    assert.throws(() => read({ mysql: {} }), /services.mysql: expected either "start: COMMAND"/);
    assert.throws(() => read({ db: { use: "redis", start: "x" } }), /expected either/);
    assert.throws(() => read({ "../db": { start: "x" } }), /expected a name/);
    assert.throws(() => read({ postgres: { user: "a'; b" } }), /expected a name/);
    assert.throws(() => read({ redis: { user: "ann" } }), /for the built-in postgres/);
    assert.throws(() => read({ redis: { port: 7000 }, postgres: { port: 7000 } }), /port 7000/);
  });

  it("names a missing program, and guesses none from a script", () => {
    const on = (service: object) => serviceProgram({ name: "db", ...service }, "/nowhere");
    assert.match(JSON.stringify(on({ use: "redis" })), /needs redis-server.*install redis/);
    assert.match(JSON.stringify(on({ start: "A=1 exec mongod --quiet" })), /needs mongod/);
    assert.match(JSON.stringify(on({ start: "cd db && serve" })), /needs serve/);
    assert.equal(on({ start: "./start.sh" }) ?? on({ start: ". ./env.sh && serve" }), undefined);
  });
});

describe("a service's variables in a copied .env", () => {
  it("replace the operator's, however those are written", () => {
    const text = '\uFEFFA=1\r\nexport B = "two\r\nlines" # note\r\nAB=3\r\nC=4\r\n';
    assert.equal(
      withVariables(text, { A: "x&y", B: "$&", C: null }),
      "\uFEFFA='x&y'\r\nexport B='$&'\r\nAB=3\r\n# C comes from a service.\r\n",
    );
  });

  it("are looked for only in such files", () => {
    const paths = [".env", "a/.ENV.local", "test.env", ".envrc", "src/env.ts", "env/lib/a.py"];
    assert.deepEqual(paths.filter(isEnvFile), paths.slice(0, 4));
  });
});
