import assert from "node:assert/strict";
import { filledTemplate, tidyTemplate } from "../../src/core/pull-requests/template";

const answers = { summary: "SUMMARY", closes: "Closes #7", testing: "EVIDENCE" };

const filled = (template: string, builder = {}, own = answers) =>
  filledTemplate(tidyTemplate(template), own, { sections: [], ticked: [], ...builder });

describe("a template for pull requests", () => {
  it("gets each answer once, under the heading that asks for it, however it is saved", () => {
    const template =
      "---\nname: Usual\n---\n## Type of change\n# DESCRIPTION\n<!--\n## Tests\n-->\n## Why\n**Related issues:**\n### How was it tested?\n";
    for (const text of [template, `\uFEFF${template.replaceAll("\n", "\r\n")}`])
      assert.deepEqual(filled(text), {
        text: "## Type of change\n\n# DESCRIPTION\n<!--\n## Tests\n-->\n\nSUMMARY\n\n## Why\n\n**Related issues:**\n\nCloses #7\n\n### How was it tested?\n\nEVIDENCE",
        left: { summary: "", closes: "", testing: "" },
      });
  });

  it("leaves over what it has no place for", () => {
    assert.deepEqual(filled("Thank you!"), { text: "Thank you!", left: answers });
    assert.deepEqual(filled(""), { text: "", left: answers });
  });

  it("takes the builder's answers for its summary, and beside the evidence", () => {
    const sections = [
      { heading: "summary", text: "OWN" },
      { heading: "## Testing", text: "BY HAND" },
      { heading: "Made up", text: "ELSE" },
    ];
    const { text } = filled("## Summary\n## Testing", { sections });
    assert.equal(text, "## Summary\n\nOWN\n\n## Testing\n\nBY HAND\n\nEVIDENCE");
  });

  it("has no box ticked that only a person can answer", () => {
    const ticked = ["bug fix", "I have signed the CLA"];
    const { text } = filled("- [ ] **Bug fix**\n- [ ] Feature\n- [ ] I have signed the CLA", {
      ticked,
    });
    assert.equal(text, "- [x] **Bug fix**\n- [ ] Feature\n- [ ] I have signed the CLA");
  });

  it("leaves an example in a comment alone, and so the comment closed", () => {
    const { text, left } = filled("<!-- Link it, like this:\nCloses #123 -->");
    assert.deepEqual([text.endsWith("123 -->"), left.closes], [true, "Closes #7"]);
  });

  it("closes no issue with its own example", () => {
    assert.equal(filled("Fixes #123").text, "Closes #7");
    assert.doesNotMatch(filled("Fixes #123", {}, { ...answers, closes: "" }).text, /#\d/);
  });
});
