import assert from "node:assert/strict";
import { indexText } from "../../src/core/learning/memory";

const note = (path: string, ...paragraphs: string[]) => {
  return { path, proof: "confirmed", text: ["# Cents", "Source: a:1", ...paragraphs].join("\n\n") };
};
const ADVICE = "## What to do instead";

describe("the index of notes that a builder gets", () => {
  it("holds every paragraph of a note's advice, and that of each addition", () => {
    const first = ["## Why", "Floats.", ADVICE, "Use cents.", "```sh\n# so\n```", "Round once."];
    const added = ["# Tax", "Source: b:1", "## What happened", "It broke.", ADVICE, "Tax last."];
    assert.equal(
      indexText([note("a.md", ...first, ...added)], 6000),
      "- a.md: Cents. Use cents. ```sh # so ``` Round once. Tax last.",
    );
  });

  it("takes all of a note that has no such heading", () => {
    assert.equal(indexText([note("a.md", "One.", "Two.")], 6000), "- a.md: Cents. One. Two.");
  });

  it("cuts advice short only to make room for other notes", () => {
    const notes = ["a.md", "b.md"].map((path) => note(path, ADVICE, "word ".repeat(100), "End."));
    const endings = (room: number) => {
      const index = indexText(notes, room);
      assert.ok(index.length <= room);
      return index.split("\n").map((line) => /(End\.|…|listed\.)$/.exec(line)[0]);
    };
    assert.deepEqual(endings(6000), ["End.", "End."]);
    assert.deepEqual(endings(900), ["End.", "…"]);
    assert.deepEqual(endings(400), ["…", "listed."]);
  });
});
