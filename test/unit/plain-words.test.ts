import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { billingLabel, billingWords, FREE_ACCOUNT } from "../../src/core/billing-words";
import { checkout } from "../support/machine";

const SOURCES = [
  "src/cli",
  "src/core",
  "src/demo",
  "src/engine",
  "src/sessions",
  "src/telegram",
  "src/vscode",
  "webview-ui",
];

/** Names in commands, files and JSON are single lower-case words, which none of these matches. */
const JARGON = [
  /Hear a Board|The board sits|As built|The answer reaches|On the \S+ route|Weighing an? /,
  /["`>](Proceedings|Specify|Refine|Amend|Amended|Debts|Backlog)\b/,
  /\b([Tt]he|[Aa]n?) (errand|librarian|retrospector)\b(?! left it here)/,
  /[Bb]illed to \$?\{/,
];

/** These write prompts and feedback for agents, or the source that a note cites. */
const MAY_SAY_OPERATOR = [
  "src/cli/boundaries.ts",
  "src/core/changes/losses.ts",
  "src/core/workflows/prompt.ts",
  "src/engine/api/commands/memory.ts",
  "src/engine/api/commands/votes.ts",
  "src/engine/work/flow/handover.ts",
  "src/engine/work/take-over/programs.ts",
  "src/engine/work/verdicts.ts",
  "src/sessions/runners/acp/conversation.ts",
  "src/sessions/runners/claude/advice.ts",
  "src/sessions/runners/claude/conversation.ts",
];

/** It reads the source without its comments, so it misses a word that is put together at run time. */
function linesWith(patterns: RegExp[], except: string[]): string[] {
  const files = SOURCES.flatMap((folder) =>
    readdirSync(join(checkout, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => /\.tsx?$/.test(name))
      .map((name) => `${folder}/${name.replaceAll("\\", "/")}`),
  );
  assert.ok(files.length > 100);
  return files
    .filter((file) => !except.includes(file))
    .flatMap((file) =>
      readFileSync(join(checkout, file), "utf8")
        .split("\n")
        .filter((line) => !/^\s*(\/\/|\{?\/?\*)/.test(line))
        .filter((line) => patterns.some((pattern) => pattern.test(line)))
        .map((line) => `${file}: ${line.trim()}`),
    );
}

describe("the words on screen", () => {
  it("leave out those that meant nothing to a new user", () => {
    assert.deepEqual(linesWith(JARGON, ["src/core/billing-words.ts"]), []);
  });

  it('say "you", and "the operator" only to an agent', () => {
    assert.deepEqual(linesWith([/the operator\b/i], MAY_SAY_OPERATOR), []);
  });

  it("bill nobody for a free channel", () => {
    assert.equal(billingLabel(`${FREE_ACCOUNT} at localhost`), "Free of charge at localhost");
    assert.equal(billingWords("your Claude subscription"), "billed to your Claude subscription");
  });
});
