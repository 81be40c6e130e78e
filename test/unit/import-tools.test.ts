import assert from "node:assert/strict";
import { readList } from "../../src/core/plans/table";
import { criteriaOfTask, filed, leftOut, planOf, refusalOf } from "../support/lists";

const MILLWRIGHT = `# Gifts

1. [ ] Cut
    - criterion: run: npm test
2. [ ] Label
    - after: none
3. [ ] Send
    - after: 1, 2
`;

const TODO = `# TODO

## Next

- Wrap gifts
- Label gifts

## Done

- Price the paper

## Won't do

- Sell cards
`;

const CLAUDE = `# Plan: Wrap gifts

## Context

1. Shoppers ask for it.
2. It sells paper.

## Changes

### 1. Add the price

### 2. Show the choice

## Verification

1. Run the tests.
`;

const SPEC_KIT = `# Tasks: Gifts

## Phase 1: Setup

- [X] T001 Folder
- [ ] T002 Table

## Phase 2: Story

- [ ] T003 [P] [US1] Paper
- [ ] T004 [P] [US1] Bow
- [ ] T005 [P] Card
- [ ] T006 Service

## Dependencies

- T003 blocks T005

## Notes

- [P] tasks touch different files
- [ ] Every story has a test
`;

const KIRO = `# Implementation Plan

- [x] 1. Setup
- [ ] 2. Models
  - [ ] 2.1 Paper (P)
    - _Requirements: 1.1_
  - [-] 2.2 Bow (P)
- [ ]* 3. Tests
`;

const OPEN_SPEC = `## 1. Store

- [x] 1.1 Table
- [ ] 1.2 Query

## 2. Verification

- [ ] 2.1 Tests
`;

const BACKLOG = `---
id: TASK-7
title: 'Wrap: any gift'
status: To Do
assignee: @ann
dependencies:
  - TASK-3
---

## Description

Use the red paper.

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 It has a bow
- [ ] #2 run: is no command
<!-- AC:END -->
`;

const TASK_MASTER = JSON.stringify(
  {
    spring: { tasks: [{ id: 1, title: "Eggs", status: "pending" }] },
    master: {
      tasks: [
        { id: 1, title: "Table", status: "done" },
        { id: 2, title: "Send", status: "pending", dependencies: [1, 3], testStrategy: "It goes" },
        {
          id: 3,
          title: "Wrap",
          status: "in-progress",
          subtasks: [
            { id: 1, title: "Cut", status: "pending" },
            { id: 2, title: "Fold", status: "pending", dependencies: [1] },
          ],
        },
        { id: 4, title: "Cards", status: "deferred" },
        { id: 5, title: "Stamps", status: "pending", dependencies: ["4"] },
      ],
    },
  },
  null,
  2,
);

const bead = (id: string, title: string, links: Record<string, string> = {}, own = {}) => {
  const dependencies = Object.entries(links).map(([type, to]) => ({ type, depends_on_id: to }));
  const issue = { id, title, status: "open", issue_type: "task", dependencies, ...own };
  return `${JSON.stringify(issue)}\n`;
};

const BEADS = [
  bead("g-1", "Send", { blocks: "g-2" }, { acceptance_criteria: "- It goes\n- It is paid" }),
  bead("g-2", "Wrap", { "parent-child": "g-3", related: "g-5" }),
  bead("g-3", "Gifts", {}, { issue_type: "epic" }),
  bead("g-4", "Table", {}, { status: "closed" }),
  bead("g-5", "Crash", { blocks: "g-4" }, { priority: 0 }),
].join("");

const lists: [format: string, text: string, tasks: string[], left: Record<string, string>][] = [
  ["a Millwright plan", MILLWRIGHT, ["Cut", "Label", "Send < Cut, Label"], {}],
  [
    "a to-do list",
    TODO,
    ["Wrap gifts", "Label gifts"],
    { "Sell cards": `It stands under "Won't do".` },
  ],
  ["a Claude Code plan", CLAUDE, ["Add the price", "Show the choice < Add the price"], {}],
  [
    "spec-kit's tasks",
    SPEC_KIT,
    [
      "T002 Table",
      "T003 Paper < T002 Table",
      "T004 Bow < T002 Table",
      "T005 Card < T002 Table, T003 Paper",
      "T006 Service < T003 Paper, T004 Bow, T005 Card",
    ],
    { "Every story has a test": 'It stands under "Notes".' },
  ],
  [
    "Kiro's tasks",
    KIRO,
    ["2.1 Paper", "2.2 Bow", "3. Tests < 2.1 Paper, 2.2 Bow"],
    { "2. Models": "Its subtasks stand for it." },
  ],
  ["OpenSpec's tasks", OPEN_SPEC, ["1.2 Query", "2.1 Tests < 1.2 Query"], {}],
  ["a Backlog.md task", BACKLOG, ["Wrap: any gift"], {}],
  [
    "Task Master's tasks",
    TASK_MASTER,
    ["Cut", "Fold < Cut", "Send < Cut, Fold"],
    {
      Wrap: "Its subtasks stand for it.",
      Cards: 'Its status is "deferred".',
      Stamps: 'It waits for "Cards", which is left out.',
      Eggs: 'It belongs to another tag, "spring".',
    },
  ],
  [
    "Beads' issues",
    BEADS,
    ["Crash", "Wrap", "Send < Wrap"],
    { Gifts: "Its subtasks stand for it." },
  ],
];

const variants: Record<string, (text: string) => string> = {
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "a byte order mark": (text) => `\uFEFF${text}`,
  "stray spaces and lines": (text) => `\n${text.replaceAll("\n", " \n")}\n`,
  "a chat's fence": (text) => `\`\`\`${text[0] === "{" ? "json" : "markdown"}\n${text}\n\`\`\`\n`,
  "a terminal's colours": (text) => text.replaceAll(/^.+$/gm, "\u001B[32m$&\u001B[0m"),
};

describe("the lists of other tools", () => {
  for (const [format, text, tasks, left] of lists) {
    it(`reads ${format} in order, and names what it leaves out`, () => {
      assert.equal(readList(text).format, format);
      assert.deepEqual(filed(text), tasks);
      assert.deepEqual(leftOut(text), left);
    });

    it(`reads ${format} alike however it was saved or pasted`, () => {
      for (const [name, vary] of Object.entries(variants)) {
        assert.deepEqual(filed(vary(text)), tasks, name);
        assert.deepEqual(leftOut(vary(text)), left, name);
      }
    });
  }

  it("keeps acceptance criteria, and makes no command of another tool's words", () => {
    assert.deepEqual(criteriaOfTask(MILLWRIGHT, "Cut"), ["run: npm test"]);
    assert.deepEqual(criteriaOfTask(TASK_MASTER, "Send"), ["It goes"]);
    assert.deepEqual(criteriaOfTask(BEADS, "Send"), ["It goes", "It is paid"]);
    const criteria = ["It has a bow", '"run: is no command"'];
    assert.deepEqual(criteriaOfTask(BACKLOG, "Wrap: any gift"), criteria);
  });

  it("takes a Backlog.md task's id, dependencies and status from its front matter", () => {
    const [{ id, afterIds, body }] = planOf(BACKLOG).tasks;
    assert.deepEqual([id, afterIds], ["task-7", ["task-3"]]);
    assert.match(body, /Use the red paper/);
    assert.deepEqual(filed(BACKLOG.replace("To Do", "Done")), []);
  });

  it("follows Kiro's graph of waves where it has one", () => {
    const waves = JSON.stringify({ waves: [{ tasks: ["2.2", "3"] }, { tasks: ["2.1"] }] });
    const text = `${KIRO}\n## Task Dependency Graph\n\n\`\`\`json\n${waves}\n\`\`\`\n`;
    assert.deepEqual(filed(text), ["2.2 Bow", "3. Tests", "2.1 Paper < 2.2 Bow, 3. Tests"]);
  });

  it("holds issues that wait for each other", () => {
    const circle = bead("g-1", "Hen", { blocks: "g-2" }) + bead("g-2", "Egg", { blocks: "g-1" });
    const because = "Its dependencies lead back to itself.";
    assert.deepEqual(leftOut(circle), { Hen: because, Egg: because });
  });

  it("refuses JSON that is broken or of another kind, with the cause", () => {
    assert.match(refusalOf(`${BEADS}<<<<<<< HEAD\n`), /^Line 6: it is not valid JSON/);
    assert.match(refusalOf('{"tasks":[{"id":1}]}'), /tasks\.0\.title/);
    assert.match(refusalOf('{"tasks":[{"label":"build"}]}'), /JSON, but neither Task Master/);
    assert.match(refusalOf("\n"), /it is empty/);
  });
});

describe("a Claude Code plan", () => {
  const plan = (middle: string) => `# Plan: Wrap gifts\n## Context\nWhy.\n${middle}`;

  it("is one task if it is divided by file, since one file's edit cannot land alone", () => {
    const text = plan("## Changes\n### `src/cart.ts`\nAdd a fee.\n### `src/till.ts`\nShow it.");
    assert.deepEqual(filed(text), ["Wrap gifts"]);
    assert.match(planOf(text).tasks[0].body, /Add a fee[^]*Show it/);
  });

  it("is known by its folder, at any depth", () => {
    const text = "# Wrap gifts\n## Paper\nRed.\n- thick\n## Bow\nGold.";
    assert.deepEqual(filed(text, "shop/.claude/plans/winter"), ["Wrap gifts"]);
  });

  it("keeps a numbered step that starts with no verb, among others that do", () => {
    const text = plan("## Design\n### 1. Add a fee\n### 2. New receipt line");
    assert.deepEqual(filed(text), ["Add a fee", "New receipt line < Add a fee"]);
  });

  it("files its steps, and not the checklist after them", () => {
    const text = plan("## Steps\n### Step 1: Cut\n### Step 2: Fold\n## Launch\n- [ ] It is neat");
    assert.deepEqual(filed(text), ["Cut", "Fold < Cut"]);
    assert.deepEqual(Object.keys(leftOut(text)), ["It is neat"]);
  });

  it("names the sections that its boxes do not cover", () => {
    const text = plan("## Receipts\nThey show the fee.\n## Tasks\n- [ ] Cut");
    assert.deepEqual(filed(text), ["Cut"]);
    assert.deepEqual(Object.keys(leftOut(text)), ["Receipts"]);
  });
});
