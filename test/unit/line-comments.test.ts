import assert from "node:assert/strict";
import { commentsMessage, lineNow } from "../../src/core/changes/line-comments";

describe("comments on lines", () => {
  it("follow their line to the nearest place that reads the same", () => {
    assert.equal(lineNow("a\nb\nc", 2, "new\na\nb\nc\nd\nb"), 3);
    assert.equal(lineNow("a\nb\nc", 2, "a\nB\nc"), undefined);
    assert.equal(lineNow("a\n\nc", 2, "\nother"), undefined, "one blank line is like any other");
  });

  it("stay inside a file whose reviewer named a line that it lacks", () => {
    assert.deepEqual([lineNow("a\nb", 0, "a\nb"), lineNow("a\nb", 99, "a\nb")], [1, 2]);
  });

  it("reach the builder as one list, in the order of the diff", () => {
    const message = commentsMessage([
      { path: "b.txt", line: 1, side: "before", quote: "", text: "Keep it.\nPlease." },
      { path: "a.txt", line: 10, side: "after", quote: "  ten", text: "Why?" },
    ]);
    assert.deepEqual(message.split("\n").slice(1), [
      '  1. a.txt:10, which reads "ten": Why?',
      "  2. b.txt:1 as it was before your change: Keep it.",
      "     Please.",
    ]);
  });
});
