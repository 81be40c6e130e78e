import assert from "node:assert/strict";
import { treeOf } from "../../src/core/changes/tree";
import { weakenedTests } from "../../src/gates/weakened-tests/gate";
import { gateInput } from "../support/gate-input";

const judge = (before, after, checks = {}) =>
  weakenedTests.judge(gateInput(before, after, { rules: { checks } }));

/** What the gate says of one edit, a line for each fact. */
async function said(path, text, from, to, checks?) {
  const edited = text.replace(from, to);
  assert.notEqual(edited, text);
  const { facts = [] } = await judge({ [path]: text }, { [path]: edited }, checks);
  return facts.map((fact) => fact.text).join("\n");
}

const TWO = `it("gets", async () => {
  const res = await get("/old");
  expect(res.status).toBe(200);
  expect(res.body.name).toBe("Ada");
});
it("puts", () => expect(put("/a")).toBe(201));
`;
const STATUS = "expect(res.status).toBe(200);";

describe("the gate on weakened tests", () => {
  it("gives a weakening the same detail after a rebase, and another weakening another", async () => {
    const factOf = async (text, cut) =>
      (await judge({ "a.test.js": text }, { "a.test.js": text.replace(cut, "") })).facts[0];
    const first = await factOf(TWO, STATUS);
    assert.deepEqual([first.kind, first.name, first.floor], ["tests", "a.test.js", "red"]);
    const rebased = await factOf(`it("new", () => expect(a).toBe(1));\n\n${TWO}`, STATUS);
    assert.notEqual(rebased.line, first.line);
    assert.equal(rebased.detail, first.detail);
    assert.notEqual((await factOf(TWO, /expect\(res.body.*/)).detail, first.detail);
  });

  it("counts the tests added and removed, whatever its verdict", async () => {
    const swapped = TWO.replace(/it\("puts.*/, 'it("lists", () => expect(list()).toEqual([]));');
    const verdict = await judge({ "a.test.js": TWO }, { "a.test.js": swapped });
    assert.equal(verdict.kind, "needsDecision");
    assert.deepEqual(verdict.tallies, [
      { of: "tests", how: "added", count: 1, names: ["lists"] },
      { of: "tests", how: "removed", count: 1, names: ["puts"] },
    ]);
    const moved = await judge({ "a.test.js": TWO }, { "b.test.js": TWO });
    assert.deepEqual([moved.kind, ...moved.tallies.map(({ count }) => count)], ["passed", 0, 0]);
  });

  it("reads no file for a change that touches no test and no check", async () => {
    const rules = { checks: { test: "npm test" } };
    const input = gateInput({ "src/a.js": "a" }, { "src/a.js": "b", "a.md": "c" }, { rules });
    const unread = {
      ...treeOf("", {}),
      read: async (paths) => (paths.length === 0 ? new Map() : assert.fail(`It read ${paths}.`)),
    };
    const verdict = await weakenedTests.judge({ ...input, before: unread, after: unread });
    assert.equal(verdict.kind, "passed");
  });

  it("takes an assertion for moved only if the other test does the same to get there", async () => {
    const withAnother = (url) =>
      judge(
        { "a.test.js": TWO },
        {
          "a.test.js": `${TWO.replace(STATUS, "")}it("b", async () => { const res = await get("${url}"); ${STATUS} });`,
        },
      );
    assert.equal((await withAnother("/old")).kind, "passed");
    assert.equal((await withAnother("/new")).kind, "needsDecision");
  });

  it("lets a test go with a function, but not with a namesake of its own variable", async () => {
    const without = (code) =>
      judge(
        { "a.test.js": TWO, "a.js": code },
        { "a.test.js": TWO.slice(TWO.indexOf('it("puts')), "a.js": "" },
      );
    assert.equal((await without("export function get(url) {\n  return 1;\n}")).kind, "passed");
    assert.equal((await without("const res = 1;")).kind, "needsDecision");
    assert.equal((await without("class A {\n  get(key) {\n  }\n}")).kind, "needsDecision");
  });

  it("says which tests it cannot read", async () => {
    const verdict = await judge({ "spec/a_spec.rb": "a" }, { "spec/a_spec.rb": "b" });
    assert.match(verdict.notVerified[0], /not read.*a_spec\.rb/);
  });

  const AWKWARD = 'const a = `${"`"} ${`${b}`}`, c = /["`(]/, d = <p>It\'s :)</p>;\n';
  const NODE = 'test("a", async (t) => {\n  await t.test("b", () => assert.equal(f(), 1));\n});\n';
  const SCRIPT = 'if (sum(1, 2) !== 3) throw new Error("no");\nrequire("assert").ok(half(2));\n';
  const HELPED = `function sane(a) { expect(a.id).toBe(1); }\nit("a", () => { sane(f()); });\n`;
  const PY = "class TestA:\n    def test_a(self):\n        self.assertEqual(f(1), 2)\n";
  const GO = "func TestA(t *testing.T) {\n\trequire.Equal(t, 2, F(1))\n}\n";
  const RUST =
    "#[cfg(test)]\nmod t {\n  #[tokio::test]\n  async fn a<'a>() { assert!(f('\"')); }\n}";

  const STEP = GO.replace("\n", "\n\tdir, err := os.MkdirTemp()\n\trequire.NoError(t, err)\n");

  const weakenings = [
    ["a_test.go", STEP, /err( := .*)\n.*/, "_$1", /Removes.*NoError/],
    [
      "a.test.js",
      TWO.replace(STATUS, "expect(res.id).toBeDefined();"),
      /.*toBeDefined.*/,
      "",
      /Removes/,
    ],
    ["a.test.tsx", AWKWARD + TWO, STATUS, "", /Removes/],
    ["a.test.js", TWO, STATUS, "expect(res.status).toBe(res.status);", /Removes/],
    ["a.test.js", TWO, ".toBe(200)", ".toBeTruthy", /Removes/],
    ["a.test.js", TWO, STATUS, `if (process.env.CI) return;\n${STATUS}`, /May skip "gets"/],
    ["a.test.js", TWO, STATUS, `if (process.env.CI) {\n  return;\n}\n${STATUS}`, /May skip "gets"/],
    [
      "a.test.js",
      `describe("a", () => {\n${TWO}});`,
      'it("puts',
      "return;\n$&",
      /^Skips "a > puts" in/,
    ],
    ["a.test.js", TWO, STATUS, "try { $& } catch (e) { console.log(e); }", /Lets "gets" fail/],
    ["a.test.js", TWO, "toBe(200)", "toEqual(expect.anything())", /loosens/],
    ["a.test.js", TWO, STATUS, "assert.ok(res.status);", /loosens/],
    ["a.test.js", 'it("a", () => expect(f).toThrow("no id"));', '"no id"', "", /loosens/],
    ["a.test.js", TWO, /[^]*/, "if (false) {\n$&}", /Skips "gets", "puts"/],
    ["a.test.js", TWO, /^/, "process.exit(0);\n", /process\.exit/],
    ["a.test.js", TWO, "it(", "it.skipIf(isWindows)(", /May skip/],
    ["a.test.js", TWO, "it(", "it.failing(", /Lets "gets" fail/],
    ["a.test.js", NODE, '"b",', '"b", { skip: "later" },', /Skips "a > b"/],
    ["a.test.js", NODE, '"a",', '"a", { only: true },', /Focuses/],
    ["a.test.js", NODE, "await", "t.skip();\n  await", /Skips/],
    ["a.test.js", NODE, "equal(f(), 1)", 'ok(true, "fine")', /Removes/],
    ["a.test.js", HELPED, "sane(f())", "f()", /Removes/],
    ["a.test.js", HELPED, /expect.*?;/, "", /Removes/],
    ["test/a.js", SCRIPT, /if.*/, "", /Removes.*sum/],
    ["test/a.js", SCRIPT, "half(2)", "true", /Removes.*half/],
    ["test_a.py", PY, "TestA", "A", /class name/],
    ["test_a.py", PY, "self.assertE", 'self.skipTest("x")\n        $&', /Skips/],
    ["test_a.py", PY, "self.assertE", "return\n        $&", /early return/],
    ["test_a.py", PY, /^/, "pytestmark = pytest.mark.skip\n", /Skips/],
    ["test_a.py", PY, "    def", "    @pytest.mark.xfail\n$&", /Lets/],
    ["test_a.py", PY, "assertEqual(f(1), 2)", "assertIsNotNone(f(1))", /Removes/],
    ["test_a.py", PY, "assertEqual(f(1), 2)", "assertTrue(True)", /Removes/],
    ["test_a.py", PY, "self.assertEqual(f(1), 2)", "assert f(1)", /loosens/],
    ["test_a.py", PY, "self.assertEqual(f(1), 2)", 'assert (f(1) == 2, "odd")', /Removes/],
    [
      "test_a.py",
      PY,
      "self.assertE",
      "if CI:\n            return\n        $&",
      /May skip.*early return/,
    ],
    [
      "test_a.py",
      PY,
      /self.assertE.*/,
      "try:\n            $&\n        except Exception:\n            pass",
      /Lets/,
    ],
    ["test_a.py", PY, "    def", "    __test__ = False\n$&", /__test__/],
    ["test_a.py", PY, /$/, "    def test_a(self):\n        assert g() == 1\n", /same name/],
    ["a_test.go", GO, "\trequire", "\tif slow {\n\t\treturn\n\t}\n$&", /May skip/],
    ["a_test.go", GO, "F(1)", "2", /Removes/],
    ["a_test.go", GO, /$/, "func TestMain(m *testing.M) {}\n", /TestMain/],
    ["a_test.go", GO, "TestA", "testA", /Deletes/],
    ["a.rs", RUST, "cfg(test)", "cfg(any())", /Skips/],
    ["a.rs", RUST, "#[tokio::test]", "", /Deletes/],
    [
      "conftest.py",
      "\n",
      "\n",
      "def pytest_ignore_collect(a):\n    return True\n",
      /ignore_collect/,
    ],
    ["vite.config.ts", 'x({ test: { include: ["a", "b"] } })', ', "b"', "", /include/],
    ["pytest.ini", "[pytest]\ntestpaths =\n  a\n  b\n", "  b\n", "", /testpaths/],
    ["Cargo.toml", "[lib]\n", "\n", "\ndoctest = false\n", /doctest/],
  ];
  for (const [path, text, from, to, expected] of weakenings) {
    it(`sees ${path} weakened from ${from} to ${JSON.stringify(to)}`, async () => {
      assert.match(await said(path, text, from, to), expected);
    });
  }

  const harmless = [
    ["a.test.js", TWO.replace(STATUS, "expect(res.body).toBeDefined();"), /.*toBeDefined.*/, ""],
    ["a_test.go", STEP, /\tdir, err[^]*?err\)/, "\tdir := t.TempDir()"],
    ["a.test.js", TWO, /^it/gm, "browserTest"],
    [
      "a.test.js",
      TWO,
      /expect\(res.s[^]*Ada"\);/,
      `});\nit("names", async () => { const res = await get("/old"); ${STATUS} expect(res.body.name).toEqual("Ada");`,
    ],
    ["a_test.go", GO, "require.Equal(t, ", "is := assert.New(t)\n\tis.Equal("],
    [
      "a.test.js",
      TWO,
      /expect\(res.s[^]*Ada"\)/,
      'expect(res).toEqual({ status: 200, name: "Ada" })',
    ],
    ["a.test.js", TWO, /[^]*/, 'describe("api", () => {\n$&});'],
    ["a.test.js", TWO, STATUS, "try { $& } catch (e) { console.log(res); throw e; }"],
    ["a.test.js", TWO, STATUS, "try { rmSync(old); } catch {}\n$&"],
    ["a.test.js", TWO, STATUS, "assert.ok(isSuccess(res.status));"],
    ["a_test.go", GO, "\trequire", "\tif !assert.NotNil(t, F) {\n\t\treturn\n\t}\n$&"],
    ["test_a.py", PY, /$/, "class TestB:\n    def test_a(self):\n        assert g() == 1\n"],
    ["a.test.js", TWO, /$/, 'it.todo("deletes");'],
    ["test_a.py", PY, "(f(1), 2)", "(\n            f(1),\n            2,\n        )"],
    ["a_test.go", GO, /$/, "func TestB(t *testing.T) {\n\tif slow {\n\t\tt.Skip()\n\t}\n}\n"],
    ["a.rs", RUST, /\}$/, "#[test]\n#[should_panic]\nfn b() { f(0); }\n}"],
    ["vite.config.ts", 'x({ deps: { exclude: ["a"] } })', '"a"', '"a", "b"'],
    ["pytest.ini", "[pytest]\ntestpaths =\n  a\n", "  a\n", "  a\n  b\n"],
  ];
  for (const [path, text, from, to] of harmless) {
    it(`lets ${path} go from ${from} to ${JSON.stringify(to)}`, async () => {
      assert.equal(await said(path, text, from, to), "");
    });
  }

  it("follows a check into other packages, a CRLF Makefile and a deleted script", async () => {
    const manifest = '{ "scripts": { "test": "jest" } }';
    const edit = (check) => said("web/package.json", manifest, "jest", "true", { check });
    assert.match(await edit("pnpm -r test"), /script "test" in web/);
    assert.match(await edit("cd web && npm test"), /script "test" in web/);
    assert.equal(await edit("npm test"), "");

    const makefile = "all:\r\n\tpytest \\\r\n\t  -x\r\n";
    assert.match(await said("Makefile", makefile, "-x", "-k a", { all: "make" }), /target "all"/);
    const { facts } = await judge({ "ci/go": "pytest" }, {}, { test: "./ci/go" });
    assert.match(facts[0].text, /Edits ci\/go/);
  });

  it("lets a list of folders to test grow, but not a list of those to leave out", async () => {
    const grown = (name) =>
      said("Makefile", `${name} = ./a\nall:\n\tt $(${name})\n`, "./a", "./a ./b", { all: "make" });
    assert.equal(await grown("DIRS"), "");
    assert.match(await grown("EXCLUDED"), /variable "EXCLUDED"/);
  });

  it("lets a linter take another folder, but not a test runner", async () => {
    const grown = (program) =>
      said("t.sh", `${program} src\n`, "src", "src docs", { test: "sh t.sh" });
    assert.equal(await grown("prettier -c"), "");
    assert.match(await grown("jest"), /Edits t\.sh/);
  });

  it("lets a package's script grow by a step, but not by a line that hides a failure", async () => {
    const grown = (more) =>
      said("package.json", '{ "scripts": { "test": "jest" } }', "jest", `jest${more}`, {
        test: "npm test",
      });
    assert.equal(await grown(" && tsc"), "");
    assert.match(await grown("\\ntrue"), /adds "true"/);
  });

  it("lets a shell script grow only if it stops at a failure", async () => {
    const grown = (text) => said("t.sh", text, /$/, "ruff check\n", { test: "sh t.sh" });
    assert.equal(await grown("set -eu\npytest\n"), "");
    assert.match(await grown("pytest\n"), /adds "ruff check"/);
  });
});
