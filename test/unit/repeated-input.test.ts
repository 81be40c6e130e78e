// Each input repeats the one thing that would make a careless pattern quadratic, and so never end.
import assert from "node:assert/strict";
import { parseSettings } from "../../src/config/settings";
import { parseNote, storedText } from "../../src/core/learning/memory";
import { parsePlan } from "../../src/core/plans/table";
import { adviceAfter } from "../../src/sessions/runners/claude/advice";
import { parseEvent } from "../../src/sessions/runners/claude/events";
import { narrate } from "../../src/sessions/runners/claude/narration";

/** Just under the limit of a plan and of a config. */
const SIZE = 240 * 1024;
const run = (piece: string, size = SIZE) => piece.repeat(size / piece.length);

describe("parsers, on long repetition", () => {
  it("reads an agent's events", () => {
    const content = [{ type: "tool_result", content: run(" (file state is current", 10 * SIZE) }];
    const event = parseEvent(JSON.stringify({ type: "user", message: { content } }));
    assert.equal(narrate(event, "/repo").length, 1);
    const call = { tool_name: "Read", tool_response: run("it is outside of ", 10 * SIZE) };
    assert.doesNotThrow(() => adviceAfter([call], "read", null));
    assert.equal(parseEvent(run("[", SIZE / 2) + run("]", SIZE / 2)), undefined);
  });

  it("reads settings", () => {
    const names = Array.from({ length: 6000 }, (_, at) => `n${at}`);
    const rows = (row: (name: string) => string) => names.map(row).join("\n");
    const models = `models:\n${rows((name) => `  ${name}: {channel: claude, id: a}`)}`;
    assert.doesNotThrow(() => parseSettings("settings.yaml", models));
    const aliases = `a:\n${rows((name) => `- &${name} 1\n- *${name}`)}`;
    assert.throws(() => parseSettings("settings.yaml", aliases), /settings\.yaml/);
  });

  it("reads a plan", () => {
    const count = (text: string) => parsePlan(text).plan.tasks.length;
    const faultWith = (rows: number) =>
      parsePlan(`1. [ ] One\n2. [ ] Two\n${"  - after: 1\n".repeat(rows)}`).faults[0].message;
    assert.match(faultWith(9990), /an item has 1,000 lines at most/);
    assert.match(faultWith(18_000), /a plan has 10,000 lines at most/);
    assert.equal(count(`- [ ] One\n${run("`")} and \``), 1);
    assert.equal(count(`- [ ]${run(" ")}One\u2028Two`), 1);
  });

  it("reads a note", () => {
    for (const source of [`a${run(" [confirmed]")}b`, `a${run(" [confirmed")}`])
      assert.match(parseNote(storedText(`Source: ${source}`)).source, /^a/);
  });
});
