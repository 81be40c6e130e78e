import assert from "node:assert/strict";
import { join } from "node:path";
import { readProjectConfig } from "../../src/config/project-config";
import { readSettings } from "../../src/config/settings";
import { builtInDefinitions, readDefinitions } from "../../src/config/roles-and-workflows";
import { gatesOf } from "../../src/core/workflows/workflow";
import { gateNames } from "../../src/gates/catalogue";
import { checkout } from "../support/machine";
import { scratchFolders } from "../support/scratch";

describe("configuration files", () => {
  const folderWith = scratchFolders();
  const config = (text) => readProjectConfig(folderWith({ ".millwright/config.yaml": text }));
  const settings = (text) =>
    readSettings(join(folderWith({ "settings.yaml": text }), "settings.yaml"));
  const definitions = (files) =>
    readDefinitions([join(checkout, "agents"), folderWith(files)], gateNames);

  const clean =
    "trunk: main\nsetup: |\n  npm ci\n  npm run generate\nchecks:\n  test: npm test\nland: { approval: ask }\n";
  const variants = {
    CRLF: clean.replaceAll("\n", "\r\n"),
    "a byte order mark": `\uFEFF${clean}`,
    "empty lines and no last newline": `\n\n${clean.replace("checks", "\nchecks").trimEnd()}`,
    "a word in capitals": clean.replace("ask", "ASK"),
    "keys with nothing under them": `${clean}env:\n  # A: b\ncopy:\n`,
  };
  for (const [variant, text] of Object.entries(variants)) {
    it(`reads a config with ${variant} as it reads a clean one`, () =>
      assert.deepEqual(config(text), config(clean)));
  }

  it("ships the built-in roles and workflows just as their files read", () =>
    assert.deepEqual(builtInDefinitions(join(checkout, "dist")), definitions({})));

  it("takes true and numbers as text in commands and variables", () => {
    const { checks, env } = config("checks: { test: true }\nenv: { PORT: 8080 }");
    assert.deepEqual([checks, env], [{ test: "true" }, { PORT: "8080" }]);
  });

  it("keeps a number as it was typed where text is wanted, and reads it where a number is", () => {
    assert.deepEqual(config("checks: none\nenv: { V: 1.10, Z: 01234 }").env, {
      V: "1.10",
      Z: "01234",
    });
    const { budget, quota } = settings(
      "budget: { taskUsd: 10.50 }\nquota: { reserve: 0.20, reviewReserve: 5% }",
    );
    assert.deepEqual([budget.taskUsd, quota], [10.5, { reserve: 0.2, reviewReserve: 0.05 }]);
  });

  const faults = [
    [
      "a typo in a nested key",
      "checks: none\nland:\n  aproval: ask\n",
      /:3: unknown key "aproval"\. Did you mean "approval"\?/,
    ],
    ["a key in capitals", "Checks: none\n", /:1: unknown key "Checks"\. Did you mean "checks"\?/],
    ["a machine setting", "checks: none\nsandbox: { mode: off }\n", /:2: unknown key "sandbox"/],
    [
      "a wrong word",
      "checks: none\n\nland: { approval: maybe }\n",
      /:3: land\.approval: expected auto or ask/,
    ],
    [
      "a bare number for a duration",
      "checks: none\ncheckTimeout: 30\n",
      /:2: checkTimeout: expected a duration/,
    ],
    [
      "a path that leaves the project",
      "checks: none\ncopy:\n  - a\n  - a/../../b\n",
      /:4: copy\.1: expected a path inside/,
    ],
    ["a repeated key", "checks: none\nchecks: none\n", /:2: .*unique/],
    [
      "a negated command",
      "checks:\n  clean: ! grep -q TODO a\n",
      /:2: a value that starts with "!" needs quotes/,
    ],
    ["tabs", "checks:\n\ttest: x\n", /:2: Tabs/],
    ["nothing in it", "", /:1: checks: name at least one check/],
    ["UTF-16", Buffer.from("\uFEFFchecks: none", "utf16le"), /cannot be read as UTF-8/],
    ["a megabyte of text", `# ${"x".repeat(1 << 20)}`, /limit of 256 KB/],
  ] as const;
  for (const [fault, text, message] of faults) {
    it(`names the place and the cause in a config with ${fault}`, () =>
      assert.throws(() => config(text), message));
  }

  it("has one Claude Code channel and a required sandbox without settings", () => {
    const { channels, sandbox, routing } = readSettings(join(folderWith({}), "absent.yaml"));
    assert.deepEqual(
      [channels.map(({ runner }) => runner), sandbox.mode],
      [["claude"], "required"],
    );
    assert.equal(routing.large[0].id, "opus");
  });

  it("reads a command that is Codex without exec as the codex runner", () => {
    const read = (channel: string) => {
      const text = `channels:\n  a: { runner: claude }\n  b: { ${channel} }\n`;
      const { runner, command } = settings(text).channels[1];
      return [runner, ...command].join(" ");
    };
    assert.equal(read("runner: codex"), "codex codex");
    assert.equal(read("runner: command, command: [/opt/codex, --oss]"), "codex /opt/codex --oss");
    assert.equal(read("runner: command, command: [codex, exec]"), "command codex exec");
  });

  it("names a model or a channel that the settings do not define", () => {
    assert.throws(
      () => settings("routing:\n  small: [haiku, sonet]\n"),
      /:2: routing\.small\.1: "sonet" is not one of: haiku, sonnet, opus/,
    );
    assert.throws(
      () => settings("models:\n  a: { channel: b, id: c }\n"),
      /:2: models\.a\.channel: "b" is not one of: claude/,
    );
    assert.throws(
      () => settings("channels:\n  a:\n    runner: claude\n    keyenv: K\n"),
      /:4: unknown key "keyenv"\. Did you mean "keyEnv"\?/,
    );
  });

  it("refuses a workflow that could loop for ever, and lets none land unchecked", () => {
    const workflow = (gates, then) => ({
      "workflows/x.yaml": `description: x\nphases:\n  a:\n    role: builder\n    gates: [${gates}]\n    retry: { to: a, rounds: 1 }\n    then: ${then}\n`,
    });
    assert.throws(
      () => definitions(workflow("changed", "a")),
      /x\.yaml:7: phases\.a\.then: this loop has no bound/,
    );
    const { a } = definitions(workflow("", "land")).workflows.get("x").phases;
    const gates = gatesOf(a, { isSeed: false, criteria: ["It reads well"] });
    for (const gate of ["changed", "conflict-markers", "protected-paths", "checks", "review"])
      assert.ok(gates.includes(gate), gate);
    assert.throws(() => definitions(workflow("vibes", "land")), /"vibes" is not one of/);
  });

  const faultyPhases = {
    "a: { role: wizard, then: report }": /:3: phases\.a\.role: "wizard" is not one of: .*builder/,
    "a: { role: chief, then: b }": /:3: phases\.a\.then: "b" is not one of: a, land/,
    "a: { role: chief, then: report }\n  b: { role: chief, then: report }":
      /:4: phases\.b: no phase leads here/,
    "a: { role: chief, then: b }\n  b: { role: chief, then: { again: a, end: report } }":
      /:3: .* loop has no bound/,
    "a: { role: chief, visits: 3, then: a }": /:3: .* no way from here ends in an effect/,
    "a: { role: chief, then: land }": /:3: .* only a phase that edits can land/,
    "a: { role: builder, models: 2, then: land }": /:3: .* can fan out/,
    "a: { role: chief, then: file-tasks }": /:3: .* no role in this workflow gives a plan/,
    "a: { each: true, role: chief, then: b }\n  b: { role: chief, then: report }":
      /:3: .* "b" follows items/,
    "a: { ask: Well?, then: report }": /:3: .* name your choices/,
    "a: { role: chief, resume: z, then: report }": /:3: phases\.a\.resume: "z" is not one of/,
  };
  for (const [phases, fault] of Object.entries(faultyPhases)) {
    it(`gives the file and line of the fault in ${JSON.stringify(phases)}`, () => {
      const files = { "workflows/x.YML": `description: x\r\nphases:\r\n  ${phases}\r\n` };
      assert.throws(() => definitions(files), new RegExp(`x\\.YML${fault.source}`));
    });
  }

  it("lets a project replace a role, whatever its line endings", () => {
    const role =
      "\uFEFF---\r\nactivity: Hewing\r\naccess: edit\r\noutput: report\r\n---\r\nBe brief.\r\n";
    const { activity, instructions } = definitions({ "roles/builder.md": role }).roles.get(
      "builder",
    );
    assert.deepEqual([activity, instructions], ["Hewing", "Be brief."]);
  });
});
