import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as z from "zod";
import { keysOf } from "../../scripts/docs/keys";
import { REFERENCE_FILE, referencePage } from "../../scripts/docs/reference-page";
import { durationMs, oneOf } from "../../src/config/scalars";
import { mapping } from "../../src/config/yaml-file";

describe("the manual's reference", () => {
  it("is what the schemas and the program say today", async () => {
    const isCurrent = readFileSync(REFERENCE_FILE, "utf8") === (await referencePage());
    assert.ok(isCurrent, 'docs/reference.md is stale. Run "npm run docs".');
  });

  it("gives a key's type and default as you would write them", () => {
    const job = mapping({
      every: durationMs.prefault("5m").describe("How often."),
      mode: oneOf("ask", "land").describe("What then."),
    });
    const schema = mapping({ jobs: z.record(z.string(), job).default({}).describe("By name.") });
    assert.deepEqual(keysOf(schema).map(Object.values), [
      ["jobs", "mapping", "", "By name."],
      ["jobs.NAME.every", "duration", "`5m`", "How often."],
      ["jobs.NAME.mode", "`ask`, `land`", "Required", "What then."],
    ]);
  });

  it("refuses a key that has no description", () => {
    assert.throws(() => keysOf(mapping({ poll: durationMs })), /"poll" has no description/);
  });
});
