import assert from "node:assert/strict";
import { proof } from "../../src/gates/proof/gate";
import { planOf } from "../../src/gates/proof/trial";
import { gateInput } from "../support/gate-input";

const inputFor = (before, after, test = "npm test") =>
  gateInput(before, after, { rules: { checks: { test } } });
const planFor = (path, old, now) => planOf(inputFor({ [path]: old }, { [path]: now }));

describe("what a change does to the code", () => {
  const EDITS = [
    [
      "none",
      "a.ts",
      "export const f = (a) => { return a + 1; };",
      "// Adds.\nexport const f = (a: number): number => {\n  return (a + 1) as number\n}\nexport type T = string;",
    ],
    [
      "none",
      "a.js",
      "function f(a) { return g(a) }\nfunction g(b) { return b }",
      "function g(item) { return item }\nfunction f(a) { return g(a) }",
    ],
    [
      "none",
      "a.py",
      "def f(a):\n    return 'x'\n",
      'import os\n__version__ = "2"\ndef f(a: int) -> str:\n    """Docs."""\n    return "x"\n'.replace(
        " = 0",
        "",
      ),
    ],
    [
      "none",
      "a.rs",
      "fn f() -> u8 { 1 }",
      "/// Docs.\n#[inline]\npub fn f() -> u8 { 1 }\n#[cfg(test)]\nmod tests { fn g() {} }",
    ],
    ["removal", "a.go", "package a\nfunc F() {}\nfunc G() { F() }", "package a\nfunc F() {}"],
    [
      "wording",
      "a.js",
      'throw new Error("No such tea");',
      'throw new Error("There is no such tea");',
    ],
    ["code", "a.js", "x = (a + b) * c;", "x = a + b * c;"],
    ["code", "a.js", "x = Math.floor(a);", "x = Math.ceil(a);"],
    ["code", "a.js", "use(a);\nuse(b);", "use(b);\nuse(a);"],
    ["code", "a.js", 'x = list.join(" ");', 'x = list.join("  ");'],
    ["code", "a.py", "if a:\n    f()\ng()\n", "if a:\n    f()\n    g()\n"],
    ["code", "a.py", "x = a[1:]\n", "x = a[:1]\n"],
    ["code", "a.py", "def f():\n    pass\n", "@cache\ndef f():\n    pass\n"],
    ["code", "a.py", 'x = "/u/{a}"\n', 'x = f"/u/{a}"\n'],
    ["code", "a.js", 'x = "/u/${a}";', "x = `/u/${a}`;"],
    ["code", "a.py", 'x = ("admin")\n', 'x = ("admin",)\n'],
    ["code", "a.js", "for (var i of a) later(() => i);", "for (let i of a) later(() => i);"],
    ["code", "a.js", 'import { hash } from "./sha.js";', 'import { hash } from "./md5.js";'],
    ["code", "a.js", 'import "./guard.js";\nf();', "f();"],
    ["code", "a.py", "from math import floor as r\n", "from math import ceil as r\n"],
    [
      "code",
      "a.py",
      "class A:\n    def __eq__(a, b): pass\n",
      "class A:\n    def __lt__(a, b): pass\n",
    ],
    ["code", "a.py", "class A(BaseModel):\n    age: int\n", "class A(BaseModel):\n    age: str\n"],
    ["code", "a.py", "@app.before_request\ndef check(): abort(403)\nx = 1\n", "x = 1\n"],
    ["code", "a.js", 'run("DELETE FROM users WHERE id = 1");', 'run("DELETE FROM users");'],
    ["code", "src/snapshots/a.config.js", "x = 1;", "x = 2;"],
    ["none", "vite.config.js", "x = 1;", "x = 2;"],
    ["unread", "a.rb", "x = 1", "x = 2"],
  ];
  for (const [effect, path, old, now] of EDITS)
    it(`is "${effect}" for ${JSON.stringify(now)}`, async () =>
      assert.equal((await planFor(path, old, now)).effect, effect));
});

describe("the faults on a change's lines", () => {
  const changes = async (path, old, now) =>
    (await planFor(path, old, now)).faults.map(({ change }) => change);
  const FUNCTIONS = {
    "a.js": "function fee(total) {\n  if (total >= 50) save(total);\n  return total - 5;\n}",
    "a.py": "def fee(total):\n    if total >= 50:\n        save(total)\n    return total - 5\n",
    "a.go":
      "package a\nfunc Fee(total int) int {\n\tif total >= 50 {\n\t\tsave(total)\n\t}\n\treturn total - 5\n}",
    "a.rs":
      "fn fee(total: u8) -> u8 {\n    if total >= 50 {\n        save(total);\n    }\n    total - 5\n}",
    "A.java":
      "class A { int fee(int total) {\n  if (total >= 50) { save(total); }\n  return total - 5;\n} }",
  };
  for (const [path, text] of Object.entries(FUNCTIONS)) {
    it(`are of every kind in ${path}, however it was saved`, async () => {
      const found = await changes(path, "", text);
      for (const kind of [
        /^`>=` became `>`$/,
        /always false/,
        /^`-` became `\+`/,
        /^The returned/,
        /^`save.*dropped/,
        /`51`/,
      ])
        assert.ok(
          found.some((one) => kind.test(one)),
          `${kind} in ${found.join("\n")}`,
        );
      const saved = await planFor(path, "", `\uFEFF${text.replaceAll("\n", "\r\n")}`);
      const boundary = saved.faults.find(({ change }) => change.startsWith("`>=`"));
      assert.equal(text.slice(boundary.start, boundary.end), ">=");
    });
  }

  it("are on what is new in a line, and not on what it logs", async () => {
    const found = await changes(
      "a.js",
      "if (a > 0) f();",
      "if (a > 0 && b) f();\nconsole.log(a + 1);",
    );
    assert.deepEqual(found, [
      "`a > 0 && b` became always false",
      "`a > 0 && b` became always true",
      "`b` became always true",
    ]);
  });

  it("come in the same order for the same patch", async () => {
    const [first, second] = [
      await planFor("a.js", "", FUNCTIONS["a.js"]),
      await planFor("a.js", "", FUNCTIONS["a.js"]),
    ];
    assert.deepEqual([first.key, first.faults], [second.key, second.faults]);
    assert.notEqual((await planFor("a.js", "", `${FUNCTIONS["a.js"]}\nfee(1);`)).key, first.key);
  });
});

describe("the command that runs only a change's tests", () => {
  const scripts = (test, more = {}) => ({
    "package.json": JSON.stringify({ scripts: { test, ...more } }),
  });
  const JS = { "test/a.test.js": 'it("a", () => assert(a));' };
  const COMMANDS: [check: string, trunk: object, change: object, near: string | undefined][] = [
    [
      "npm test",
      scripts("npm run lint && c8 mocha -r test/setup.js 'test/**/*.js'", {
        lint: "eslint .",
        pretest: "tsc",
      }),
      JS,
      "tsc && mocha -r test/setup.js test/a.test.js",
    ],
    [
      "pnpm test",
      scripts("vitest run --coverage"),
      JS,
      "vitest run --coverage.enabled=false test/a.test.js",
    ],
    ["node --test test/", {}, JS, "node --test test/a.test.js"],
    ["node --test spec/", {}, JS, undefined],
    ["node --test | tee log", {}, JS, undefined],
    ["make test", {}, JS, undefined],
    ["node --test", {}, { "test/$(id).test.js": JS["test/a.test.js"] }, undefined],
    [
      "cd api && uv run pytest --cov app tests",
      {},
      { "api/tests/test_a.py": "def test_a(): assert a" },
      "uv run pytest tests/test_a.py",
    ],
    [
      "go test -race ./...",
      {},
      { "b/a_test.go": "package b\nfunc TestA(t *testing.T) {}" },
      "go test -race -v -vet=off -run '^(TestA)$' ./b",
    ],
    [
      "cargo test",
      {},
      { "tests/cart.rs": "#[test]\nfn a() {}" },
      "cargo test --no-fail-fast --test cart",
    ],
    [
      "./gradlew test",
      {},
      { "src/test/java/ATest.java": "class ATest { @Test void a() {} }" },
      "./gradlew test --tests ATest",
    ],
  ];
  for (const [check, trunk, change, near] of COMMANDS) {
    it(`is ${near ?? "the whole check"} for ${check}`, async () => {
      const { orders } = await planOf(inputFor(trunk, { ...trunk, ...change }, check));
      assert.equal(orders.near?.map(({ command }) => command).join(" && "), near);
    });
  }

  it("takes no older test for the change's own, though the new one's name is computed", async () => {
    const old = 'it("sums two", () => { assert.equal(f(), 1); });\n';
    const now = `${old}it("sums up to " + most, () => { f(); });\n`;
    const { orders } = await planOf(
      inputFor({ "a.js": "x = 1", "a.test.js": old }, { "a.js": "x = 2", "a.test.js": now }),
    );
    const isOwn = (name) => orders.ownTests.some(({ pattern }) => new RegExp(pattern).test(name));
    assert.deepEqual(["cart > sums up to 3", "cart > sums two"].map(isOwn), [true, false]);
  });

  it("puts a Rust file's new tests beside its old code", async () => {
    const tests = "#[cfg(test)]\nmod tests { #[test] fn two() { assert_eq!(super::f(), 2); } }";
    const { orders } = await planFor(
      "src/lib.rs",
      "fn f() -> u8 { 1 }",
      `fn f() -> u8 { 2 }\n${tests}`,
    );
    assert.equal(orders.oldCode["src/lib.rs"], `fn f() -> u8 { 1 }\n${tests}\n`);
  });
});

describe("an edit to what a test expects", () => {
  async function asked(path, text, from, to, title = "Speed up the cart") {
    assert.notEqual(text.replace(from, to), text);
    const input = inputFor({ [path]: text }, { [path]: text.replace(from, to) });
    const result = await proof.judge({ ...input, assignment: { ...input.assignment, title } });
    return (result.facts ?? []).map((fact) => `${fact.floor} ${fact.text}`).join();
  }
  const JS =
    'it("sums", () => {\n  expect(cart.sum(2, 3)).toBe(5);\n});\nit.each([[1, "one"], [2, "two"]])("names", (n, name) => expect(say(n)).toBe(name));';
  const PY =
    '@pytest.mark.parametrize("n, name", [(1, "one"), (2, "two")])\ndef test_say(n, name):\n    assert cart.say(n) == name\n';
  const GO =
    'package a\nfunc TestSay(t *testing.T) {\n\tcases := []row{\n\t\t{1, "one"},\n\t\t{2, "two"},\n\t}\n\tfor _, c := range cases {\n\t\twant := 7\n\t\tcheckSay(t, c, want)\n\t}\n}';
  const JAVA = "class ATest { @Test void free() { assertTrue(cart.isFree(60)); } }";
  const SNAPSHOT = "exports[`a`] = `\ntotal 5\n`;\n";
  const EDITS: [path: string, text: string, from: string, to: string, said: RegExp][] = [
    [
      "cart.test.js",
      JS,
      "toBe(5)",
      "toBe(-1)",
      /^yellow In cart.test.js it changes .*toBe\(5\)" to .*toBe\(-1\)/,
    ],
    ["cart.test.js", JS, ".toBe(5)", ".not.toBe(5)", /changes/],
    ["cart.test.js", JS, ', [2, "two"]', "", /drops the row "\[2, "two"\]"/],
    ["cart.test.js", JS, 'it("sums"', 'vi.mock("./cart");\nit("sums"', /mock/],
    [
      "cart.test.js",
      JS,
      "  expect(cart",
      '  vi.spyOn(cart, "sum").mockReturnValue(5);\n  expect(cart',
      /mock/,
    ],
    ["test_cart.py", PY, ', (2, "two")', "", /drops the row/],
    ["test_a.py", "def test_a():\n    assert f(1) < 5\n", "<", ">", /changes/],
    ["test_a.py", "def test_a():\n    with raises(IoError): f()\n", "Io", "Key", /changes/],
    ["a.test.js", 'it("a", () => equal(f(1), Status.Denied));', "Denied", "Allowed", /changes/],
    ["test_cart.py", PY, "def test", '@patch("cart.say")\ndef test', /mock/],
    ["a_test.go", GO, '\t\t{2, "two"},\n', "", /drops the row/],
    ["a_test.go", GO, ":= 7", ":= 8", /changes "want := 7" to "want := 8"/],
    ["CartTest.java", JAVA, "assertTrue", "assertFalse", /changes/],
    ["__snapshots__/a.snap", SNAPSHOT, "total 5", "total 6", /rewrites a snapshot/],
    ["__snapshots__/a.snap", SNAPSHOT, "`;\n", "`;\nexports[`b`] = `b`;\n", /^$/],
    ["cart.test.js", JS, "cart.sum", "cart.total", /^$/],
    ["cart.test.js", JS, '[2, "two"]', '[2, "two"], [3, "three"]', /^$/],
    ["cart.test.js", JS, 'it("sums"', 'vi.mock("./prices");\nit("sums"', /^$/],
    ["cart.test.js", JS, "  expect(cart", '  vi.spyOn(cart, "sum");\n  expect(cart', /^$/],
  ];
  for (const [path, text, from, to, said] of EDITS)
    it(`reads ${JSON.stringify(to || `less ${from}`)} in ${path} as ${said}`, async () =>
      assert.match(await asked(path, text, from, to), said));

  it("is no decision if the task names the new value", async () => {
    assert.equal(
      await asked("cart.test.js", JS, "toBe(5)", "toBe(60)", "Make the least sum 60"),
      "",
    );
    assert.match(
      await asked("cart.test.js", JS, "toBe(5)", "toBe(6)", "Make the least sum 60"),
      /^yellow/,
    );
    assert.match(await asked("cart.test.js", JS, "toBe(5)", "toBe(3)", "Retry 3 times"), /^yellow/);
    assert.equal(await asked("cart.test.js", JS, "toBe(5)", "toBe(3)", "Cap the sum at 3"), "");
  });
});
