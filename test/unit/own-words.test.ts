import assert from "node:assert/strict";
import { issuesClosedBy, namedDependencies, namedTests } from "../../src/core/tasks/own-words";

const dependenciesIn = (title: string, body?: string) =>
  namedDependencies({ title, body }).map(({ name }) => name);

describe("the operator's own words", () => {
  const naming: Record<string, string[]> = {
    "Validate the input with zod (add zod as a dependency)": ["zod"],
    "ADD `@acme/ui@^2` AND left-pad AS DEV DEPENDENCIES.": ["@acme/ui", "left-pad"],
    "Add a dependency on github.com/spf13/cobra": ["github.com/spf13/cobra"],
    "Add vitest to devDependencies": ["vitest"],
    "Add the serde_json dependency": ["serde_json"],
    "Add pydantic>=2, rich and httpx[http2] to requirements.txt": ["pydantic", "rich", "httpx"],
    "Parse dates using the dayjs library": ["dayjs"],
    "Run `pnpm add -D zod@4 ky --filter web` first": ["zod", "ky"],
    "cargo add anyhow and use it": ["anyhow"],
    "Install lodash.debounce for the search box": ["lodash.debounce"],
    "Add zod as a dependency, but don't add yup as a dependency": ["zod"],
    "Do not add zod as a dependency": [],
    "Validate it without adding zod as a dependency": [],
    "Add dependency injection to the cart": [],
    "Add a logging library": [],
    "Add the missing dependency": [],
    "Run `pip install -r requirements.txt` in CI": [],
    "Add a button": [],
  };
  for (const [title, names] of Object.entries(naming))
    it(`name ${names.join(", ") || "no dependency"} in: ${title}`, () =>
      assert.deepEqual(dependenciesIn(title), names));

  it("leave out quotations, comments and blocks of code, with either line ending", () => {
    const body =
      "> add a1 as a dependency\n\n```\nnpm i a2\n```\n<!-- npm i a3 -->\nAlso add ky\nas a dependency.\n~~~\nnpm i a4";
    for (const text of [body, body.replaceAll("\n", "\r\n")])
      assert.deepEqual(dependenciesIn("Fetch", text), ["ky"]);
  });

  it("close the issues that they say they close, which imported words never do", () => {
    const body =
      "Resolves: acme/web#2 and FIXES https://git.example.com/a/b/issues/3.\n> closes #4\n`fixes #5`. It does not close #6. Fix #8's typo, see #9.";
    const closed = (isOwnWords: boolean) =>
      issuesClosedBy({ title: "Paint (closes #7)", origin: { isOwnWords } as never }, { body });
    assert.deepEqual(closed(true), ["#7", "acme/web#2", "https://git.example.com/a/b/issues/3"]);
    assert.deepEqual(closed(false), []);
  });

  it("name the tests to delete, and no others", () => {
    const named = (title: string) => Object.values(namedTests({ title })).flat();
    assert.deepEqual(named("Delete `./test/old.test.js`."), ["test/old.test.js"]);
    assert.deepEqual(named('Remove the test "rounds down" and test_legacy'), [
      "rounds down",
      "test_legacy",
    ]);
    assert.deepEqual(named("Remove the flag and update test/flag.test.js"), []);
    assert.deepEqual(named("Never delete test/old.test.js"), []);
  });
});
