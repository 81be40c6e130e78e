import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { checkout, writeFiles } from "../support/machine";
import { scratchFolders } from "../support/scratch";

describe("the linter's order of imports", () => {
  const scratch = scratchFolders();

  it("refuses what points up, goes past a seam, or comes from a folder with no place", async () => {
    const allowed = {
      "src/engine/work/down.ts": "../state/step",
      "src/engine/work/inner.ts": "./flow/follow",
      "src/sessions/runners/table.ts": "./codex/runner",
    };
    const refused = {
      "src/core/layer.ts": "../store/store",
      "src/core/package.ts": "vscode",
      "src/engine/state/up.ts": "../work/build",
      "src/engine/work/flow/outer.ts": "../build",
      "src/engine/work/seam.ts": "../../sessions/runners/codex/runner",
      "src/vscode/unlisted/folder.ts": "../state/log",
    };
    const folder = scratch({});
    for (const [file, from] of Object.entries({ ...allowed, ...refused }))
      writeFiles(folder, { [file]: `import type { A } from "${from}";\nexport type B = A;\n` });
    const jsPlugins = [join(checkout, "scripts", "import-order.mjs")];
    const rules = { "millwright/import-order": "error" };
    writeFiles(folder, { ".oxlintrc.json": JSON.stringify({ jsPlugins, rules }) });

    const args = [join(checkout, "node_modules", "oxlint", "bin", "oxlint"), "--format=json"];
    const printed = await new Promise<string>((resolve) =>
      execFile(process.execPath, args, { cwd: folder }, (_error, stdout) => resolve(stdout)),
    );
    const named = JSON.parse(printed).diagnostics.map(({ filename }) => filename);
    assert.deepEqual(new Set(named), new Set(Object.keys(refused)));
  });
});
