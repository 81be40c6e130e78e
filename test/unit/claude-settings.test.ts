import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { deniedIn } from "../../src/sessions/runners/claude/deny-list";
import { readDenyLists } from "../../src/sessions/runners/claude/deny-sources";
import { sendPendingReceipts } from "../../src/worker/receipts";
import { openHome } from "../../src/system/home";
import { installationAt } from "../../src/system/installation";
import { checkout, type Files, TestMachine, writeFiles } from "../support/machine";

const PROJECT = "shop/.claude/settings.json";
const LOCAL = "shop/.claude/settings.local.json";
const USER = "user/.claude/settings.json";
const denying = (...deny: unknown[]) => JSON.stringify({ permissions: { deny } }, null, 1);

describe("the operator's Claude Code folder", () => {
  let machine: TestMachine;
  beforeEach(() => (machine = new TestMachine()));
  afterEach(() => machine.remove());

  function denied(files: Files, env = {}) {
    writeFiles(machine.root, files);
    const places = {
      checkout: join(machine.root, "shop"),
      worktrees: join(machine.env.HOME, ".mw/trees"),
    };
    return deniedIn("/tree", readDenyLists({ ...places, env: { ...machine.env, ...env } }));
  }

  it("starts each denied path where its own file would", () => {
    const sandbox = { filesystem: { denyRead: ["keys", "~/a"], denyWrite: ["/etc"] } };
    const { rules, unreadable, readOnly } = denied(
      {
        [PROJECT]: denying("Read(/a)", "Edit(./b)", "Read(~/c)", "Read(//d)", "Bash(/bin/rm *)"),
        [LOCAL]: JSON.stringify({ sandbox }),
        "work/settings.json": JSON.stringify({
          permissions: { deny: ["Read(/e)", `Read(/${machine.root}/shop/f)`] },
          sandbox,
        }),
      },
      { CLAUDE_CONFIG_DIR: join(machine.root, "work") },
    );
    assert.deepEqual(rules, [
      "Read(//tree/a)",
      "Edit(./b)",
      "Read(~/c)",
      "Read(//d)",
      "Bash(/bin/rm *)",
      `Read(/${machine.root}/work/e)`,
      `Read(/${machine.root}/shop/f)`,
      "Read(//tree/f)",
    ]);
    assert.deepEqual(unreadable, ["/tree/keys", "~/a", join(machine.root, "work/keys")]);
    assert.deepEqual(readOnly, ["/etc"]);
  });

  it("lets no file's exception lift another file's rule", () => {
    const { rules } = denied({
      [PROJECT]: denying("Read(./a)"),
      [LOCAL]: denying("Read(./b*)", "Read(!a)"),
      [USER]: denying("Read(./c)", "Read(!b)"),
    });
    assert.deepEqual(rules, ["Read(./b*)", "Read(!a)", "Read(./a)", "Read(./c)"]);
  });

  it("reads settings as editors on Windows save them, and an empty file", () => {
    const saved = (rule: string) => `\uFEFF${denying(rule).replaceAll("\n", "\r\n")}`;
    const files = { [PROJECT]: saved("Edit"), [LOCAL]: Buffer.from(saved("Bash"), "utf16le") };
    assert.deepEqual(denied({ ...files, [USER]: "" }).rules, ["Edit", "Bash"]);
  });

  it("reads past comments and trailing commas", () => {
    const text = '// Ours\n{"permissions": {"deny": ["Read(//a/*,]*/)", /* more */],},}';
    assert.deepEqual(denied({ [PROJECT]: text }).rules, ["Read(//a/*,]*/)"]);
  });

  it("names what is wrong with a file, and never goes on without its rules", () => {
    const variables = { sandbox: { credentials: { envVars: [{ name: "a b" }] } } };
    const faults: [string, RegExp][] = [
      ['{\n"permissions": {"deny": ["Bash"]', /settings\.json .* line 2 is not JSON/],
      [denying("Bash", 7), /"permissions\.deny\.1" is not a valid value/],
      [JSON.stringify(variables), /envVars\.0\.name/],
      ["[]", /not a JSON object/],
      [denying("Edit(~/.*)"), /"Edit\(~\/\.\*\)" in .* denies all of .*trees/],
    ];
    for (const [text, fault] of faults) assert.throws(() => denied({ [USER]: text }), fault);
  });

  it("loses a worker's transcript with the attempt's log, and none of the operator's", async () => {
    const [threadId, home] = [randomUUID(), openHome(machine.homeRoot)];
    const [ours, theirs] = [threadId, randomUUID()].map((id) => `.claude/projects/a/${id}.jsonl`);
    writeFiles(machine.env.HOME, { [ours]: "", [theirs]: "" });
    const spec = JSON.stringify({ env: machine.env, work: { threadId } });
    writeFiles(home.state, { [`worker/attempts/${randomUUID()}.1/0/spec.json`]: spec });
    const worker = { home, installation: installationAt(checkout), say: assert.fail };
    await sendPendingReceipts(worker as never, () => false, -1000);
    const isThere = (path: string) => existsSync(join(machine.env.HOME, path));
    assert.deepEqual([ours, theirs].map(isThere), [false, true]);
  });
});
