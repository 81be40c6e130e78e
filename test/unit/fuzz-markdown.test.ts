import assert from "node:assert/strict";
import fc from "fast-check";
import { memorySchema } from "../../src/config/project-config";
import { writeFault } from "../../src/core/learning/knowledge";
import { indexText, parseNote, shownText, storedText } from "../../src/core/learning/memory";
import { parsePlan } from "../../src/core/plans/table";
import { planMarkdown, prerequisites } from "../../src/core/plans/plan";
import { oneLine } from "../../src/core/text";
import { importPlan } from "../../src/engine/api/commands/plans";
import { fuzz, textOf } from "../support/fuzz";

describe("plans, fuzzed", () => {
  const markdown = textOf(
    [
      ["\n- [ ] ", "\n- [x] ", "\n1. ", "\n2. [ ] ", "\n# ", "\n## ", "\n### Task 2: ", "\n> "],
      ["\n  - after: ", "\n  - size: ", "\n  - criterion: ", "\nAcceptance criteria:", "\n---"],
      ["\n```", "\n~~~", "\n<!--", "-->", "1", "2", "small", "present: /(/ in a", "Word", "**"],
    ].flat(),
  );

  it("gives faults on real lines, or tasks that wait only for earlier ones", () => {
    fuzz(markdown, (text) => {
      const { plan, faults } = parsePlan(text);
      for (const { line } of faults) assert.ok(line >= 1 && line <= text.split(/\r\n?|\n/).length);
      if (faults.length > 0) return;
      assert.ok(plan.tasks.some(({ isTicked }) => !isTicked));
      const earlier = new Set<number>();
      for (const task of plan.tasks) {
        assert.ok(task.title !== "" && task.title === oneLine(task.title));
        assert.ok(prerequisites(plan, task).every((number) => earlier.has(number)));
        assert.ok(!earlier.has(task.number));
        earlier.add(task.number);
      }
    });
  });

  it("lets no text of a planner's add a task, hide one or change its details", () => {
    fuzz(fc.tuple(markdown, markdown), ([description, line]) => {
      const task = { title: "Task", phase: line, description, value: line, size: "small" as const };
      const lists = { patterns: [], allow: [], criteria: [] };
      const tasks = [[], [1]].map((after) => ({ ...task, ...lists, after }));
      const { plan, faults } = parsePlan(
        planMarkdown({ title: line, summary: description, tasks }),
      );
      const read = plan.tasks.map(({ after, size, criteria }) => [after, size, criteria]);
      assert.deepEqual(faults, []);
      assert.deepEqual(read, [
        [[], "small", []],
        [[1], "small", []],
      ]);
    });
  });

  const titles = (text: string) => parsePlan(text).plan.tasks.map(({ title }) => title);

  it("keeps a task whose title holds a word processor's soft break", () =>
    assert.deepEqual(titles("- [ ] One\u2028more\n- [ ] Two"), ["One more", "Two"]));

  it("closes a fence of any length, with one at least as long", () => {
    const fence = "~".repeat(100_000);
    assert.deepEqual(titles(`${fence}\n~~~\n- [ ] Quoted\n${fence}~\n- [ ] Real`), ["Real"]);
  });

  it("refuses a plan over 256 KB before it reads it", () => {
    const faults = (size: number) => importPlan.input.safeParse({ plan: "x".repeat(size) }).error;
    assert.equal(faults(256 * 1024), undefined);
    assert.match(String(faults(256 * 1024 + 1)), /limit of 256 KB/);
  });
});

describe("notes for the inbox, fuzzed", () => {
  const note = textOf(
    [
      ["\n# ", "\nSource: ", "\nsource:", "\nTags: ", "\n## What to do instead\n", "a.ts:1"],
      [" [confirmed]", "[UNCONFIRMED at 1]", "[confirmed", "[", "]", "`", ",", "Word", "  "],
    ].flat(),
  );

  it("lets no note call its own source confirmed", () => {
    fuzz(note, (typed) => {
      const text = storedText(`Source: a${typed}`);
      assert.doesNotMatch(text, /^source:.*\[(un)?confirmed[^\]\n]*\] *$/im);
      assert.doesNotMatch(parseNote(text).source, /\[confirmed/i);
      const shown = shownText({ path: "facts/a.md", text, proof: null });
      for (const line of shown.match(/^source:.*/gim) ?? []) assert.match(line, /\[unconfirmed\]$/);
    });
  });

  it("gives any note one line of the index", () => {
    fuzz(note, (typed) => {
      const index = indexText([{ path: "facts/a.md", text: storedText(typed), proof: "" }], 400);
      assert.match(index, /^- facts\/a\.md \[unconfirmed\]: \P{Cc}+$/u);
    });
  });

  it("takes the marks off a source, and leaves its other brackets", () => {
    assert.equal(storedText("Source: a[1] [confirmed at b]  [unconfirmed] "), "Source: a[1]");
    const spaced = `Source: a${" ".repeat(200_000)}b`;
    assert.equal(storedText(`${spaced} [confirmed]`), spaced);
  });

  it("refuses a note over 20,000 characters, and a note after the fiftieth", () => {
    const fault = (size: number, count: number) =>
      writeFault(memorySchema.parse({}), {
        path: "inbox/new.md",
        before: undefined,
        after: "x".repeat(size),
        paths: Array.from({ length: count }, (_, at) => `inbox/${at}.md`),
      })?.because;
    assert.equal(fault(20_000, 49), undefined);
    assert.match(fault(20_001, 0) ?? "", /20,000 characters/);
    assert.match(fault(1, 50) ?? "", /50 notes/);
  });
});
