import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { missingPrograms } from "../../src/sessions/missing-programs";
import { findProgram } from "../../src/sessions/find-program";
import { environment } from "../../src/sessions/session-environment";
import { TestMachine, writeFiles } from "../support/machine";

describe("the programs that a session finds", () => {
  let machine: TestMachine;
  beforeEach(() => (machine = new TestMachine()));
  afterEach(() => machine.remove());

  const host = () => ({
    env: machine.env,
    project: { root: join(machine.root, "shop"), path: machine.env.PATH },
    settings: { sandbox: { mode: "required", grants: {} } },
    config: { env: {} },
  });
  const install = (...files: string[]) => {
    for (const file of files) {
      writeFiles(machine.env.HOME, { [file]: "#!/bin/sh\n" });
      chmodSync(join(machine.env.HOME, file), 0o755);
    }
  };

  const commands = {
    "absent-a install && A=b absent-b test | absent-c": ["absent-a", "absent-b", "absent-c"],
    "(cd web && absent-a ci)\nif absent-b; then true; fi": ["absent-a", "absent-b"],
    "sh -c 'absent-a' > absent-b; .venv/bin/absent-c; $TOOL": [],
    "absent-a; . .venv/bin/activate && absent-b": ["absent-a"],
    "absent-a || true": [],
  };
  for (const [command, missing] of Object.entries(commands)) {
    it(`lack ${missing.join(", ") || "nothing"} for ${JSON.stringify(command)}`, () => {
      assert.deepEqual(missingPrograms(host(), [command]), missing);
    });
  }

  const pins = [
    [".nvmrc", "\uFEFFv18\r\n", ".nvm/versions/node/v18.10.0/bin/node"],
    [".tool-versions", "# Ours\nnodejs 18.9.1\n", ".asdf/installs/nodejs/18.9.1/bin/node"],
    [
      "mise.toml",
      '[tools]\nnode = ["18", "20"]',
      ".local/share/mise/installs/node/18.2.0/bin/node",
    ],
  ];
  for (const [file, text, program] of pins) {
    it(`include the newest Node that meets the pin in ${file}`, () => {
      install(
        program,
        ...["v18.1.0", "v180.0.0"].map((one) => `.nvm/versions/node/${one}/bin/node`),
      );
      writeFiles(machine.root, { [`shop/${file}`]: text });
      assert.equal(findProgram("node", environment(host()).PATH), join(machine.env.HOME, program));
    });
  }

  it("include no folder that a pin names by a path", () => {
    install("private/1/bin/node", ".asdf/installs/nodejs/1/bin/node");
    const before = environment(host()).PATH;
    const text = '[tools]\n"../../private" = "1"\nnode = "../../../private/1"';
    writeFiles(machine.root, { "shop/mise.toml": text });
    assert.equal(environment(host()).PATH, before);
  });
});
