import assert from "node:assert/strict";
import { wrappedLines } from "../../src/core/text";

describe("a reason broken into lines", () => {
  it("keeps a word whole, however long", () => {
    assert.deepEqual(wrappedLines("It is in .millwright/config.yaml:12, and\nnot here.", 12), [
      "It is in",
      ".millwright/config.yaml:12,",
      "and not",
      "here.",
    ]);
  });

  it("still breaks a script that has no spaces", () => {
    assert.deepEqual(wrappedLines("税金を行ごとに丸める", 4), ["税金を行", "ごとに丸", "める"]);
  });
});
