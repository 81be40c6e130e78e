import assert from "node:assert/strict";
import { selected, selectionOf } from "../../src/core/plans/selection";
import { criteriaOfTask, filed, leftOut, planOf, refusalOf } from "../support/lists";

describe("a to-do list", () => {
  const styles = {
    "bare boxes": "[ ] Wrap\n[x] Price\n[ ] Label",
    "a word processor's signs": "☐ Wrap\n☑ Price\n☐ Label",
    "pasted bullets": "•\u00A0Wrap\n•\u00A0~~Price~~\n•\u00A0Label",
    "words for done": "- Wrap\n- DONE: Price\n- Weigh (done)\n- Count ✅\n- Label",
    labels: "To do:\n- Wrap\n- Label\n\nDone:\n- Price",
    "items as sections": "- Shop:\n  - Wrap\n  - Label\n- Done\n  - Price",
    "a dated heading": "## Next\n- Wrap\n- Label\n## Done in 2024\n- Price",
    "a released version": "# Roadmap\n## v1 (released)\n- Price\n## v2\n- Wrap\n- Label",
    "German headings": "## Offen\n- Wrap\n- Label\n## Erledigt\n- Price",
    "an empty box at its end": "- [ ] Wrap\n- [ ] Label\n- [ ]\n",
  };
  for (const [style, text] of Object.entries(styles)) {
    it(`gives only what is open, with ${style}`, () => {
      assert.deepEqual(filed(text), ["Wrap", "Label"]);
      assert.deepEqual(leftOut(text), {});
    });
  }

  it("names every open item that it does not file", () => {
    const text = `# TODO
Add a note to every gift.
- [ ] Wrap
- Weigh
- [x] Price
  - [ ] Price the bow
- [ ] WONTFIX: Cards
## Blocked
- [ ] Stamps
## Stock
> - [ ] Count
`;
    assert.deepEqual(filed(text), ["Wrap"]);
    assert.deepEqual(leftOut(text), {
      "Add a note to every gift.": "It is not written as the file's tasks are.",
      Weigh: "It is not written as the file's tasks are.",
      "Price the bow": "It stands under an item that is done.",
      "WONTFIX: Cards": "It says that it is not to be done.",
      Stamps: 'It stands under "Blocked".',
      Stock: "It is a heading, and no task.",
      "> - [ ] Count": "It is in a quotation or a table.",
    });
  });

  it("names the open rows of a table", () => {
    const text = "- [ ] Wrap\n\n| Task | Status |\n|--|--|\n| Label | To do |\n| Price | Done |";
    assert.deepEqual(Object.keys(leftOut(text)), ["| Label | To do |"]);
  });

  it("keeps a task's list of details as its description, and its criteria", () => {
    const text = "- Support papers:\n  - red\n  - Acceptance criteria:\n    - It is neat";
    assert.deepEqual(filed(text), ["Support papers:"]);
    assert.deepEqual(criteriaOfTask(text, "Support papers:"), ["It is neat"]);
  });

  it("takes boxes under Verification for work only if the rest has boxes too", () => {
    const checks = "## Verification\n- [ ] Try it";
    assert.deepEqual(filed(`## Shop\n- [ ] Wrap\n${checks}`), ["Wrap", "Try it < Wrap"]);
    assert.deepEqual(filed(`## 1. Wrap\n${checks}`), ["Wrap"]);
    assert.match(leftOut(`## 1. Wrap\n${checks}`)["Try it"], /a check and no task/);
  });

  it("is refused if its tasks could be either its headings or their items", () => {
    const text = "# Shop\n## Add wrapping\n- red paper\n## Receipts\n- show the fee";
    assert.match(refusalOf(text), /^Line 2: the tasks could be headings .* or the items/);
  });

  it("lets a range pass over a held task, and a number choose it", () => {
    const plan = planOf("- [ ] Cut\n- [ ] Fold (cancelled)\n- [x] Glue\n- [ ] Send");
    const titles = (only: string) => [...selected(plan, only).tasks].map(({ title }) => title);
    assert.deepEqual(titles("1-4"), ["Cut", "Send"]);
    assert.deepEqual(titles("2,4"), ["Fold (cancelled)", "Send"]);
    assert.equal(selected(plan, "1,3").empty, "3");
    assert.equal(selectionOf(plan, plan.tasks), "1-4");
  });
});
