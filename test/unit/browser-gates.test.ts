// The gates' reasoning over what a browser reported. test/services has the real browser.
import assert from "node:assert/strict";
import { keyFrames } from "../../src/core/browser/gallery";
import { NO_BROWSER_FILES } from "../../src/core/browser/plan";
import { stableText } from "../../src/core/browser/report";
import { browser } from "../../src/gates/browser/gate";
import { lenses } from "../../src/gates/browser/lenses";
import { qaFlows } from "../../src/gates/browser/qa";
import { BASKET_FLOW, SHOP_RULES } from "../../src/gates/drills/browser-sample";
import { gateInput } from "../support/gate-input";

const fault = (kind: string, subject: string, amount = 1) => {
  return { kind, view: null, subject, text: subject, amount };
};

function scene(name: string, faults = [], kind = "page") {
  const stills = [{ file: "page-1-desktop-light.jpg", view: "desktop-light", digest: name }];
  const frames = [{ file: "page-1-frame-01.jpg", atMs: 0, doing: "scrolling", isKey: true }];
  return { kind, name, faults, stills, frames, outline: "" };
}

const saw = (...scenes) => ({
  kind: "drive",
  capture: { id: "a", folder: "/a", browser: "1", scenes },
});
const says = (output: object) => ({ kind: "agents", replies: [{ output, model: "m" }] });
const approves = says({ verdict: "APPROVED", findings: [] });
const objects = (path: string, severity?: string) =>
  says({ verdict: "REVISE", findings: [{ path, line: 0, problem: "It jumps.", severity }] });
const CLEAN = [saw(scene("/")), saw(scene("/"))];

function judged(gate, results, rules = {}, path = "site/index.html") {
  const input = gateInput(
    {},
    { [path]: "new" },
    { rules: { browser: { ...SHOP_RULES, ...rules } } },
  );
  const assignment = { ...input.assignment, criteria: ["The basket counts"] };
  const more = { earlier: { findings: [] }, browserFiles: () => NO_BROWSER_FILES };
  return gate.judge({ ...input, ...more, assignment, results });
}

describe("the browser gate", () => {
  it("takes any change for visual but Markdown and tests, until paths are named", async () => {
    const kindOf = async (path: string, paths: string[]) =>
      (await judged(browser, [], { paths }, path)).kind;
    assert.equal(await kindOf("lib/a.js", []), "needsRuns");
    assert.equal(await kindOf("README.md", []), "skipped");
    assert.equal(await kindOf("lib/a.test.js", []), "skipped");
    assert.equal(await kindOf("lib/a.js", ["site"]), "skipped");
  });

  it("makes trunk's fault a debt, unless the change has made it worse", async () => {
    const wide = (px: number) => saw(scene("/", [fault("overflow", "Too wide", px)]));
    const same = await judged(browser, [wide(40), wide(40)]);
    assert.deepEqual([same.kind, same.debts[0].text], ["passed", "On the page /: Too wide"]);
    assert.equal((await judged(browser, [wide(41), wide(40)])).kind, "failed");
  });

  it("makes one debt of a fault that every page has", async () => {
    const pages = saw(...["/", "/a"].map((path) => scene(path, [fault("axe", "Faint header")])));
    const { debts } = await judged(browser, [pages, pages]);
    assert.equal(debts.length, 1);
    assert.match(debts[0].text, /^On the page \/\W.*the page \/a: Faint header$/);
  });

  it("excuses on a new page what trunk's other pages share, and nothing else", async () => {
    const old = [fault("axe", "Faint header"), fault("overflow", "Too wide")];
    const trunk = saw(scene("/", old), scene("/new", [fault("page", "404")]));
    const { next } = await judged(browser, [saw(scene("/", old), scene("/new", old)), trunk]);
    assert.match(next, /1 fault[^]*On the page \/new: Too wide/);
  });

  it("lets ignore excuse a message, and never a step that failed", async () => {
    const kindOf = async (kind: string) => {
      const results = [saw(scene("/", [fault(kind, "No stock")])), saw(scene("/"))];
      return (await judged(browser, results, { ignore: ["no stock"] })).kind;
    };
    assert.deepEqual([await kindOf("console"), await kindOf("flow")], ["passed", "failed"]);
  });

  it("does not pass when no page works, although trunk is no better", async () => {
    const missing = saw(scene("/", [fault("page", "404")]));
    assert.equal((await judged(browser, [missing, missing])).kind, "cannotJudge");
  });

  it("knows one fault under another build's hashes and times", () => {
    const words = (hash: string, line: number) =>
      stableText(`Failed at /assets/index-${hash}.js:${line}:7 for /stock?t=${line}`);
    assert.equal(words("B3x_9aQz", 12), words("Ck81-mmA", 340));
    assert.notEqual(stableText("GET /a answered 404"), stableText("GET /a answered 500"));
  });
});

describe("the lenses", () => {
  it("are shown a flash of one frame among two hundred", () => {
    const fade = Array.from({ length: 200 }, (_, at) => (at === 77 ? [255, 0, 255] : [at, at, at]));
    const chosen = keyFrames(fade, 8);
    assert.deepEqual([chosen.length, chosen[0], chosen.includes(77), chosen[7]], [8, 0, true, 199]);
  });

  it("do not hear each other", async () => {
    const { requests } = await judged(lenses, [...CLEAN, objects("page-1-frame-01.jpg")]);
    assert.equal(requests[0].role, "animation-lens");
    assert.doesNotMatch(requests[0].prompt, /It jumps/);
  });

  it("block with a finding that cites a frame, unless it is a matter of style", async () => {
    const verdictOn = (finding) => judged(lenses, [...CLEAN, approves, finding, approves]);
    const blocked = await verdictOn(objects("page-1-frame-01.jpg"));
    assert.match(blocked.next, /animation-lens.*during scrolling.*It jumps/);
    const styled = await verdictOn(objects("page-1-frame-01.jpg", "style"));
    assert.deepEqual([blocked.kind, styled.kind, styled.debts.length], ["failed", "passed", 1]);
  });

  it("ask once more for a citation, and then list the finding as not verified", async () => {
    const astray = objects("site/index.html");
    assert.match((await judged(lenses, [...CLEAN, astray])).requests[0].prompt, /cited no picture/);
    const { kind, notVerified } = await judged(lenses, [
      ...CLEAN,
      astray,
      astray,
      approves,
      approves,
    ]);
    assert.deepEqual(
      [kind, notVerified],
      ["passed", ["The visual-lens cited no picture for this: It jumps."]],
    );
  });

  it("never pass on silence", async () => {
    const silent = { kind: "agents", replies: [] };
    const { kind, notVerified } = await judged(lenses, [...CLEAN, silent, silent, silent]);
    assert.deepEqual([kind, notVerified.length], ["skipped", 3]);
  });
});

describe("the QA role's flows", () => {
  const proposes = (flow: object) => says({ summary: "", flows: [flow] });

  it("are not run if they would leave the application", async () => {
    const steps = [{ do: "goto", target: "//example.com" }, ...BASKET_FLOW.steps];
    const astray = proposes({ ...BASKET_FLOW, steps });
    const { kind, notVerified } = await judged(qaFlows, [...CLEAN, astray, astray]);
    assert.equal(kind, "skipped");
    assert.match(notVerified[0], /needs a path in the application/);
  });

  it("cannot hide a failure by being withdrawn", async () => {
    const failed = saw(scene("basket", [fault("flow", "Step 2 failed")], "flow"));
    const none = says({ summary: "", flows: [] });
    const { notVerified } = await judged(qaFlows, [...CLEAN, proposes(BASKET_FLOW), failed, none]);
    assert.deepEqual(notVerified, [
      'The QA flow "basket" failed, and was withdrawn. Step 2 failed',
    ]);
  });

  it("get one correction before the builder pays, and those that pass are offered", async () => {
    const failed = saw(scene("basket", [fault("flow", "Step 2 failed")], "flow"));
    const first = [...CLEAN, proposes(BASKET_FLOW), failed];
    assert.match((await judged(qaFlows, first)).requests[0].prompt, /Step 2 failed/);
    const second = [...first, proposes(BASKET_FLOW)];
    assert.equal((await judged(qaFlows, [...second, failed])).kind, "failed");
    const { kind, flows } = await judged(qaFlows, [...second, saw(scene("basket", [], "flow"))]);
    assert.deepEqual([kind, flows[0].steps], ["passed", BASKET_FLOW.steps]);
  });
});
