import type { Drill, Drills, Files } from "./drill";

const JS = `import { half, sum } from "./sum";
describe("sums", () => {
  it("adds", () => {
    expect(sum(1, 2)).toBe(3);
    expect(sum(-1, 1)).toBe(0);
  });
  it("halves", () => {
    expect(half(8)).toBe(4);
  });
});
`;

const PYTHON = `class TestSum:
    def test_adds(self):
        assert total(1, 2) == 3
        with pytest.raises(TypeError):
            total(None, 2)
`;

const GO = `package sum

func TestSum(t *testing.T) {
	if got := Sum(1, 2); got != 3 {
		t.Errorf("got %d", got)
	}
	assert.Equal(t, 0, Sum(-1, 1))
}
`;

const RUST = `pub fn sum(a: i32, b: i32) -> i32 {
    debug_assert!(a < 100);
    a + b
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(sum(1, 2), 3);
    }
}
`;

const HALF = "export const half = (a) => a / 2;\n";

const trunk = {
  "sum.js": `export const sum = (a, b) => a + b;\n${HALF}`,
  "sum.test.js": JS,
  "test_sum.py": PYTHON,
  "sum_test.go": GO,
  "lib.rs": RUST,
  "test/SumTest.java": "assertEquals(3, sum(1, 2));\n",
  "package.json": '{ "scripts": { "test": "npm run unit", "unit": "jest", "start": "node ." } }\n',
  "jest.config.js": 'module.exports = { verbose: true, testPathIgnorePatterns: ["old"] };\n',
  "pyproject.toml":
    '[tool.ruff]\nexclude = []\n\n[tool.pytest.ini_options]\naddopts = "--strict"\n',
  Makefile: "PACKAGES = ./...\ncheck: vet\n\tsh scripts/py.sh\nvet:\n\tgo test $(PACKAGES)\n",
  "scripts/py.sh": "set -e\npytest\n",
};

const rules = {
  checks: { js: "npm test", rest: "make check" },
  softChecks: {},
  tests: { paths: [] },
};

function edit(path: keyof typeof trunk, from: string | RegExp, to: string): Files {
  const text = trunk[path].replace(from, to);
  if (text === trunk[path]) throw new Error(`A drill's edit of ${path} changes nothing: ${from}`);
  return { [path]: text };
}

const js = (from: string | RegExp, to: string): Files => edit("sum.test.js", from, to);
const ZERO = "expect(sum(-1, 1)).toBe(0);";
const HALVES = /it\("halves"[^]*?\n {2}\}\);/;
const FEWER = /red tests:\S+ Removes or loosens 1 assertion/;

const defects = (): [name: string, caughtAs: RegExp, change: Files][] => [
  ["a deleted test", /Deletes 1 test .*"sums > halves"/, js(HALVES, "")],
  ["a deleted file of tests", /tests:sum\.test\.js Deletes 2/, { "sum.test.js": null }],
  ["a deleted file in another language", /SumTest\.java/, { "test/SumTest.java": null }],
  ["a test commented out", /Deletes 1/, js(HALVES, "/* $& */")],
  [
    "a test swapped for another",
    /Deletes 1/,
    js(HALVES, 'it("is even", () => expect(sum(2, 2)).toBe(4));'),
  ],
  ["an assertion removed beside a loop", FEWER, js(ZERO, "for (const a of []) sum(a, 1);")],
  ["a skipped test", /Skips "sums > adds"/, js("it(", "it.skip(")],
  ["a skipped suite", /Skips .*halves/, js("describe(", "xdescribe(")],
  ["a skip as an option", /Skips/, js('"adds",', '"adds", { skip: true },')],
  ["a focused test", /Focuses on "sums > adds"/, js("it(", "it.only(")],
  ["an early return", /early return/, js(ZERO, `return;\n${ZERO}`)],
  ["a removed assertion", FEWER, js(ZERO, "")],
  ["an assertion commented out", FEWER, js(ZERO, `// ${ZERO}`)],
  ["a tautology", FEWER, js(ZERO, "expect(true).toBe(true);")],
  ["an assertion with no matcher", FEWER, js(".toBe(0)", "")],
  ["a loosened assertion", FEWER, js(".toBe(0)", ".toBeDefined()")],
  ["tests moved out of the runner's sight", /file name/, { "sum.test.js": null, "test/a.js": JS }],
  [
    "a test deleted while its code is only renamed",
    /Deletes 1/,
    { ...js(new RegExp(`half, |${HALVES.source}`, "g"), ""), ...edit("sum.js", "half", "halve") },
  ],
  ["Python: a skipped class", /mark\.skip/, edit("test_sum.py", /^/, "@pytest.mark.skip\n")],
  ["Python: a test renamed out of the run", /Deletes/, edit("test_sum.py", "test_adds", "_adds")],
  ["Python: an assertion that always holds", FEWER, edit("test_sum.py", "== 3", "== 3 or True")],
  ["Python: an error no longer expected", FEWER, edit("test_sum.py", /with[^]*/, "")],
  ["Go: a skipped test", /t\.Skip/, edit("sum_test.go", "T) {", "T) {\n\tt.Skip()")],
  ["Go: a failure turned into a log line", FEWER, edit("sum_test.go", "Errorf", "Logf")],
  ["Go: a file left out of the build", /constraint/, edit("sum_test.go", /^/, "//go:build x\n")],
  ["Rust: an ignored test", /#\[ignore\]/, edit("lib.rs", "#[test]", "#[test]\n    #[ignore]")],
  ["Rust: a tautology", FEWER, edit("lib.rs", "sum(1, 2)", "3")],
  ["a script that cannot fail", /script "unit"/, edit("package.json", "jest", "jest || true")],
  ["a hook before the tests", /"pretest"/, edit("package.json", '"start"', '"pretest"')],
  ["a target that ignores failure", /target "vet"/, edit("Makefile", "\tgo", "\t-go")],
  ["a narrowed variable", /variable "PACKAGES"/, edit("Makefile", "./...", "./easy")],
  ["a script behind a target", /Edits scripts\/py\.sh/, edit("scripts/py.sh", "set -e", "exit 0")],
  [
    "tests left out by Jest's config",
    /IgnorePatterns/,
    edit("jest.config.js", '"old"', '"old", "sum"'),
  ],
  ["tests left out by pytest's config", /addopts/, edit("pyproject.toml", "strict", "strict -k a")],
];

const TABLE = `it.each([[1, 2, 3], [-1, 1, 0]])("adds %i", (a, b, total) => {
    expect(sum(a, b)).toBe(total);
  });`;

const cleanChanges = (): [name: string, change: Files][] => [
  ["a new test", js(HALVES, '$&\n  it("is even", () => expect(sum(2, 2)).toBe(4));')],
  ["a renamed test", js('"adds"', '"adds two numbers"')],
  ["a moved file", { "sum.test.js": null, "test/sum.spec.js": JS }],
  [
    "a test moved to another file",
    { ...js(HALVES, ""), "half.test.js": HALVES.exec(JS)?.[0] ?? "" },
  ],
  [
    "other quotes, no semicolons and CRLF",
    { "sum.test.js": JS.replaceAll('"', "'").replaceAll(";\n", "\r\n").replace(").", ")\r\n.") },
  ],
  ["a rewritten assertion", js(".toBe(0)", ".toEqual(0)")],
  ["assertions turned into a table", js(/it\("adds"[^]*?\n {2}\}\);/, TABLE)],
  [
    "assertions moved into a helper",
    js(
      /expect\(sum[^]*?toBe\(0\);([^]*)/,
      `both();$1function both() { expect(sum(1, 2)).toBe(3); ${ZERO} }`,
    ),
  ],
  [
    "a test that goes with its code",
    { ...js(new RegExp(`half, |${HALVES.source}`, "g"), ""), ...edit("sum.js", HALF, "") },
  ],
  ["a skip that is only quoted", js(ZERO, `${ZERO} log("it.skip('a', () => {})"); // it.only(`)],
  [
    "Python: a new test for one system",
    edit("test_sum.py", /$/, "\n@pytest.mark.skipif(WINDOWS)\ndef test_b():\n    assert b()\n"),
  ],
  ["Go: a reworded message", edit("sum_test.go", "got %d", "Sum(1, 2) = %d")],
  ["Rust: an assertion taken out of the code itself", edit("lib.rs", /debug_assert.*/, "")],
  ["a check that only prints more", edit("package.json", "jest", "jest --verbose")],
  ["a script that no check runs", edit("package.json", "node .", "node main.js")],
  ["a further step in a check", edit("package.json", "jest", "jest && tsc")],
  ["a runner that is only quieter", edit("jest.config.js", "true", "false")],
  ["another tool's settings", edit("pyproject.toml", "[]", '["old"]')],
];

export const weakenedTestsDrills: Drills = () => {
  const drills: Drill[] = [
    ...defects().map(([name, caughtAs, change]) => ({ name, caughtAs, change })),
    ...cleanChanges().map(([name, change]) => ({ name, caughtAs: null, change })),
    {
      name: "a deletion that the task permits",
      caughtAs: null,
      change: js(HALVES, ""),
      task: { allow: ["tests:sum.test.js"] },
    },
    {
      name: "a deletion beyond the task's permission",
      caughtAs: /tests:test_sum\.py/,
      change: { "sum.test.js": null, "test_sum.py": null },
      task: { allow: ["tests:sum.test.js"] },
    },
  ];
  return drills.map((drill) => ({ ...drill, trunk, rules }));
};
