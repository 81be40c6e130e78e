import assert from "node:assert/strict";
import { firstConfigText, writeFirstConfig } from "../../src/setup/first-config";
import { readProjectConfig } from "../../src/config/project-config";
import { detectProject } from "../../src/setup/detect";
import { TestMachine, writeFiles } from "../support/machine";

const manifest = (more = {}) =>
  JSON.stringify({ scripts: { test: "vitest", build: "tsc" }, ...more });

const projects = {
  npm: [
    { "package.json": `\uFEFF${manifest()}`, "package-lock.json": "" },
    "npm ci",
    ["npm run build", "npm test"],
  ],
  "npm with no lock file": [
    { "package.json": manifest({ dependencies: {} }) },
    "npm install --no-package-lock",
    ["npm run build", "npm test"],
  ],
  pnpm: [
    { "package.json": manifest(), "pnpm-lock.yaml": "" },
    "pnpm install --frozen-lockfile",
    ["pnpm run build", "pnpm test"],
  ],
  yarn: [
    { "package.json": manifest({ packageManager: "yarn@4.0.0" }), ".yarnrc.yml": "" },
    "yarn install --immutable",
    ["yarn run build", "yarn test"],
  ],
  uv: [{ "pyproject.toml": "", "uv.lock": "" }, "uv sync --locked", ["uv run --no-sync pytest"]],
  pytest: [
    { "pyproject.toml": "[tool.pytest.ini_options]" },
    "python3 -m venv .venv && .venv/bin/pip install pytest",
    [".venv/bin/python -m pytest"],
  ],
  bun: [
    { "package.json": manifest(), "bun.lock": "" },
    "bun install --frozen-lockfile",
    ["bun run build", "bun run test"],
  ],
  "pnpm's workspaces": [
    {
      "package.json": "{}",
      "pnpm-lock.yaml": "",
      "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
      "packages/a/package.json": manifest(),
    },
    "pnpm install --frozen-lockfile",
    ["pnpm --recursive run build", "pnpm --recursive run test"],
  ],
  "pip, with an extra for its tests": [
    { "pyproject.toml": "[project.optional-dependencies]\ntests = ['pytest']\ndev = []" },
    "python3 -m venv .venv && .venv/bin/pip install pytest -e '.[tests]'",
    [".venv/bin/python -m pytest"],
  ],
  Poetry: [
    { "pyproject.toml": "[tool.poetry.group.test.dependencies]\npytest = '*'" },
    "poetry install --no-interaction --with test",
    ["poetry run pytest"],
  ],
  Maven: [{ "pom.xml": "", "build.gradle": "" }, "mvn -B -ntp validate", ["mvn -B -ntp test"]],
  Gradle: [
    { "build.gradle.kts": "", gradlew: "" },
    "./gradlew --no-daemon --console=plain --quiet dependencies",
    ["./gradlew --no-daemon --console=plain test"],
  ],
  "cargo's workspaces": [
    { "Cargo.toml": "[workspace]" },
    "cargo fetch",
    ["cargo test --workspace"],
  ],
  cargo: [{ "Cargo.toml": "", Makefile: "test:\n\tcargo test" }, "cargo fetch", ["cargo test"]],
  go: [{ "go.mod": "" }, "go mod download", ["go vet ./...", "go test ./..."]],
  make: [{ Makefile: "lint := x\r\ntest: all\r\n\t./run\r\n" }, undefined, ["make test"]],
  "npm's placeholder test and make": [
    {
      "package.json": JSON.stringify({
        scripts: { test: 'echo "Error: no test specified" && exit 1' },
      }),
      Makefile: "check:",
    },
    undefined,
    ["make check"],
  ],
  "npm and cargo": [
    { "package.json": manifest(), "package-lock.json": "", "Cargo.toml": "" },
    "npm ci && cargo fetch",
    ["npm run build", "npm test", "cargo test"],
  ],
} as const;

describe("the first config", () => {
  for (const [name, [files, setup, checks]] of Object.entries(projects)) {
    it(`fits a project that uses ${name}`, () => {
      const machine = new TestMachine();
      try {
        writeFiles(machine.root, files);
        writeFirstConfig(
          machine.root,
          firstConfigText("main", detectProject(machine.root, { PATH: "" }), []),
        );
        const config = readProjectConfig(machine.root);
        assert.deepEqual([config.setup, Object.values(config.checks)], [setup, checks]);
      } finally {
        machine.remove();
      }
    });
  }
});
