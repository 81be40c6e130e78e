import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../support/machine";

describe("the bundles whose modules run when used", () => {
  for (const name of ["cli.js", "editor.js"]) {
    it(`${name} reads no import that it does not declare`, () => {
      const code = readFileSync(join(checkout, "dist", "bin", name), "utf8");
      const used = new Set(code.match(/[\w$]*import_\w+(?=\.\s*\w)/g));
      const undeclared = [...used].filter((one) => !new RegExp(`\\b${one}\\s*=`).test(code));
      assert.deepEqual(undeclared, []);
    });
  }
});
