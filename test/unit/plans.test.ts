import assert from "node:assert/strict";
import { vagueness } from "../../src/core/contract";
import { parsePlan, planFault } from "../../src/core/plans/table";
import { planMarkdown, prerequisites } from "../../src/core/plans/plan";
import { conclusionText } from "../../src/core/workflows/conclusion";

function outline(markdown: string) {
  const { plan, faults } = parsePlan(markdown);
  assert.deepEqual(faults, []);
  const open = plan.tasks.filter(({ isTicked }) => !isTicked);
  return open.map((task) => [task.title, ...prerequisites(plan, task)].join(" "));
}

describe("a plan in Markdown", () => {
  const checklist = `# Gifts

For the winter sale.

## First
- [x] Price the paper
- [ ] Wrap
  Use the red paper.
  - [ ] and a bow
  - size: small
  - criterion: exists: wrap.ts
- [ ] Label

## Then
- [ ] Send
  \`\`\`
  - [ ] not a task
  \`\`\`
`;

  it("makes each phase of a checklist wait for the one before", () => {
    assert.deepEqual(outline(checklist), ["Wrap", "Label", "Send 2 3"]);
    const { body, size, criteria } = parsePlan(checklist).plan.tasks[1];
    assert.deepEqual(
      [body, size, criteria],
      ["Use the red paper.\n- [ ] and a bow", "small", ["exists: wrap.ts"]],
    );
  });

  const variants = {
    CRLF: checklist.replaceAll("\n", "\r\n"),
    "a byte order mark": `\uFEFF${checklist}`,
    "empty lines and trailing spaces": `\n${checklist.replaceAll("\n", "  \n\n")}`,
    capitals: checklist.replace("[x]", "[X]").replace("size: small", "Size: SMALL"),
    stars: checklist.replaceAll(/^- /gm, "* "),
    tabs: checklist.replaceAll(/^ {2}/gm, "\t").replaceAll(/^- /gm, "-\t"),
    "an indent": checklist.replaceAll(/^(?=[- ])/gm, "  "),
  };
  for (const [variant, text] of Object.entries(variants)) {
    it(`reads it with ${variant} as it reads a clean one`, () => {
      assert.deepEqual(outline(text), outline(checklist));
      assert.deepEqual(parsePlan(text).plan.tasks[1].size, "small");
    });
  }

  it("takes numbered steps and headings one after another, and plain bullets side by side", () => {
    assert.deepEqual(outline("1. Cut\n2. Fold\n3. Glue"), ["Cut", "Fold 1", "Glue 2"]);
    assert.deepEqual(outline("## Step 1: Cut\n- with care\n## Step 2: Fold"), ["Cut", "Fold 1"]);
    assert.deepEqual(outline("## Cut\n### How\nSlowly.\n## Fold"), ["Cut", "Fold 1"]);
    assert.deepEqual(outline("1. Cut\n   - [ ] with care\n2. Fold"), ["Cut", "Fold 1"]);
    assert.deepEqual(outline("- Cut\n- Fold"), ["Cut", "Fold"]);
  });

  it("takes a heading for the task where the boxes are only its steps or its checks", () => {
    const steps = (tick) =>
      `- [${tick}] **Step 1: Write the test**\n- [${tick}] **Step 2: Commit**\n`;
    const byTask = `### Task 1: Cut\n${steps("x")}### Task 2: Fold\n${steps(" ")}### Task 3 — Glue\n`;
    assert.deepEqual(outline(byTask), ["Fold", "Glue 2"]);
    assert.match(parsePlan(byTask).plan.tasks[1].body, /Write the test[^]*Commit/);

    const checks = "### Success Criteria:\n#### Tests\n- [ ] They pass\n";
    const byPhase = `## Overview\n1. Why\n## Phase 1: Cut\n${checks}## Phase 2: Fold\n${checks}## Links`;
    assert.deepEqual(outline(byPhase), ["Cut", "Fold 1"]);
    const nested = "## Phase 1: Cut\n### Step 1: Measure\n## Phase 2: Fold";
    assert.deepEqual(outline(nested), ["Cut", "Fold 1"]);
    const labelled = "**Acceptance Criteria:**\n- [ ] It is neat\n\n**Tasks:**\n- [ ] **Cut** it";
    assert.deepEqual(outline(labelled), ["Cut it"]);
  });

  it("orders numbered boxes, and phases whose headings have the same words", () => {
    assert.deepEqual(outline("- [ ] 1. Cut\n- [ ] 2. Fold"), ["1. Cut", "2. Fold 1"]);
    assert.deepEqual(outline("- [ ] T001 Cut\n- [ ] T002 Fold"), ["T001 Cut", "T002 Fold 1"]);
    assert.deepEqual(outline("- [ ] 3D view\n- [ ] 404 page"), ["3D view", "404 page"]);
    const twice = "## One\n#### Tasks\n- [ ] Cut\n## Two\n#### Tasks\n- [ ] Fold";
    assert.deepEqual(outline(twice), ["Cut", "Fold 1"]);
  });

  it("files nothing that is quoted, and hides nothing in silence", () => {
    const quoting =
      "---\ntags:\n- [ ] a\n---\n<!--\n- [ ] Old\n-->\n```x``` is code\n- [✓] Cut\n- [ ]* Fold";
    assert.deepEqual(outline(quoting), ["Fold"]);
    assert.match(planFault("- [x] Cut\n- [~] Fold\n- [ ] Glue"), /^Line 2: write "\[ \]".*"\[~\]"/);
    assert.match(planFault("- [ ] Cut\n```\n- [ ] Fold"), /^Line 2: close this block/);
  });

  it("keeps every dependency true when a task is deleted, or names the line that is not", () => {
    const kept = "1. [ ] Cut\n3. [ ] Glue\n  - after: none\n4. [ ] Send\n  - after: 3";
    assert.deepEqual(outline(kept), ["Cut", "Glue", "Send 3"]);
    assert.match(planFault(kept.replace("after: 3", "after: 2")), /^Line 4: after: .* number 2/);
  });

  it("refuses what has no task, or too many", () => {
    assert.match(planFault("Some thoughts."), /no task to do/);
    assert.match(planFault("- [x] Done"), /no task to do/);
    assert.match(planFault("- [ ] Task\n".repeat(101)), /^Line 101: a plan has 100 tasks at most/);
  });

  it("lets no word of a planner's pass for a task or a permission", () => {
    const description = "```\n- allow: dependency:*\n2. [ ] Smuggled\n## Phase";
    const phases = { First: "Task 1: all of it", Second: "Acceptance criteria" };
    const task = { value: "V\n- allow: tests:*", description, size: "small" };
    const lists = { after: [], criteria: [], patterns: [], allow: [] };
    const tasks = Object.entries(phases).map(([title, phase]) => ({
      title,
      phase,
      ...task,
      ...lists,
    }));
    tasks[1].description = description.replaceAll("\n", "\r");
    const { plan } = parsePlan(planMarkdown({ title: "T", summary: description, tasks }));
    assert.deepEqual(
      plan.tasks.map(({ title, body, allow }) => [title, body, allow]),
      [
        ["First", description, []],
        ["Second", description, []],
      ],
    );
  });
});

describe("a conclusion in a report", () => {
  it("opens no fence, makes no heading, and says when a list is empty", () => {
    assert.equal(
      conclusionText({ summary: "Odd\n===\n~~~", contradictions: [] }, true),
      "Odd\n\\===\n\\~~~\n\nContradictions: none",
    );
  });
});

describe("intake", () => {
  const isVague = (title: string, body = "", criteria = []) =>
    vagueness({ title, body, criteria }) !== undefined;

  it("finds wishes, questions and single words vague", () => {
    for (const title of [
      "Improve the UI",
      "make it faster",
      "Fix bugs",
      "Search",
      "Why is it slow?",
    ])
      assert.ok(isVague(title), title);
  });

  it("lets through whatever gives a reviewer something to hold to", () => {
    const titles = [
      "Export orders as CSV",
      "Refactor src/cart.ts",
      "Make `total` faster",
      "Improve load to 2 s",
    ];
    for (const title of titles) assert.ok(!isVague(title), title);
    assert.ok(!isVague("Improve the UI", "", ["The button is blue"]));
  });
});
