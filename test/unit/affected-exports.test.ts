import assert from "node:assert/strict";
import { join } from "node:path";
import { typescriptOutline } from "../../src/code/outlines/typescript";
import { barrelOutline } from "../../src/code/outlines/typescript-barrel";
import { mayReexport } from "../../src/code/outlines/typescript-text";
import { parserFor } from "../../src/code/syntax";
import { treeOf } from "../../src/core/changes/tree";
import { inspectBoundaries } from "../../src/gates/boundaries/inspect";
import { inspectionOf } from "../../src/gates/boundaries/inspection";
import { reexportGraph } from "../../src/gates/boundaries/reexport-graph";
import { checkout, type Files } from "../support/machine";

const dist = join(checkout, "dist");
const parsed = async (text: string) =>
  (await parserFor(dist, "typescript"))(text, typescriptOutline);

const stars = (...names: string[]) => names.map((name) => `export * from "./${name}";\n`).join("");
const takes = (name: string, parameters = "") => `export function ${name}(${parameters}) {}\n`;

function surveyOf(trunk: Files, edits: Files) {
  const before = { "package.json": '{"name": "shop", "main": "index.ts"}', ...trunk };
  const status = (path: string) => (path in before ? "modified" : "added");
  return {
    before: treeOf("before", before),
    after: treeOf("after", { ...before, ...edits }),
    files: Object.keys(edits).map((path) => ({ path, status: status(path) }) as const),
    rules: { boundaries: { folders: [], public: [], entryPoints: [] }, tests: { paths: [] } },
    dist,
  };
}

async function counted(trunk: Files, edits: Files) {
  const report = await inspectBoundaries(surveyOf(trunk, edits));
  return report.counted.map(({ how, name }) => `${how} ${name.replace(/(#\w+).*/, "$1")}`).sort();
}

describe("the exports that a change can affect", () => {
  it("reads a barrel as the parser does, and leaves it anything else", async () => {
    const barrels = [
      stars("a", "b/c.js"),
      `/**\n * A licence.\n */\n\n// export * from "./old";\n/* c */ ${stars("a", "b")}`,
      "\n\nexport { a, _b, c as d, default as e } from './a'\nexport * from \"@scope/b\"",
      'export type {\n  A,\n  B as default,\n} from "../a";\n\nexport { f } from "./f";  \n',
    ];
    for (const text of barrels) assert.deepEqual(barrelOutline(text), await parsed(text));
    const others = ["", `/** @internal */\n${stars("a")}`, `${stars("a")}go();`];
    for (const text of [...others, 'export { type A } from "./a";', 'export {} from "./a";'])
      assert.equal(barrelOutline(text), undefined);
  });

  it("knows each way to pass a name on", async () => {
    const ways = [
      'export { a } from "./a";',
      'export type { A } from "./a";',
      'import a from "./a";\nexport default a;',
      'import * as a from "./a";\nexport const one = 1, b = a;',
      'import { a } from "./a";\nexport const b = /* the same */ a',
      'module.exports = require("./a");',
      'const { a } = require("./a");\nexports.a = a;',
    ];
    for (const text of ways) {
      assert.equal((await parsed(text)).reexports.length, 1, text);
      assert.equal(mayReexport(text), true, text);
    }
    assert.equal(mayReexport('import { a } from "./a";\nexport const b = a(1);'), false);
  });

  it("parses no unchanged file that only declares", async () => {
    const trunk = { "index.ts": stars("a", "b"), "a.ts": takes("a"), "b.ts": takes("b") };
    const inspection = inspectionOf(surveyOf(trunk, { "a.ts": takes("a", "x") }));
    assert.deepEqual([...(await reexportGraph(inspection, "index.ts")).unparsed.keys()], ["b.ts"]);
  });

  it("finds a namesake in an unchanged file, which wins if it comes first", async () => {
    const trunk = { "a.ts": takes("pay"), "b.ts": takes("pay") };
    const edits = { "b.ts": takes("pay", "sum: number") };
    assert.deepEqual(await counted({ ...trunk, "index.ts": stars("a", "b") }, edits), []);
    assert.deepEqual(await counted({ ...trunk, "index.ts": stars("b", "a") }, edits), [
      "changed b.ts#pay",
    ]);
  });

  it("follows a default through another name and a namespace", async () => {
    const trunk = {
      "index.ts": 'export * as till from "./till";',
      "till.ts": 'import pay from "./pay";\nexport const charge = pay;',
      "pay.ts": "export default function () {}",
    };
    const edits = { "pay.ts": "export default function (sum: number) {}" };
    assert.deepEqual(await counted(trunk, edits), ["changed pay.ts#default"]);
  });

  it("counts all that lies behind a star that comes or goes", async () => {
    const files = { "a.ts": stars("b"), "b.ts": takes("b"), "c.ts": takes("c") };
    const edits = { "index.ts": stars("c") };
    assert.deepEqual(await counted({ ...files, "index.ts": stars("a") }, edits), [
      "added index.ts#c",
      "removed index.ts#b",
    ]);
  });
});
