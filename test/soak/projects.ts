// The soak's projects, and the settings of their machine.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { projectAt } from "../../src/engine/api/commands/projects";
import type { HomeContext } from "../../src/engine/state/context";
import type { Repo, TestMachine } from "../support/machine";
import { PROJECTS } from "./plan";

export type Project = { id: number; name: string; repo: Repo };

const SETUP = `const { mkdirSync, writeFileSync } = require("node:fs");
mkdirSync("build", { recursive: true });
writeFileSync("build/currency.json", '"EUR"');
`;

/** One process for all tests, so that the check takes as long at the end as at the start. */
const TEST_RUNNER = `const { readdirSync } = require("node:fs");
for (const name of readdirSync(__dirname)) if (name.endsWith(".test.js")) require("./" + name);
`;

const SETUP_TEST = `const assert = require("node:assert");
const { test } = require("node:test");

test("is set up", () => {
  assert.equal(require("../build/currency.json"), "EUR");
});
`;

const FILES = {
  ".github/workflows/ci.yml": "name: CI\non: push\n",
  ".gitignore": "build/\n",
  ".millwright/config.yaml": stringify({
    setup: "node scripts/setup.js",
    checks: { test: "node test/all.js" },
  }),
  "CHANGES.md": "# Changes\n\n",
  "README.md": "# Prices\n\n",
  "scripts/setup.js": SETUP,
  "src/currency.js": 'exports.symbol = "€";\n',
  "test/all.js": TEST_RUNNER,
  "test/setup.test.js": SETUP_TEST,
};

export async function createProjects(machine: TestMachine, context: HomeContext) {
  const projects: Project[] = [];
  for (const name of PROJECTS) {
    const repo = machine.repo(name, FILES);
    projects.push({ id: (await projectAt(context, repo.path)).id, name, repo });
  }
  return projects;
}

export function writeSettings(machine: TestMachine, more?: object) {
  const command = ["sh", "-c", readFileSync(join(__dirname, "agent.sh"), "utf8")];
  machine.settings({
    channels: { script: { runner: "command", command } },
    models: { script: { channel: "script", id: "script" } },
    ...more,
  });
}
