import assert from "node:assert/strict";
import { flowsSchema } from "../../src/config/browser-rules";
import { completionsAfter } from "../../src/config/completions";
import { configSchema } from "../../src/config/project-config";
import { settingsSchema } from "../../src/config/settings";
import { workflowSchema } from "../../src/config/roles-and-workflows";

const offered = (text: string, schema = configSchema) =>
  completionsAfter(schema, text).map((one) => one.text);

describe("completion in the YAML files", () => {
  it("offers the keys of the mapping that the cursor is in, with their defaults", () => {
    const keys = completionsAfter(configSchema, "checks:\n  test: make\nballots:\n\n# Why.\n  v");
    assert.deepEqual(keys, [
      { text: "vetoWindow", isKey: true, fallback: '"24h"' },
      { text: "folder", isKey: true, fallback: '"docs/decisions"' },
    ]);
    assert.ok(offered("ballots:\r\n  folder: a\r\n").includes("checks"));
    assert.deepEqual(offered("checks:\n  'a: b':\n    "), ["run", "soft"]);
    assert.ok(
      offered("phases:\n  build:\n    retry:\n      to: a\n    ", workflowSchema).includes("then"),
    );
    assert.ok(offered("channels:\n  mine:\n    ", settingsSchema).includes("keyEnv"));
  });

  it("offers the words that a key takes", () => {
    assert.deepEqual(offered("land:\n  approval: "), ["auto", "ask"]);
    assert.deepEqual(offered("browser:\n  qa: t"), ["true", "false"]);
    assert.deepEqual(offered("channels:\n  mine:\n    runner: ", settingsSchema).sort(), [
      "acp",
      "api",
      "claude",
      "codex",
      "command",
    ]);
  });

  it("follows lists, indented or not", () => {
    for (const text of ["  pages:\n    - /\n    - ", "  pages:\n  - path: /\n    "])
      assert.deepEqual(offered(`browser:\n${text}`), ["path", "as", "scroll"]);
    assert.ok(offered("basket:\n  steps:\n    - goto: /\n    - ", flowsSchema).includes("click"));
  });

  it("offers nothing in free text, a comment, brackets or an unknown key", () => {
    const texts = ["setup: ", "setup: a: ", "# la", "land: { ", "lnad:\n  ", "constructor:\n  "];
    assert.deepEqual(
      texts.flatMap((text) => offered(text)),
      [],
    );
  });
});
