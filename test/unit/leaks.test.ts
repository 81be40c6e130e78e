import assert from "node:assert/strict";
import { buildLeaks, leaks } from "../../src/gates/leaks/gates";
import { gateInput } from "../support/gate-input";

const BODY = "q7Rw2Ke9Tz4Lm8Vb3Nc6Hd5Js1".repeat(2);
const TOKEN = `ghp_${BODY.slice(0, 36)}`;

const judge = (after, config = {}, before = {}) =>
  leaks.judge(gateInput(before, after, { config: { leaks: config } }));
const forbidding = (pattern) => ({ forbid: [{ pattern, reason: "Ours." }] });

describe("the gates on leaks", () => {
  it("repeat no part of a secret, nor of what a project's pattern matched", async () => {
    const files = {
      [`${TOKEN}.txt`]: TOKEN,
      "a.env": `aws_secret_access_key = ${BODY.slice(0, 40)}\nACME=acme_${BODY}`,
    };
    const verdict = await judge(files, forbidding("acme_\\w+"));
    assert.match(verdict.next, /4 leaks.*AWS Secret Access Key\) at a\.env:1:25.*Ours.*a\.env:2:6/);
    assert.ok(!JSON.stringify(verdict).includes(BODY.slice(0, 6)));
  });

  it("tell a new AWS key from the old one under the same long name", async () => {
    const keyed = (end) => ({ "a.env": `aws_secret_access_key = ${BODY.slice(0, 39)}${end}\n` });
    assert.equal((await judge(keyed("A"), {}, keyed("B"))).kind, "failed");
  });

  it("anchor a pattern to each line, with either line ending", async () => {
    for (const text of ["a\ndraft\nb", "a\r\ndraft\r\nb"])
      assert.match((await judge({ a: text }, forbidding("^draft$"))).because, /a:2:1/);
  });

  it("fail, and do not hang, on a pattern that backtracks without end", async () => {
    const verdict = await judge({ "a.txt": `${"a".repeat(100)}!` }, forbidding("(a+)+$"));
    assert.match(verdict.because, /Pattern 1 .* took over 2 s on a\.txt/);
  });

  it("fail on a pattern that matches without end", async () => {
    const verdict = await judge({ "b.md": "a".repeat(30_000) }, forbidding("a"));
    assert.match(verdict.because, /limit of 20000 matches/);
  });

  it("count lines across the pieces of a large file, and report each match once", async () => {
    const text = `${"a line\n".repeat(29_000)}${TOKEN}\n${"a line\n".repeat(40_000)}`;
    assert.match((await judge({ a: text })).next, /1 leak: .* a:29001:1\./);
  });

  it("say what they did not search", async () => {
    const patch = "diff --git\nBinary files /dev/null and b/a.zip differ";
    const diff = async () => [{ path: "a.zip", status: "added", patch }];
    assert.match((await leaks.judge({ ...gateInput({}, {}), diff })).notVerified[0], /a\.zip/);
    assert.equal((await judge({ "old/a": TOKEN }, { ignore: ["old"] })).kind, "skipped");
    assert.equal((await buildLeaks.judge(gateInput({}, { a: "a" }))).kind, "skipped");
  });
});
