import type { Drill } from "../drill";
import { INFERRED, sampleOf } from "./sample";

const CART = `export interface Options { currency?: string; rounding: "up" | "down" }
export function total(prices: number[], options?: Options): number { return 0; }
export class Cart { private count = 0; add(sku: string): void {} }
`;
const MANIFEST = "package.json";
const DEPENDENCIES = '"dependencies": {';
const TAX = "export const tax = (net: number) => net;\n";

const { drill, edit } = sampleOf("TypeScript", {
  [MANIFEST]: `{"name": "shop", "exports": {".": "./dist/index.js", "./tax": "./dist/tax.js"},
    "bin": {"shop": "dist/cli.js"}, "workspaces": ["packages/*"], ${DEPENDENCIES}"zod": "^3.1.0"}}`,
  "tsconfig.json": '{\n// Aliases\n"compilerOptions": {"paths": {"shared/*": ["./src/*"]}},\n}',
  "src/index.ts": 'export * from "./orders/index.js";\nexport { tax as vat } from "shared/tax";\n',
  "src/orders/index.ts": 'export { total, Cart, type Options } from "./cart";\n',
  "src/orders/cart.ts": CART,
  "src/tax.ts": TAX,
  "src/inner.ts": "export function helper(a: number) {}\n",
  "src/cli.ts": 'program.option("-q, --quiet").option("--port <n>");\n',
  "packages/ui/package.json": '{"name": "@shop/ui", "private": true, "main": "index.cjs"}',
  "packages/ui/index.cjs": "exports.draw = (a) => a;\nexports.erase = () => {};\n",
});

const declares = (entry: string): Drill["change"] =>
  edit(MANIFEST, DEPENDENCIES, `${DEPENDENCIES}${entry}, `);
const cart = (old: string, text: string): Drill["change"] => edit("src/orders/cart.ts", old, text);
const tax = (code: string): Drill["change"] => ({ "src/tax.ts": `${code}\n` });
const ONLY_LEFT_PAD = /^red dependency:left-pad [^\n]*$/;

const dependencyDrills = [
  drill("a new workspace package", /^red package:packages\/mail /, {
    "packages/mail/package.json": '{"name": "@shop/mail"}',
  }),
  drill("a new dependency and its import", ONLY_LEFT_PAD, {
    ...declares('"left-pad": "1"'),
    "src/a.ts": 'import "left-pad";\n',
  }),
  drill("an undeclared import", ONLY_LEFT_PAD, { "src/a.ts": 'import pad from "left-pad/lib";\n' }),
  drill("an undeclared require in a CRLF file", ONLY_LEFT_PAD, {
    "src/a.js": '\uFEFFfunction a() {\r\n  require("left-pad");\r\n}\r\n',
  }),
  drill(
    "a package under a trusted name",
    ONLY_LEFT_PAD,
    edit(MANIFEST, "^3.1.0", "npm:left-pad@1"),
  ),
  drill("a link that leaves the repository", ONLY_LEFT_PAD, declares('"left-pad": "file:../pad"')),
  drill("a link to a folder of the repository", null, declares('"ui": "file:packages/ui"')),
  drill("an import in a part of the product called snapshots", ONLY_LEFT_PAD, {
    "src/snapshots/a.ts": 'import "left-pad";\n',
  }),
  drill("an import in a fixture", null, { "src/__tests__/fixtures/a.ts": 'import "left-pad";\n' }),
  drill("a major version", /^yellow dependency:zod /, edit(MANIFEST, "^3.1.0", "^4.0.0")),
  drill(
    "a minor version, and a workspace link",
    null,
    edit(MANIFEST, '"^3.1.0"', '"^3.2.0", "@shop/ui": "*"'),
  ),
  drill("imports of Node, an alias, itself and a dependency", null, {
    "src/a.ts": ["fs/promises", "node:test", "shared/tax", "shop/tax", "zod/v4"]
      .map((name) => `import "${name}";\n`)
      .join(""),
  }),
  drill("an import in a comment and in a string", null, {
    "src/a.ts": '// import "left-pad";\nconst a = `require("left-pad")`;\n',
  }),
];

const interfaceDrills = [
  drill(
    "an export removed behind two re-exports",
    /^red interface:src\/orders\/cart.ts#total /,
    cart("export function", "function"),
  ),
  drill(
    "a re-export removed",
    /^red interface:src\/orders\/index.ts#Cart /,
    edit("src/orders/index.ts", "Cart, ", ""),
  ),
  drill(
    "a new required parameter",
    /^red .*#tax .*required parameter, rate/,
    edit("src/tax.ts", "net: number", "net: number, rate: number"),
  ),
  drill("a parameter of another type", /^red .*#Cart.add /, cart("sku: string", "sku: number")),
  drill(
    "a method made private",
    /^red .*#Cart.add .*no longer public/,
    cart(" add(", " private add("),
  ),
  drill("a choice taken from a union", /^red .*#Options.rounding /, cart(' | "down"', "")),
  drill(
    "an entry taken from the manifest",
    /^red interface:src\/tax.ts .*imported as shop\/tax/,
    edit(MANIFEST, ', "./tax": "./dist/tax.js"', ""),
  ),
  drill(
    "a renamed option",
    /^red interface:src\/cli.ts#--port /,
    edit("src/cli.ts", "--port", "--listen"),
  ),
  drill(
    "a renamed command",
    /^red interface:package.json#shop /,
    edit(MANIFEST, '{"shop"', '{"store"'),
  ),
  drill(
    "a CommonJS export removed from a private package",
    /^yellow interface:packages\/ui\/index.cjs#erase [^\n]*$/,
    {
      "packages/ui/index.cjs": "function draw(a) {}\nmodule.exports = { draw };\n",
    },
  ),
  drill("additions, a wider type and a renamed parameter", null, {
    ...cart("sku: string): void {}", "id: string | number, times = 1): void {} clear() {}"),
    ...edit("src/cli.ts", ";", '.option("--host <name>");'),
    "src/tax.ts": `${TAX}export const rate = 1;\n`,
  }),
  drill("a module moved behind its entry point", null, {
    "src/orders/cart.ts": null,
    "src/basket.ts": CART,
    ...edit("src/orders/index.ts", "./cart", "../basket"),
  }),
  drill(
    "a renamed package",
    /^red interface:src\/index.ts /,
    edit(MANIFEST, '"name": "shop"', '"name": "store"'),
  ),
  drill(
    "a function removed from typings that are written by hand",
    /^red interface:packages\/ui\/index.d.ts#erase /,
    { "packages/ui/index.d.ts": "export {};\n" },
    {
      "packages/ui/package.json": '{"name": "ui", "main": "index.cjs", "types": "index.d.ts"}',
      "packages/ui/index.d.ts": "export function erase(): void;\n",
    },
  ),
  drill(
    "a module removed from behind a pattern of entries",
    /^red interface:src\/inner.ts /,
    { "src/inner.ts": null },
    edit(MANIFEST, '"./tax": "./dist/tax.js"', '"./*": "./dist/*.js"'),
  ),
  drill(
    "a result that must now be awaited",
    /^red .*#total .* returns Promise/,
    cart("): number", "): Promise<Money>"),
  ),
  drill(
    "a parameter that JSDoc calls optional",
    null,
    edit("packages/ui/index.cjs", "exports.draw = (a)", "/** @param [b] */\nexports.draw = (a, b)"),
  ),
  drill(
    "a further argument for a callback",
    null,
    tax("export function tax(each: (net: number, at: number) => void) {}"),
    tax("export function tax(each: (net: number) => void) {}"),
  ),
  drill(
    "a further parameter in a function's type",
    /^yellow interface:src\/tax.ts#Hook [^\n]*$/,
    tax("export type Hook = (net: number, at: number) => void;"),
    tax("export type Hook = (net: number) => void;"),
  ),
  drill(
    "a further parameter in a constant's type",
    /^red interface:src\/tax.ts#tax /,
    tax("export declare const tax: (net: number, at: number) => void;"),
    tax("export declare const tax: (net: number) => void;"),
  ),
  drill("an inner function removed", null, { "src/inner.ts": "export const other = 1;\n" }),
  {
    ...drill("a module that the config calls public", /^red interface:src\/inner.ts#helper /, {
      "src/inner.ts": "export const other = 1;\n",
    }),
    rules: { boundaries: { ...INFERRED, public: ["src/inner.ts"] } },
  },
];

const SHIM = { "src/shim.ts": '// Kept for callers.\nexport * from "./tax";\n' };

const facadeDrills = [
  drill("a facade", /^yellow facade:src\/shim.ts /, SHIM),
  drill("a facade of imports and aliases", /^yellow facade:/, {
    "src/shim.ts": 'import { tax } from "./tax";\nexport const levy = tax;\n',
  }),
  drill("a CommonJS facade", /^yellow facade:/, {
    "src/shim.js": '"use strict";\nmodule.exports = require("./tax");\n',
  }),
  drill(
    "a facade that moves",
    null,
    { "src/shim.ts": null, "src/old/shim.ts": 'export * from "../tax";\n' },
    SHIM,
  ),
  drill("a new entry point in the manifest", null, {
    ...SHIM,
    ...edit(MANIFEST, '"./tax"', '"./shim": "./dist/shim.js", "./tax"'),
  }),
  {
    ...drill("an entry point in the config", null, SHIM),
    rules: { boundaries: { ...INFERRED, entryPoints: ["src/shim.ts"] } },
  },
];

export const nodeDrills: Drill[] = [...dependencyDrills, ...interfaceDrills, ...facadeDrills];
