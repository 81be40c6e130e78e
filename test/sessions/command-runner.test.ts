import assert from "node:assert/strict";
import type { Ending } from "../../src/core/workflows/session";
import { command, eachInSessionFolder, outcome, type SessionFolder } from "./session-folder";

describe("the command runner", () => {
  let shop: SessionFolder;
  eachInSessionFolder((fresh) => (shop = fresh));

  function runWriting(result: string, exitCode = 0): Promise<Ending> {
    shop.write("result", result);
    return shop.run(command("sh", "-c", `cp result "$MILLWRIGHT_RESULT"; exit ${exitCode}`));
  }

  it("gives the program its prompt and schema, and takes its result", async () => {
    shop.write(
      "tools/my agent",
      `#!/usr/bin/env node
       const { readFileSync, writeFileSync } = require("fs");
       const output = {
         prompt: readFileSync("/dev/stdin", "utf8"),
         schema: JSON.parse(readFileSync(process.env.MILLWRIGHT_SCHEMA, "utf8")),
         args: process.argv.slice(2),
       };
       const result = { output, model: "other-1.5", costUsd: 0.25 };
       writeFileSync(process.env.MILLWRIGHT_RESULT, "\\uFEFF" + JSON.stringify(result));`,
    );
    const output = {
      prompt: "Be exact.\n\nAdd a greeting.",
      schema: { type: "object" },
      args: ["$HOME; it's"],
    };
    assert.deepEqual(await shop.run(command("tools/my agent", "$HOME; it's")), {
      outcome: { kind: "finished", output },
      model: "other-1.5",
      costUsd: 0.25,
      heard: [],
    });
  });

  it("counts exit 0 with no file as done, at unknown cost", async () => {
    const ending = await shop.run(command("true"));
    assert.deepEqual(
      [ending.outcome, ending.costUsd],
      [{ kind: "finished", output: { status: "done", summary: "" } }, null],
    );
  });

  it("reports a rate limit whatever the exit code", async () => {
    const ending = await runWriting('{"rateLimitedUntil":"2030-01-01T00:00:00Z"}', 1);
    assert.equal(outcome(ending, "rateLimited").resumesAtMs, Date.UTC(2030, 0, 1));
  });

  it("fails on another exit code, and keeps the cost", async () => {
    const ending = await runWriting('{"output":{},"costUsd":0.5}', 2);
    assert.equal(outcome(ending, "failed").because, "It exited with code 2.");
    assert.equal(ending.costUsd, 0.5);
  });

  for (const [result, fault] of [
    ["{oops", /is not JSON/],
    ["[]", /expected a JSON object/],
    ['{"costUsd":-1}', /costUsd: expected zero or more/],
    ['{"rateLimitedUntil":"soon"}', /rateLimitedUntil: expected an ISO time/],
    [JSON.stringify({ output: "x".repeat(2_000_000) }), /larger than 1 MB/],
  ] as const) {
    it(`names the fault in the result ${result.slice(0, 30)}`, async () => {
      assert.match(outcome(await runWriting(result), "failed").because, fault);
    });
  }

  it("does not follow a result that is a link", async () => {
    shop.write("result", "{}");
    const ending = await shop.run(command("sh", "-c", 'ln -s "$PWD/result" "$MILLWRIGHT_RESULT"'));
    assert.match(outcome(ending, "failed").because, /not a plain file/);
  });

  it("cannot run a program that is missing, and pays nothing", async () => {
    const ending = await shop.run(command("no-such-agent"));
    const { because, next } = outcome(ending, "cannotRun");
    assert.match(because, /no-such-agent was not found/);
    assert.match(next, /settings\.yaml/);
    assert.equal(ending.costUsd, 0);
  });
});
