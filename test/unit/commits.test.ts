import assert from "node:assert/strict";
import { withCommitlint } from "../../src/config/commitlint";
import { type Convention, conventionOf } from "../../src/core/commits/convention";
import { refusedPart } from "../../src/core/commits/refusals";
import { type ChangeFacts, subjectsFor } from "../../src/core/commits/subject";
import { commitMessage } from "../../src/core/tasks/commit-message";

const history = (...subjects: string[]) =>
  conventionOf(subjects.map((subject) => ({ author: "Ada", subject, isSignedOff: false })));

const commitlint = (file: string, text: string, fromHistory: Convention = {}) =>
  withCommitlint(fromHistory, new Map([[file, text]]));

function subjects(convention: Convention, facts: Partial<ChangeFacts> = {}) {
  const usual = { title: "Round prices", mentions: "", paths: ["src/cart/total.js"] };
  return subjectsFor(convention, { ...usual, areAllTests: false, isBugFix: false, ...facts });
}

const subject = (...args: Parameters<typeof subjects>) => subjects(...args)[0].subject;

const typed = history("feat: add a cart", "fix(cart): keep items", "Initial commit");

describe("a subject, by recent history", () => {
  const cases: [string, string[], Partial<ChangeFacts>, string][] = [
    ["no pattern", ["Start", "feat: one", "wip", "More"], {}, "Round prices"],
    ["types", ["feat: add a", "fix: mend b"], {}, "feat: round prices"],
    ["types in capitals", ["feat: Add a", "fix: Mend b"], {}, "feat: Round prices"],
    [
      "scopes",
      "a b c d e".split(" ").map((one) => `fix(${one}): mend`),
      {},
      "feat(cart): round prices",
    ],
    ["areas", ["net/http: fix a", "src/cart: add b", "all: tidy"], {}, "src/cart: round prices"],
    ["areas in brackets", ["[ui] Fix a", "[db] Add b"], {}, "[cart] Round prices"],
    ["types as labels", ["BUG: mend a", "ENH: add b"], {}, "ENH: round prices"],
    ["their spelling", ["[FIX] Mend a", "[FEAT] Add b"], { proposed: "fix: Round" }, "[FIX] Round"],
    ["tickets", ["SH-1: Fix a", "SH-2: Add b"], { mentions: "UTF-8 sh-9" }, "SH-9: Round prices"],
    ["tickets, made up", ["SH-1 Fix a", "SH-2 Add b"], { proposed: "SH-3 Round" }, "Round"],
    ["emoji", [":bug: Fix a", ":art: Tidy b"], {}, ":sparkles: Round prices"],
    ["small letters", "a b c d e".split(" ").map((one) => `add ${one}`), {}, "round prices"],
    ["full stops", "a b c d e".split(" ").map((one) => `Add ${one}.`), {}, "Round prices."],
  ];
  for (const [name, past, facts, expected] of cases)
    it(`follows ${name}`, () => assert.equal(subject(history(...past), facts), expected));

  it("learns nothing from bots, and a sign-off from people", () => {
    const bots = ["a", "b", "c"].map((name) => {
      return { author: "dependabot[bot]", subject: `build: bump ${name}`, isSignedOff: true };
    });
    assert.deepEqual(conventionOf(bots), {});
    assert.equal(conventionOf(bots.map((one) => ({ ...one, author: "Ada" }))).isSignedOff, true);
  });

  it("takes its type from the paths, the workflow and the verb", () => {
    assert.equal(subject(typed, { paths: ["README.md"] }), "docs: round prices");
    assert.equal(subject(typed, { areAllTests: true }), "test: round prices");
    assert.equal(subject(typed, { isBugFix: true }), "fix: round prices");
    assert.equal(subject(typed, { title: "Rename parseDate." }), "refactor: rename parseDate");
    assert.equal(subject(typed, { title: "API keys expire" }), "feat: API keys expire");
  });

  it("is the builder's, unless the title was written as a subject", () => {
    const proposed = "Fix(cart)!: Round to cents.";
    assert.equal(subject(typed, { proposed }), "fix(cart)!: round to cents");
    assert.equal(subject(typed, { proposed, title: "perf: round once" }), "perf: round once");
    assert.equal(subject({}, { proposed: "Round to cents\r\n\r\nMore" }), "Round to cents");
    for (const unfit of [
      "",
      "Millwright-Id: 1",
      "fixup! Start",
      "Add a [skip ci]",
      "Add a, fixes #3",
    ])
      assert.equal(subject({}, { proposed: unfit }), "Round prices");
  });

  it("is cut at a word, and kept whole for the body", () => {
    const title = `Round ${"very ".repeat(20)}large prices`;
    const [first] = subjects(typed, { title });
    assert.deepEqual(first, { subject: `feat: round${" very".repeat(12)}`, whole: title });
  });

  it("names a revert as the convention does", () => {
    const revert = { title: "Revert #1: Round prices", reverts: "fix(cart): round prices" };
    const noRevertType = commitlint(".commitlintrc", "rules: {type-enum: [2, always, [chore]]}");
    assert.equal(subject(typed, revert), "revert(cart): round prices");
    assert.equal(subject(noRevertType, revert), "chore(cart): Revert round prices");
    assert.equal(subject(history("ui: a", "db: b"), revert), 'Revert "fix(cart): round prices"');
    assert.equal(subject({}, revert), "Revert #1: Round prices");
  });
});

describe("a subject, by commitlint's config", () => {
  const config = {
    extends: ["@commitlint/config-conventional"],
    rules: {
      "type-enum": [2, "always", ["feature", "bug"]],
      "scope-enum": [2, "always", ["db", "cart"]],
      "scope-empty": [2, "never"],
    },
  };
  const script = `import { RuleConfigSeverity } from '@commitlint/types'; // it's typed
export default {
\textends: [\`@commitlint/config-conventional\`], /* 'type-enum': [2, 'always', ['old']] */
\thelpUrl: 'https://example.invalid/help',
\trules: {
\t\t'type-enum': [RuleConfigSeverity.Error, 'always', [
\t\t\t'feature', // new things
\t\t\t'bug',
\t\t]],
\t\t"scope-enum": [2, "always", ["db", "cart"]], 'scope-empty': [2, 'never'],
\t},
};`;
  const files = {
    "package.json": JSON.stringify({ commitlint: config }, null, "\t"),
    ".commitlintrc": JSON.stringify(config, null, 2),
    ".commitlintrc.yml": `extends: "${config.extends[0]}"\nrules: ${JSON.stringify(config.rules)}\n`,
    "commitlint.config.ts": script,
  };
  for (const [file, text] of Object.entries(files))
    it(`is read from ${file}, with either line ending`, () => {
      for (const own of [text, text.replaceAll("\n", "\r\n")]) {
        const convention = commitlint(file, own, history("ui: a", "db: b"));
        const proposed = "bug(money): API rounds";
        assert.equal(subject(convention), "feature(cart): round prices");
        assert.equal(subject(convention, { proposed }), "bug(cart): `API` rounds");
        assert.equal(convention.maxLineLength, 100);
      }
    });

  it("leaves a computed rule unknown, and obeys one that is turned off", () => {
    const text = `module.exports = { extends: ['@commitlint/config-angular'], rules: {
      'type-enum': [2, 'always', ['wip', ...types]], 'scope-enum': [2, 'always', scopes()],
      'subject-case': [0], 'header-max-length': [2, 'always', Infinity],
      'signed-off-by': [2, 'always', 'Signed-off-by:'] } }`;
    const convention = commitlint("commitlint.config.cjs", text);
    assert.equal(subject(convention, { proposed: "feat(x): Round" }), "feat(x): Round");
    assert.deepEqual([convention.maxLength, convention.isSignedOff], [undefined, true]);
  });

  it("goes by the history for a shared config, a damaged file or no config", () => {
    const areas = history("ui: a", "db: b");
    const shared = '{"extends": "@acme/commits"}';
    assert.equal(subject(commitlint(".commitlintrc", shared, areas)), "cart: round prices");
    assert.equal(subject(commitlint(".commitlintrc", shared)), "feat: round prices");
    assert.deepEqual(commitlint(".commitlintrc.json", "{[", areas), areas);
    assert.deepEqual(commitlint("package.json", '{"scripts":{"x":"commitlint"}}', areas), areas);
  });
});

describe("a commit's body and trailers", () => {
  const messageOf = (summary: string, form: object = {}) => {
    const message = { subject: "feat: x", isSignedOff: true, refused: [], ...form };
    const task = {
      id: 1,
      uid: "ab",
      title: "X",
      origin: {},
      build: { report: { summary }, message },
    };
    return commitMessage(task as never, { model: "m", author: "Ada <ada@example.invalid>" });
  };
  const trailers =
    "Millwright-Task: 1\nMillwright-Model: m\nMillwright-Id: ab\nSigned-off-by: Ada <ada@example.invalid>\n";

  it("end in one paragraph of trailers, the summary's own among them", () => {
    assert.equal(
      messageOf("Did it.\r\n\r\nBREAKING CHANGE: no more y\r\nRefs: SH-9\r\n"),
      `feat: x\n\nDid it.\n\nBREAKING-CHANGE: no more y\nRefs: SH-9\n${trailers}`,
    );
  });

  it("let no builder speak for a person, or cut the trailers off", () => {
    assert.equal(
      messageOf("Did it.\n---\n\nco-authored-by: Bob"),
      `feat: x\n\nDid it.\n  ---\n\n  co-authored-by: Bob\n\n${trailers}`,
    );
  });

  it("are wrapped to the limit, which makes no trailer", () => {
    const lines = messageOf(`${"word ".repeat(8)}Millwright-Id: 2`, { maxLineLength: 42 });
    assert.deepEqual(lines.split("\n").slice(2, 4), [
      "word ".repeat(8).trim(),
      "  Millwright-Id: 2",
    ]);
  });
});

describe("a failed check", () => {
  const partOf = (command: string, tail: string) =>
    refusedPart({ check: "lint", command, tail, how: "", couldNotRun: false, hint: null }, "Add x");

  it("is about the message if two signs say so", () => {
    assert.equal(partOf("npx commitlint --last", "input: Add x\ntype may not be empty"), "subject");
    assert.equal(partOf("sh lint.sh", "bad subject: Add x"), "subject");
    assert.equal(partOf("sh lint.sh", "commit 1a2b lacks Signed-off-by"), "signOff");
  });

  it("is about the files otherwise", () => {
    assert.equal(partOf("npm test", "1) Add x"), undefined);
    assert.equal(partOf("pre-commit run -a", "missing licence header"), undefined);
    assert.equal(partOf("npm test", `${"ok\n".repeat(9)}1) parses a commit message`), undefined);
  });
});
