import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseSettings } from "../../src/config/settings";
import { allowanceLeft } from "../../src/core/capacity/allowance";
import { NO_TOKENS } from "../../src/core/capacity/cost";
import { EMPTY_METER, meterSchema } from "../../src/core/capacity/meter";
import { sessionFiles } from "../../src/sessions/folder";
import { readJson } from "../../src/sessions/read-json";
import { Mirror } from "../../src/sessions/executors/temporal/mirror";
import { Attempts } from "../../src/worker/attempts";
import { checkout, TestMachine } from "../support/machine";

const read = (...path: string[]) => readFileSync(join(checkout, ...path), "utf8");

describe("the executor setting", () => {
  const usual = { address: "temporal.example:7233", remote: "git@example:exchange.git" };
  const executor = (more: object) =>
    parseSettings("settings.yaml", JSON.stringify({ executor: { ...usual, ...more } })).executor;

  it("turns TLS on for an API key, and never sends one to another machine without", () => {
    assert.equal(executor({}).tls, null);
    assert.deepEqual(executor({ apiKeyEnv: "KEY" }).tls, {});
    assert.throws(() => executor({ apiKeyEnv: "KEY", tls: false }), /only over TLS/);
  });

  it("refuses a remote that holds a secret, or that git would take for a flag or a program", () => {
    for (const remote of ["https://token@example/x.git", "ssh://me:word@example/x.git"])
      assert.throws(() => executor({ remote }), /no password or token/);
    for (const remote of ["--upload-pack=x", "ext::sh", "../exchange.git"])
      assert.throws(() => executor({ remote }), /a git URL or an absolute path/);
  });

  it("reads the examples in the docs", () => {
    const examples = [...read("docs", "workers.md").matchAll(/```yaml\n(.*?)```/gs)];
    assert.equal(examples.length, 3);
    for (const [, text] of examples) assert.ok(parseSettings("settings.yaml", text).executor);
  });
});

describe("what an attempt may spend after another was given up", () => {
  const allowance = { usd: 2, price: null };
  const used = (costUsd: number | null, tokens = null) => [{ costUsd, meter: { tokens } }];

  it("is what the earlier ones left of the one reservation", () => {
    assert.equal(allowanceLeft(allowance, used(0.5), false).usd, 1.5);
    const price = { ...NO_TOKENS, output: 10 };
    const tokens = { ...NO_TOKENS, output: 100_000 };
    assert.equal(allowanceLeft({ usd: 2, price }, used(null, tokens), false).usd, 1);
  });

  it("is nothing when little is left, or when a strict budget meets an unknown cost", () => {
    assert.equal(allowanceLeft(allowance, used(1.9), false), undefined);
    assert.equal(allowanceLeft(allowance, used(null), true), undefined);
    assert.equal(allowanceLeft(allowance, used(null), false).usd, 2);
  });
});

describe("the cost of an attempt that was given up", () => {
  const meter = { ...EMPTY_METER, tokens: { ...NO_TOKENS, output: 1000 } };
  const spent = [{ attempt: 1, worker: "north", meter, costUsd: null }];
  const pulse = { attempt: 1, worker: "north", desk: "", log: { from: 0, base64: "" }, spent };

  it("is not charged again to a successor that never starts its agent", () => {
    const machine = new TestMachine();
    try {
      const mirror = new Mirror(sessionFiles(machine.root));
      mirror.recordHeartbeat(pulse);
      assert.deepEqual(readJson(mirror.files.meter, meterSchema), meter);
      mirror.recordHeartbeat({ ...pulse, attempt: 2, worker: "south" });
      assert.equal(readJson(mirror.files.meter, meterSchema), undefined);
      assert.deepEqual(mirror.progress.spent, spent);
    } finally {
      machine.remove();
    }
  });

  it("is passed on by a successor that cannot read the order", async () => {
    const worker = { name: "south", home: { root: "", state: "", worktrees: "" }, say() {} };
    const context = { info: { attempt: 2, heartbeatDetails: pulse } };
    const report = await new Attempts(worker).run({ format: 2 }, context);
    assert.deepEqual([report.result.ending.outcome.kind, report.spent], ["cannotRun", spent]);
  });
});

describe("Temporal's weight", () => {
  it("keeps the client in a file of its own, and the worker's native parts out of an install", () => {
    const bundles = readdirSync(join(checkout, "dist", "bin"));
    const withClient = bundles.filter((name) => read("dist", "bin", name).includes("grpc-node-js"));
    assert.deepEqual(withClient, ["temporal.js"]);
    assert.doesNotMatch(read("package-lock.json"), /@temporalio\/(worker|core-bridge)/);
  });
});
