import assert from "node:assert/strict";
import { conflictMarkers } from "../../src/gates/conflict-markers";
import { review } from "../../src/gates/review/gates";

const file = (path, ...lines) => ({
  path,
  status: "added",
  patch: ["@@ -0,0 +1 @@", ...lines.map((line) => `+${line}`)].join("\n"),
});

const input = (files, { output = null, allow = [] } = {}) => ({
  assignment: { id: 1, title: "T", body: "", criteria: ["It adds up"], allow, messages: [] },
  report: null,
  rules: { checks: {} },
  earlier: { findings: [], isUntouched: false },
  diff: async () => files,
  results: output ? [{ kind: "agents", replies: [{ output }] }] : [],
});

describe("the gates", () => {
  it("takes a heading's underline for no conflict marker, and honours a permission", async () => {
    const marked = [file("a.md", "<<<<<<< ours")];
    assert.equal(
      (await conflictMarkers.judge(input([file("a.md", "Title", "=======")]))).kind,
      "passed",
    );
    assert.equal((await conflictMarkers.judge(input(marked))).kind, "failed");
    assert.equal(
      (await conflictMarkers.judge(input(marked, { allow: ["conflict-markers:a.md"] }))).kind,
      "passed",
    );
  });

  it("does not take an approval that lists a finding or an unmet criterion", async () => {
    const approvals = [
      { verdict: "APPROVED", findings: [{ path: "a", line: 1, problem: "It leaks." }] },
      { verdict: "APPROVED", findings: [], criteria: [{ id: 1, met: false }] },
    ];
    for (const output of approvals) {
      assert.match(
        (await review.judge(input([file("a", "x")], { output }))).because,
        /It leaks|It adds up/,
      );
    }
  });

  it("refuses a diff too large to review, and names a lock file in place of showing it", async () => {
    const huge = "x".repeat(500_000);
    assert.match((await review.judge(input([file("a.js", huge)]))).because, /400000 at most/);
    const [{ prompt }] = (
      await review.judge(input([file("web/yarn.lock", huge), file("a.js", "shown")]))
    ).requests;
    assert.match(prompt, /- web\/yarn\.lock[^]*\+shown/);
    assert.ok(prompt.length < 1000);
  });
});
