import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse, stringify } from "yaml";
import * as z from "zod";
import { readProjectConfig } from "../../src/config/project-config";
import { readSettings } from "../../src/config/settings";
import { readDefinitions } from "../../src/config/roles-and-workflows";
import { ConfigError, parseYaml } from "../../src/config/yaml-file";
import { gateNames } from "../../src/gates/catalogue";
import { damagedText, damagedValue, fuzz, textOf } from "../support/fuzz";
import { checkout } from "../support/machine";
import { scratchFolders } from "../support/scratch";

const WORDS = [
  ["a", "b", ": ", "- ", "\n", "\n  ", "[", "]", "{", "}", ", ", "&a ", "*a", "? ", "|", "#"],
  ["!", "!!set ", "'", '"', "---", "<<", "1.10", "1e999", "-1", "0s", "none", "(", "../"],
].flat();

const CONFIG = `trunk: main
copy: [.env]
env: { PORT: 8080 }
checks: { test: npm test, lint: { run: npm run lint, soft: true } }
land: { via: pull-request, ci: [build], poll: 30s }
leaks: { forbid: [{ pattern: "a+", reason: b }] }
memory: { kinds: [facts], noteSize: 400 }
browser:
  start: npm start
  pages: [/, { path: /cart, as: ada }]
  users: { ada: [{ goto: /login }, { fill: { Email: ada } }] }
  flows: { buy: [{ goto: / }, { click: Buy }, { see: Paid }] }
`;

const SETTINGS = `budget: { taskUsd: 10.50 }
quota: { reserve: 15% }
channels:
  own: { runner: claude, baseUrl: "http://127.0.0.1", limits: [{ sessions: 4, per: 5h }] }
  mine: { runner: command, command: [node, a.mjs] }
models: { one: { channel: own, id: a, price: { input: 1, output: 2 } } }
routing: { small: [one] }
forges: { example.invalid: { kind: gitea, url: "https://example.invalid" } }
jobs: { nightly: { project: shop, task: Tidy, cron: "0 3 * * *", timezone: UTC } }
telegram: { tokenEnv: BOT, quietHours: 22:00-07:00 }
executor: { address: "localhost:7233", remote: "ssh://example.invalid/a.git" }
`;

const ROLE = `activity: Looking
access: read
output: conclusion
fields: { cause: { type: array, items: { type: string, pattern: a }, maxItems: 3 } }
warnings: { cause: Mind it }
`;

const WORKFLOW = `description: Look before fixing
phases:
  look: { role: looker, visits: 2, then: { unclear: look, real: permit } }
  permit: { ask: "Fix it?", then: { fix: mend, leave: cancel } }
  mend: { role: builder, gates: [review], retry: { to: mend }, criteria: ["exists: a"], then: land }
`;

describe("config files, fuzzed", () => {
  const folderWith = scratchFolders();
  const builder = readFileSync(join(checkout, "agents/roles/builder.md"), "utf8");
  const definitions = (role: string, workflow: string) => {
    const files = {
      "roles/builder.md": builder,
      "roles/looker.md": `---\n${role}\n---\nLook.\n`,
      "workflows/own.yaml": workflow,
    };
    return readDefinitions([folderWith(files)], gateNames);
  };
  const settings = (text: string) => readSettings(join(folderWith({ s: text }), "s"));
  const config = (text) => readProjectConfig(folderWith({ ".millwright/config.yaml": text }));
  const anything = (text: string) => parseYaml("file", text, z.unknown());

  function refusalOf(read: () => unknown) {
    try {
      read();
      return undefined;
    } catch (error) {
      if (error instanceof ConfigError) return error;
      throw error;
    }
  }

  const kinds = [
    ["config", CONFIG, config],
    ["settings file", SETTINGS, settings],
    ["role", ROLE, (text: string) => definitions(text, WORKFLOW)],
    ["workflow", WORKFLOW, (text: string) => definitions(ROLE, text)],
  ] as const;
  for (const [kind, sound, read] of kinds) {
    it(`reads a damaged ${kind}, or refuses it with a place and a cause`, () => {
      read(sound);
      const reshaped = damagedValue(parse(sound), WORDS).map((value) => stringify(value));
      fuzz(fc.oneof(textOf(WORDS), damagedText(sound, WORDS), reshaped), (text) => {
        const problems = refusalOf(() => read(text))?.problems;
        assert.notDeepEqual(problems, []);
        for (const { line, message } of problems ?? []) assert.ok(line >= 1 && message !== "");
      });
    });
  }

  it("gives each alias the value that the library would", () => {
    const name = fc.constantFrom("a", "b");
    const { value } = fc.letrec<{ value: string; list: string }>((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom("1", "x", "*a", "*b", "&a 2", "&b y"),
        tie("list"),
        fc.tuple(name, tie("list")).map(([anchor, list]) => `&${anchor} ${list}`),
      ),
      list: fc.array(tie("value"), { maxLength: 3 }).map((items) => `[${items.join(", ")}]`),
    }));
    fuzz(fc.array(value, { maxLength: 4 }), (values) => {
      const text = `[&a 0, &b 0, ${values.join(", ")}]`;
      const theirs = parse(text, { maxAliasCount: -1 });
      if (refusalOf(() => anything(text))) assert.throws(() => JSON.stringify(theirs), /circular/);
      else assert.deepEqual(anything(text), theirs);
    });
  });

  const rows = (count: number, row: (at: number) => string) =>
    Array.from({ length: count }, (_, at) => row(at)).join("\n");
  const excesses = {
    "a file over 256 KB": ["#".repeat(256 * 1024 + 1), /limit of 256 KB/],
    "aliases that multiply an empty list": [
      `- &a0 []\n${rows(40, (at) => `- &a${at + 1} [*a${at}, *a${at}]`)}`,
      /limit of 1 MB/,
    ],
    "aliases that repeat a long text": [
      `- &a ${"x".repeat(100_000)}\n${rows(20, () => "- *a")}`,
      /limit of 1 MB/,
    ],
    "an alias inside itself": ["a: &a [*a]", /limit of 50 levels/],
    "a glob without quotes": ["a: 1\nb: *.ts", /:2: .*needs quotes/],
    "a key given twice": ["a: 1\nb: { c: 1,\n  c: 2 }", /:3: Map keys must be unique/],
    "a second document": ["concurrency: 1\n---\nconcurrency: 2", /:2: a second document/],
    "a no-break space after a key": ["a: 1\nb:\u00A02\nc: 3", /:2: .*no-break space/],
    "a no-break space in its only line": ["concurrency:\u00A02", /:1: .*no-break space/],
    "no-break spaces as indentation": ["budget:\n\u00A0 taskUsd: 2", /:2: .*no-break space/],
    "a no-break space in a list": ["a:\n  - b\n  -\u00A0c", /:3: .*no-break space/],
    "a code fence": ["```yaml\nconcurrency: 1\n```", /:1: .*code fence/],
    "deep brackets": ["[".repeat(20_000) + "]".repeat(20_000), /limit of 50 levels/],
    "deep lists": [`${"- ".repeat(20_000)}a\nb: 1`, /limit of 50 levels/],
  } as const;
  for (const [what, [text, cause]] of Object.entries(excesses))
    it(`refuses ${what}`, () => assert.throws(() => settings(text), cause));

  it("keeps a no-break space that is part of a value, and blames it for no other fault", () => {
    const text = "a: 2\u00A0kg\nb: |\n  \u00A0c:\u00A0d\n";
    assert.doesNotMatch(refusalOf(() => settings(text)).message, /no-break/);
    const value = parseYaml("f.yaml", text, z.unknown());
    assert.deepEqual(value, { a: "2\u00A0kg", b: "\u00A0c:\u00A0d\n" });
  });

  it("marks an unclosed quote on its own line, and nowhere else", () => {
    for (const [text, line] of [
      ['a:\n  b: "npm test\n', 2],
      ['a:\n  b: "npm test\n  c: x\n\nd: y\n', 2],
      ["a: 'x\n  # c\n  b: 'y'\nc: 1\n", 1],
      ['a: "fine\n  too"\nb: ["x, y]\nc:\n  d: "z"\n', 3],
    ] as const) {
      const { problems } = refusalOf(() => settings(text));
      const marks = problems.map((one) => `${one.line}: ${one.message}`);
      assert.match(marks.join("\n"), new RegExp(`^${line}: the quote . is not closed$`));
    }
  });

  it("reports the first hundred faults", () => {
    const refusal = refusalOf(() => settings(rows(500, (at) => `key${at}: 1`)));
    assert.deepEqual([refusal?.problems.length, refusal?.problems.at(-1)?.line], [100, 100]);
  });

  it("takes a workflow of 100 phases, and refuses one of 101", () => {
    const chain = (count: number) => {
      const next = (at: number) => (at + 1 < count ? `p${at + 1}` : "report");
      const phases = rows(count, (at) => `  p${at}: { role: looker, then: ${next(at)} }`);
      return definitions(ROLE, `description: Long\nphases:\n${phases}`).workflows.get("own");
    };
    assert.equal(Object.keys(chain(100)?.phases ?? {}).length, 100);
    assert.throws(() => chain(101), /100 phases at most/);
  });
});
