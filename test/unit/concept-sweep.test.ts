import assert from "node:assert/strict";
import { conceptSweep } from "../../src/gates/concept-sweep/gate";
import { sweepFor } from "../../src/gates/concept-sweep/sweep";
import { vocabularyOf } from "../../src/gates/concept-sweep/vocabulary";
import { gateInput } from "../support/gate-input";

const names = (title: string, body = "", criteria: string[] = []) =>
  vocabularyOf({ title, body, criteria }).map(({ words }) => words.join(" "));

function inputFor(title: string, files: Record<string, string>) {
  const input = gateInput(files, files);
  return { ...input, assignment: { ...input.assignment, title } };
}

const uses = (name: string, count: number) => `use(${name});\n`.repeat(count);

describe("a task's vocabulary", () => {
  it("takes a name once, however it is written", () => {
    assert.deepEqual(names("Drop retryLimit", "Also RETRY_LIMIT, retry_limit and --retry-limit."), [
      "retry limit",
    ]);
  });

  it("takes a plain or hyphenated word only where it is marked as code", () => {
    assert.deepEqual(names("Make the timeout of read-only runs longer"), []);
    assert.deepEqual(names("Raise `timeout`, and drop the dry-run flag and --force"), [
      "timeout",
      "dry run",
      "force",
    ]);
  });

  it("takes the last part of a dotted name, and the flags of a command", () => {
    assert.deepEqual(names("Set `budget.taskUsd = 5` when `npm run build --watch` runs"), [
      "task usd",
      "watch",
    ]);
  });

  it("leaves out paths, addresses, examples, products and commands to run", () => {
    const body = "See src/retry_limit.py, https://example.com/someThing and use_it.ts.";
    const example = "```\nat readConfig (main.js)\n```";
    const criteria = ["run: npm run checkAll", "The pageSize is kept"];
    assert.deepEqual(names("Port it to TypeScript", `${body}\n${example}`, criteria), [
      "page size",
    ]);
  });
});

describe("the concept sweep", () => {
  it("searches nothing, and leaves no gap, for a task that names nothing", async () => {
    const filesWith = () => assert.fail("It searched.");
    const input = { ...inputFor("Make it faster", { "a.js": "faster();\n" }), filesWith };
    const { kind, notVerified } = await conceptSweep.judge(input);
    assert.deepEqual([kind, notVerified], ["passed", []]);
  });

  it("drops a common name, says so, and still sweeps a rare one", async () => {
    const common = Array.from({ length: 250 }, (_, at) => [`${at}.js`, uses("userId", 1)]);
    const files = { ...Object.fromEntries(common), "a.py": "IS_DRY_RUN = False\n" };
    const input = inputFor("Log userId under --dry-run", files);
    assert.deepEqual(await sweepFor(input), {
      swept: ["--dry-run"],
      tooCommon: ["userId"],
      places: [{ path: "a.py", line: 1, text: "IS_DRY_RUN = False" }],
    });
    assert.deepEqual((await conceptSweep.judge(input)).notVerified, [
      "Used in too many places to check: userId.",
      "No change and no reason for 1 place of --dry-run: a.py:1.",
    ]);
  });

  it("lists 40 places at most, and each name whole or not at all", async () => {
    const files = { "a.js": uses("oneA", 18) + uses("twoB", 18) + uses("threeC", 18) };
    const { places, tooCommon } = await sweepFor(inputFor("Merge oneA, twoB and threeC", files));
    assert.deepEqual([places.length, tooCommon], [36, ["threeC"]]);
  });
});
