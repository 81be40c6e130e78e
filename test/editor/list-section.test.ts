import assert from "node:assert/strict";
import { CRITERIA, listSection, takeList } from "../../src/vscode/documents/list-section";

describe("the list at the end of a description", () => {
  it("is read however it was saved", () => {
    const text = "Body.\r\n\r\n### acceptance Criteria:\r\n\r\n* [ ] One \r\n\r\n2. Two\r\n-\r\n";
    assert.deepEqual(takeList(text, CRITERIA), { rest: "Body.", items: ["One", "Two"] });
  });

  it("stays in the description when more than one-line items follow", () => {
    const text = "Body.\n\n## Acceptance criteria\n\n- One\n  and more\n\n## Notes";
    assert.deepEqual(takeList(text, CRITERIA), { rest: text });
  });

  it("leaves a description's own list of that name alone", () => {
    const body = listSection(CRITERIA, ["Quoted"]);
    const text = `${body}\n\n${listSection(CRITERIA, [])}`;
    assert.deepEqual(takeList(text, CRITERIA), { rest: body, items: [] });
  });
});
