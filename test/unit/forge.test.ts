import assert from "node:assert/strict";
import { parseSettings } from "../../src/config/settings";
import { generationOf, remoteAddress } from "../../src/core/pull-requests/forge";
import { inertText, forgeLine } from "../../src/core/pull-requests/forge-text";
import { guarded } from "../../src/core/pull-requests/guards";
import { forgeKinds } from "../../src/forge/kinds";

describe("a forge's address", () => {
  it("is read from a remote however it is written", () => {
    const remotes = [
      "https://GitHub.com/Acme/shop.js.git",
      "https://me:secret@github.com/Acme/shop.js/",
      "git@github.com:Acme/shop.js.git",
      "ssh://git@github.com:22/Acme/shop.js",
    ];
    for (const remote of remotes)
      assert.deepEqual(remoteAddress(remote), {
        host: "github.com",
        owner: "Acme",
        name: "shop.js",
      });
    for (const remote of ["/srv/git/shop.git", "C:/git/acme/shop", "file:///acme/shop", ""])
      assert.equal(remoteAddress(remote), null);
  });

  it("gives the API of GitHub, of Enterprise and of Gitea", () => {
    const text = `forges:
      GitHub.com: { kind: GitHub }
      acme.ghe.com: { kind: github }
      git.acme.test: { kind: github }
      tea.test: { kind: gitea, url: "http://tea.test:3000/git/" }`;
    assert.deepEqual(
      parseSettings("settings.yaml", text).forges.map(({ kind, url }) =>
        forgeKinds[kind].apiUrl(url),
      ),
      [
        "https://api.github.com",
        "https://api.acme.ghe.com",
        "https://git.acme.test/api/v3",
        "http://tea.test:3000/git/api/v1",
      ],
    );
  });
});

describe("text on a forge", () => {
  it("reads the same, and has nothing left that a forge acts on", () => {
    const text =
      "WIP: fixes #1, acme/shop#2, GH-3, https://x.test/a/b/issues/4 @me [skip ci]\n/close";
    assert.equal(inertText(text).replaceAll("\u2060", ""), text);
    assert.doesNotMatch(inertText(text), /^WIP|#\d|GH-\d|issues\/\d|@\w|\[skip|^\/close/m);
    assert.equal(inertText("Mail me@example.test about C# 12"), "Mail me@example.test about C# 12");
  });

  it("cannot hide a reference behind an entity, or leave its table cell", () => {
    assert.doesNotMatch(forgeLine("fixes &#35;1 | <img src=x>\nnext"), /&#35|[^\\][|<]|\n/);
  });

  it("keeps the highest generation that the labels name", () => {
    assert.equal(generationOf(["bug", "generation-1", "Generation-3", "generation-x"]), 3);
  });
});

describe("the guards", () => {
  const pull = { base: "main", head: "a".repeat(40), isDraft: false, mergeState: "clean" };
  const observed = {
    pull,
    rules: { checks: [], approvals: 0, mergeQueue: "none", methods: ["squash"] },
    checks: [{ name: "test (linux)", state: "passed" }],
    requested: [],
    reviews: [],
    ageMs: 0,
    checksUnchangedMs: 0,
  };
  const outcome = (changes, ci = ["test*"]) => {
    const verdict = guarded({ ...observed, ...changes }, { trunk: "main", ci, ciTimeout: 1000 });
    return verdict.kind === "held" ? verdict.holdUp.on : verdict.kind;
  };
  const checks = (...states: string[]) => states.map((state) => ({ name: `test ${state}`, state }));

  it("pass only when all three do", () => {
    assert.equal(outcome({}), "clear");
    assert.equal(outcome({ checks: [] }), "forge");
    assert.equal(outcome({ checks: [] }, "none"), "clear");
    assert.equal(outcome({ checks: checks("failed") }, "none"), "failed");
    assert.equal(outcome({ checks: checks("stopped") }), "operator");
    assert.equal(outcome({ requested: ["a-team"] }), "people");
    assert.equal(outcome({ reviews: [{ author: "writer", verdict: "changes" }] }), "people");
    assert.equal(outcome({ pull: { ...pull, mergeState: "unknown" } }), "forge");
    assert.equal(outcome({ pull: { ...pull, mergeState: "blocked" } }), "operator");
    assert.equal(outcome({ rules: { ...observed.rules, approvals: 1 } }), "operator");
    assert.equal(outcome({ pull: { ...pull, isDraft: true } }), "people");
    assert.equal(outcome({ pull: { ...pull, base: "release" } }), "operator");
  });

  it("look for a conflict before waiting for CI, which would never run", () => {
    assert.equal(outcome({ checks: [], pull: { ...pull, mergeState: "conflict" } }), "outdated");
  });

  it("gather every failure for one round, unless the rest never finish", () => {
    assert.equal(outcome({ checks: checks("failed", "pending") }), "forge");
    assert.equal(outcome({ checks: checks("failed", "pending"), ageMs: 1001 }), "failed");
    assert.equal(outcome({ checks: checks("pending"), ageMs: 1001 }), "operator");
  });
});
