import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import * as z from "zod";
import { EMPTY_METER, meterSchema } from "../../src/core/capacity/meter";
import { activitySchema, endingSchema } from "../../src/core/workflows/session";
import { adviceAfter } from "../../src/sessions/runners/claude/advice";
import { parseEvent } from "../../src/sessions/runners/claude/events";
import { narrate } from "../../src/sessions/runners/claude/narration";
import { costOf, outcomeOf, recordEvent } from "../../src/sessions/runners/claude/run-record";
import type { RunRecord } from "../../src/sessions/runners/claude/run-record";
import { UsageReader } from "../../src/sessions/runners/claude/usage";
import { readLines } from "../../src/sessions/supervisor/output";
import { damagedText, damagedValue, fuzz, pieceOf } from "../support/fuzz";
import { checkout } from "../support/machine";

const WORDS = ['"', "{", "}", "[", ",", "null", "1e999", "\\", "result", "api_error", "rejected"];

const folder = join(checkout, "test/fixtures/claude-streams");
const streams = readdirSync(folder)
  .sort()
  .map((name) => readFileSync(join(folder, name), "utf8").trim().split("\n"));

/** As the engine finds it in the session's folder. */
const stored = (value: unknown) => JSON.parse(JSON.stringify(value));

/** Reads the lines as the runner does, and checks that all it would store can be read back. */
function follow(lines: string[]) {
  const usage = new UsageReader("opus");
  let record: RunRecord = { model: null };
  let meter = EMPTY_METER;
  for (const event of lines.flatMap((line) => parseEvent(line) ?? [])) {
    record = recordEvent(record, event);
    meter = z.parse(meterSchema, stored({ ...meter, ...usage.read(event, meter, 0) }));
    for (const line of narrate(event, "/repo")) z.parse(activitySchema, { ...line, atMs: 0 });
  }
  const outcome = outcomeOf(record, "");
  const ending = { outcome, model: record.model, costUsd: costOf(record), heard: [] };
  if (outcome) z.parse(endingSchema, stored(ending));
  return outcome;
}

describe("Claude Code's stream, fuzzed", () => {
  it("leaves a meter and an ending that can be read, whichever line is damaged", () => {
    const damaged = streams.flatMap((lines) =>
      lines.map((line, at) => {
        const reshaped = damagedValue(JSON.parse(line), WORDS).map((one) => JSON.stringify(one));
        return fc.oneof(damagedText(line, WORDS), reshaped).map((one) => lines.with(at, one));
      }),
    );
    fuzz(fc.oneof(...damaged), (lines) => void follow(lines));
  });

  it("never takes a failure for a finish, whatever it gives as its reason", () => {
    fuzz(fc.tuple(pieceOf(WORDS), pieceOf(WORDS)), ([terminal_reason, error]) => {
      const events = [
        { type: "assistant", message: { model: "<synthetic>", content: [] }, error },
        { type: "result", is_error: true, terminal_reason },
      ];
      assert.equal(follow(events.map((event) => JSON.stringify(event)))?.kind, "failed");
    });
  });

  it("skips a reading whose time is no date", () => {
    const info = { status: "rejected", rateLimitType: "five_hour", resetsAt: 1e308 };
    const limit = JSON.stringify({ type: "rate_limit_event", rate_limit_info: info });
    const result = { type: "result", is_error: true, terminal_reason: "api_error" };
    const outcome = follow([limit, JSON.stringify({ ...result, api_error_status: 429 })]);
    assert.deepEqual(outcome, { kind: "rateLimited", because: "", resumesAtMs: null });
  });

  it("knows each wording of a refusal, and no other text", () => {
    const isRefusal = (tool_response: string) =>
      adviceAfter([{ tool_name: "Read", tool_response }], "read", null) !== undefined;
    const texts = [
      "<tool_use_error>Permission to read /a has been denied.",
      "File is in a directory that is denied by your permission settings.",
      "/a is outside the working folders,\nwhich --restricted keeps to.",
      "--restricted is outside of this text. Permission to fail was denied.",
    ];
    assert.deepEqual(texts.map(isRefusal), [true, true, true, false]);
  });

  it("drops an event over the limit as it streams, and reads the next", async () => {
    const start = '{"type":"system","subtype":"long","content":"';
    const rest = '"}\n{"type":"system","subtype":"next"}\n';
    const chunks = [start, ...Array.from({ length: 100 }, () => "x".repeat(100)), rest];
    const lines: string[] = [];
    const reader = { longestLine: 1000, onLines: (text) => lines.push(...text.split("\n")) };
    await readLines(Readable.from(chunks), reader, (text) => text);
    assert.ok(lines.every(({ length }) => length <= 2100));
    assert.deepEqual(lines.map(parseEvent), [undefined, { type: "system", subtype: "next" }]);
  });
});
