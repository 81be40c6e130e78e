import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Ending } from "../../src/core/workflows/session";
import { claude } from "./claude-session";
import { processesOf } from "./probes";
import {
  checkout,
  eachInSessionFolder,
  type Options,
  outcome,
  type SessionFolder,
} from "./session-folder";

describe("the claude runner, replaying captured streams", () => {
  let shop: SessionFolder;
  eachInSessionFolder((fresh) => (shop = fresh));

  /** Stands a shell script in for Claude Code, with the path of a captured stream in $STREAM. */
  function replay(name: string, script = 'cat "$STREAM"', options: Options = {}): Promise<Ending> {
    const program = shop.write(
      "../replay",
      `#!/bin/sh\ntest "$1" = --version && exit\n${script}\n`,
    );
    const env = { STREAM: join(checkout, "test/fixtures/claude-streams", `${name}.jsonl`) };
    return shop.run(claude({ program }), { ...options, env });
  }

  it("takes a rate limit that calls itself a success for a rate limit, and keeps its cost", async () => {
    const ending = await replay("rate-limit-429");
    const { because, resumesAtMs } = outcome(ending, "rateLimited");
    assert.match(because, /5-hour limit/);
    assert.deepEqual([resumesAtMs, ending.costUsd], [1_798_222_134_000, 0.006]);
    assert.equal(ending.model, "claude-sonnet-5-6");
  });

  it("takes a failed sign-in for the machine's fault", async () => {
    assert.match(outcome(await replay("auth-401"), "cannotRun").because, /Invalid API key/);
  });

  it("fails a run that hit a cap, though it exits 0", async () => {
    assert.match(outcome(await replay("max-turns"), "failed").because, /turns/);
    assert.equal((await replay("budget-exceeded")).outcome.kind, "overBudget");
  });

  it("takes the valid verdict, though the process exits 1", async () => {
    const ending = await replay("structured-verdict", 'cat "$STREAM"; exit 1');
    assert.match(JSON.stringify(outcome(ending, "finished").output), /"verdict"/);
  });

  it("shows a report, and what was wrong with one, but not the receipt for it", async () => {
    await replay("structured-verdict");
    const lines = await shop.activity(1);
    assert.deepEqual(
      lines
        .slice(lines.findIndex(({ text }) => text.startsWith("Report: ")))
        .map(({ kind }) => kind),
      ["tool", "error", "tool"],
    );
  });

  it("counts the result of an agent that never exits, and ends its tree", async () => {
    const token = randomUUID();
    const ending = await replay("success-edits", 'cat "$STREAM"; sleep 600 & wait', { token });
    assert.deepEqual([ending.outcome.kind, ending.costUsd], ["finished", 0.036]);
    assert.deepEqual(await processesOf(token), []);
  });

  it("fails an agent that goes silent with no result, at unknown cost", async () => {
    const limits = { timeMs: 50_000, silenceMs: 500 };
    const ending = await replay("success-edits", 'head -4 "$STREAM"; sleep 600', { limits });
    assert.match(outcome(ending, "failed").because, /silent/);
    assert.equal(ending.costUsd, null);
  });

  it("fails an agent that exits 0 with no result", async () => {
    const ending = await replay("success-edits", 'head -4 "$STREAM"');
    assert.match(outcome(ending, "failed").because, /no result/);
  });

  it("skips junk, unknown events and a line of 20 MB", async () => {
    const junk = String.raw`echo 'not json'; echo '{"type":"new"}'; head -c 20000000 /dev/zero | tr '\0' x`;
    outcome(await replay("success-edits", `${junk}; echo; cat "$STREAM"`), "finished");
  });

  it("cannot run a version that rejects our flags", async () => {
    const ending = await replay("success-edits", "echo 'error: unknown option' >&2; exit 1");
    assert.match(outcome(ending, "cannotRun").because, /unknown option/);
  });
});
