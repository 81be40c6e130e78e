import assert from "node:assert/strict";
import { guidesFor } from "../../src/core/guidance/guidance";
import { GOES_ON, isWorthResuming } from "../../src/core/workflows/resuming";
import { WaitingGuides } from "../../src/sessions/runners/claude/guidance";
import { withoutEarlierUse } from "../../src/sessions/runners/claude/usage";
import { findDenials } from "../../src/sessions/sandbox/denials";
import { sandboxPolicy } from "../../src/sessions/sandbox/policy";

const HOUR_MS = 3_600_000;

describe("resuming a builder", () => {
  const past = (kind: string, input = 1000, more = {}) => ({
    outcome: { kind, because: "It was killed by SIGKILL." } as never,
    billing: "metered" as const,
    tokens: { input, output: 0, cacheRead: 0, cacheWrite: 0 },
    endedAtMs: 0,
    routing: "",
    ...more,
  });

  it("is for a cached session after a round, and for any after a limit or a crash", () => {
    const afterRound = (atMs: number) => isWorthResuming([past("finished")], [], false, atMs);
    assert.deepEqual([afterRound(1000), afterRound(HOUR_MS)], [true, false]);
    for (const kind of ["rateLimited", "lost", "failed"])
      assert.ok(isWorthResuming([past(kind)], [], true, 5 * HOUR_MS), kind);
  });

  it("is not for one that is stuck, or whose own history is long", () => {
    const resumes = (...sessions) => isWorthResuming(sessions, [], true, 0);
    const capped = { outcome: { kind: "failed", because: "It reached its cap on turns." } };
    assert.equal(resumes(past("failed"), past("failed")), false);
    assert.equal(resumes(past("failed", 1, capped)) || resumes(past("overBudget")), false);
    assert.equal(resumes(past("lost", 130_000), past("lost", 1, { routing: GOES_ON })), false);
    assert.equal(resumes(past("lost", 130_000), past("lost")), true);
  });

  it("charges each of its turns, and none of the session before", () => {
    const asOwn = withoutEarlierUse();
    const costs = [0.5, 0.25].map((costUSD) => {
      const since = { model_usage_since_last_result: { sonnet: { costUSD } } };
      return asOwn({ type: "result", is_error: false, total_cost_usd: 9, ...since })[
        "total_cost_usd"
      ];
    });
    assert.deepEqual(costs, [0.5, 0.75]);
  });
});

describe("the instructions for a folder", () => {
  const about = (pattern: string, text = "Do.") => ({ name: pattern, text, paths: [pattern] });

  it("are found for any name, in a tool's call and in a diff", () => {
    for (const folder of ["app/(shop)/", "My App/", "café/", "c++/"])
      for (const text of [`${folder}a.ts`, `x\n+++ b/${folder}a.ts\t\n`])
        assert.equal(guidesFor([about(folder), about("other/")], text).length, 1, text);
    assert.equal(guidesFor([about("**/Dockerfile")], "Dockerfile").length, 1);
  });

  it("arrive whole over several calls, the nearest first", () => {
    const waiting = new WaitingGuides(
      [about("a/", `${"x".repeat(9000)}END`), about("a/b/", "NEAR")],
      "/w",
    );
    const first = waiting.after([{ tool_name: "Read", tool_input: { file_path: "/w/a/b/c.ts" } }]);
    assert.deepEqual([/NEAR/.test(first), /END/.test(first)], [true, false]);
    assert.match(waiting.after([]), /END/);
    assert.equal(waiting.after([]), "");
  });
});

describe("a certificate that macOS cannot check in the sandbox", () => {
  const { platform } = process;
  before(() => Object.defineProperty(process, "platform", { value: "darwin" }));
  after(() => Object.defineProperty(process, "platform", { value: platform }));

  it("is a denial, whose grant opens trustd and no socket", () => {
    const lists = "closed readable writable readOnly unreadable neverAsked hosts ports sockets";
    const none = Object.fromEntries(lists.split(" ").map((name) => [name, []])) as never;
    const [{ subject }] = findDenials("tls: x509: OSStatus -26276", none);
    const granted = sandboxPolicy({ ...(none as object), sockets: [subject] } as never, "/t/a");
    assert.deepEqual(granted.network.allowUnixSockets, ["/t/a"]);
    assert.equal(granted.enableWeakerNetworkIsolation, true);
    assert.equal(sandboxPolicy(none, "/t/a").enableWeakerNetworkIsolation, undefined);
  });
});
