import assert from "node:assert/strict";
import { detectProject } from "../../src/setup/detect";
import { type Files, TestMachine, writeFiles } from "../support/machine";

const workflow = (...steps: string[]) =>
  `on: [push]\njobs:\n  ci:\n    steps:\n${steps.map((step) => `      - ${step}\n`).join("")}`;
const CI = ".github/workflows/ci.yml";
const scripts = (named: object, more = {}) => JSON.stringify({ scripts: named, ...more });

function detected(files: Files) {
  const machine = new TestMachine();
  try {
    writeFiles(machine.root, files);
    const { setup, checks, leftOut, possibleServices, testVariables } = detectProject(
      machine.root,
      { PATH: "" },
      true,
    );
    return {
      setup,
      testVariables,
      prepare: possibleServices.postgres.prepare,
      checks: checks.map(({ command }) => command),
      leftOut: Object.fromEntries(leftOut.map(({ command, because }) => [command, because])),
    };
  } finally {
    machine.remove();
  }
}

describe("the checks that a project's own files name", () => {
  const files = {
    "package.json": scripts({
      test: "vitest",
      "types:check": "tsc",
      format: "oxfmt --check",
      "lint:fix": "eslint --fix",
      release: "changeset publish",
    }),
    [CI]: workflow(
      "run: npm ci",
      "run: npm test",
      "run: |\n          npm run types:check # Slow\n          npm run format && npx knip",
      "run: npm run lint:fix",
      "run: npm run release",
    ),
  };
  const wanted = ["npm run types:check", "npm run format", "npx --no-install knip", "npm test"];

  it("takes what CI runs, tests last, and nothing that rewrites or publishes", () => {
    assert.deepEqual(detected(files).checks, wanted);
  });

  it("reads files that Windows saved in the same way", () => {
    const saved = Object.entries(files).map(([name, text]) => [
      name,
      `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    ]);
    assert.deepEqual(detected(Object.fromEntries(saved)).checks, wanted);
  });

  it("names each check that it leaves out, with the reason", () => {
    const { checks, leftOut } = detected({
      "go.mod": "",
      [CI]: workflow(
        "uses: actions/checkout@v4",
        "uses: golangci/golangci-lint-action@v6",
        "run: go test -race ./...",
        "run: go test -count=2 ./...",
        "{ run: staticcheck ./..., if: matrix.new }",
        "run: go test -tags ${{ matrix.tags }} ./...",
        "run: ./scripts/check-licences.sh",
      ),
    });
    assert.deepEqual(checks, ["go vet ./...", "go test -race ./..."]);
    assert.deepEqual(leftOut, {
      "golangci/golangci-lint-action": "only CI can run an action",
      "go test -count=2 ./...": 'the check "test" is another form of it',
      "staticcheck ./...": "it runs only under a condition",
      "go test -tags ${{ matrix.tags }} ./...": "it uses variables or a pipe",
      "./scripts/check-licences.sh": "it is no usual check of its toolchain",
    });
  });

  it("reads the scripts that CI calls, and names one in which it sees no check", () => {
    const { checks, leftOut } = detected({
      "pyproject.toml": "",
      "uv.lock": "",
      "scripts/lint.sh": 'cd "$(dirname "$0")/.."\r\nmypy app "$@"\r\nscripts/more\r\n',
      "scripts/more": "#!/bin/sh\nruff check app\nruff format app\n",
      "scripts/test.sh": "$RUNNER\nscripts/test.sh\n",
      [CI]: workflow("run: uv run bash scripts/lint.sh", "run: ./scripts/test.sh"),
    });
    const wanted = ["mypy app", "ruff check app", "pytest"];
    assert.deepEqual(
      checks,
      wanted.map((one) => `uv run --no-sync ${one}`),
    );
    assert.deepEqual(Object.keys(leftOut), ["ruff format app", "scripts/test.sh"]);
  });

  it("keeps the plain variables that CI gives its tests, and no address", () => {
    const env =
      "{ TZ: UTC, RETRIES: 0, KEY: '${{ secrets.KEY }}', DB_PORT: 5432, DB: 'pg://a', SKIP_DB: 1, EMPTY: }";
    const { testVariables } = detected({
      "ci/all.sh": "export MODE='in test'\nLEVEL=2 pytest tests\n",
      [CI]: workflow("{ run: ruff check, env: { LINT: 1 } }", `{ run: ci/all.sh, env: ${env} }`),
      ".gitlab-ci.yml":
        "variables: { TZ: CET, LOUD: { value: 'yes' } }\na: { script: [pytest] }\nb: { when: manual, script: [RARE=1 pytest] }",
    });
    const wanted = { TZ: "UTC", RETRIES: "0", MODE: "in test", LEVEL: "2", LOUD: "yes" };
    assert.deepEqual(testVariables, wanted);
  });

  it("names a check that has a word of installing in it, and reads the project's own action", () => {
    const named = ["./mvnw -B install -Pslow", "go test ./internal/sync/...", "npm run e2e"];
    const { checks, leftOut } = detected({
      "go.mod": "",
      ".github/qa/action.yml": "runs: { steps: [{ run: CGO_ENABLED=1 go test -race ./... }] }",
      [CI]: workflow(
        ...[...named, "pip install pytest", "GOOS=js go vet ./..."].map((one) => `run: ${one}`),
        "uses: ./.github/qa",
      ),
    });
    assert.deepEqual(checks, ["go vet ./...", "CGO_ENABLED=1 go test -race ./..."]);
    assert.deepEqual(Object.keys(leftOut), [...named, "GOOS=js go vet ./..."]);
  });

  const inWeb = {
    ".gitlab-ci.yml": "a: { before_script: [cd web], script: [npm test] }",
    ".circleci/config.yml": "a: { working_directory: ~/project/web, steps: [run: npm test] }",
    ".husky/pre-push": "(cd web && npm ci && npm test)\nnpm test",
    ".githooks/pre-push": "pushd web\nnpm test\npopd\nnpm test",
  };
  for (const [file, text] of Object.entries(inWeb)) {
    it(`follows ${file} into a folder`, () => {
      const manifest = scripts({ test: "jest" });
      const web = { "web/package.json": manifest, "web/package-lock.json": "" };
      const { checks, leftOut } = detected({ "package.json": manifest, ...web, [file]: text });
      assert.deepEqual([checks, leftOut], [["npm test", "cd web && npm test"], {}]);
    });
  }

  it("loses no project: two in one folder, one further down, or a module inside a module", () => {
    const two = { "api/package.json": scripts({ test: "jest" }), "api/Cargo.toml": "" };
    assert.deepEqual(detected(two).checks, ["cd api && npm test", "cd api && cargo test"]);
    const { leftOut } = detected({ "go.mod": "", "sub/go.mod": "", "apps/api/Cargo.toml": "" });
    assert.ok("cd sub && go test ./..." in leftOut && "cd apps/api && cargo test" in leftOut);
  });

  it("has pip install the linters that CI runs", () => {
    const { setup } = detected({ "pytest.ini": "", [CI]: workflow("run: ruff check .") });
    assert.match(setup, /pip install ruff$/);
  });

  const narrower = {
    "go.mod": [
      "run: go test -list . ./...",
      "run: go test -run Quick ./...",
      "run: make test",
      "{ run: go test ./..., working-directory: sub }",
    ],
    "Cargo.toml": ["run: cargo test --doc", "run: cargo test -p one", "run: cargo test --lib"],
    "pytest.ini": ["run: pytest -m smoke", "run: pytest tests/test_one.py", "run: pytest --co"],
    "pom.xml": ["run: mvn verify -DskipTests"],
  };
  for (const [file, steps] of Object.entries(narrower)) {
    it(`keeps all the tests of a project with ${file}, where CI runs only some`, () => {
      const usual = detected({ [file]: "" }).checks.at(-1);
      assert.ok(
        detected({
          [file]: "",
          "sub/a": "",
          Makefile: "test:",
          [CI]: workflow(...steps),
        }).checks.includes(usual),
      );
    });
  }

  it("names a command whose arguments it would lose, and keeps one for all workspaces", () => {
    const { checks, leftOut } = detected({
      "package.json": scripts({ lint: "eslint", test: "jest", ci: "true" }, { workspaces: ["a"] }),
      "a/package.json": scripts({ test: "jest" }),
      [CI]: workflow(
        "run: npm ci",
        "run: npm run lint -- --max-warnings 0",
        "run: npx jest --config slow.js",
        "run: npm test --workspaces",
      ),
    });
    assert.deepEqual(checks, [
      "npm run lint",
      "npm test",
      "npm run test --workspaces --if-present",
    ]);
    assert.deepEqual(Object.keys(leftOut), [
      "npm run lint -- --max-warnings 0",
      "npx jest --config slow.js",
    ]);
  });

  it("takes nothing from a job with a condition, or from a folder that is not the project's", () => {
    const job = (more) => ({ script: ["npm run test:more"], ...more });
    const { checks } = detected({
      "package.json": scripts({ test: "jest", "test:more": "jest", types: "tsc" }),
      "docs/a.md": "",
      [CI]: workflow("run: npm run test:more").replace("steps", "if: inputs.all\n    steps"),
      ".gitea/workflows/a.yml": workflow(
        '{ run: npx tsc, working-directory: "x\\ncopy: [.env]" }',
        "run: cd ../other && npx tsc",
      ),
      ".gitlab-ci.yml": JSON.stringify({
        a: job({ when: "manual" }),
        b: { script: ["cd docs"] },
        c: { script: ["npm run types"] },
      }),
      "lefthook.yml": "a: &a { b: *a }",
    });
    assert.deepEqual(checks, ["npm run types", "npm test"]);
  });

  it("takes the projects below a top that has no tests, and names them beside one that has", () => {
    const below = { "api/go.mod": "", "package.json": scripts({ lint: "eslint" }) };
    assert.ok(detected(below).checks.includes("cd api && go test ./..."));
    const { leftOut } = detected({ ...below, "package.json": scripts({ test: "jest" }) });
    assert.equal(leftOut["cd api && go test ./..."], "CI does not work in its folder");
  });

  it("passes over a workflow for releases, and one that cannot be read", () => {
    const { checks } = detected({
      "package.json": scripts({ test: "vitest", "check:package": "publint" }),
      [CI]: workflow("run: npm run check:package").replace("[push]", "{ push: { tags: [v*] } }"),
      ".github/workflows/broken.yml": "on: [",
    });
    assert.deepEqual(checks, ["npm test"]);
  });

  it("reads GitLab's CI, the hooks and the task runner", () => {
    const { checks, leftOut } = detected({
      "pyproject.toml": "[project]\nname = 'a'\n[dependency-groups]\ntest = ['pytest']",
      "uv.lock": "",
      ".gitlab-ci.yml": "types:\n  script:\n    - uv run mypy src\n",
      ".husky/pre-push": "#!/bin/sh\nuv run ruff check .\n",
      justfile: "lint:\n  vale docs\ntest *args:\n  uv run pytest {{args}}\n",
    });
    const run = "uv run --no-sync";
    assert.deepEqual(checks, [
      `${run} mypy src`,
      `${run} ruff check .`,
      "just lint",
      `${run} pytest`,
    ]);
    assert.deepEqual(Object.keys(leftOut), ["just test"]);
  });

  it("looks into the workspaces for scripts that are no checks, for tests and for migrations", () => {
    const { checks, leftOut, prepare } = detected({
      "package.json": scripts({ lint: "turbo lint" }, { workspaces: ["web"] }),
      "web/package.json": scripts({ lint: "biome check --write", test: "playwright test" }),
      "pyproject.toml": '[tool.uv.workspace]\nmembers = ["api"]',
      "uv.lock": "",
      "api/tests/test_a.py": "",
      "api/alembic.ini": "",
    });
    assert.deepEqual(checks, ["cd api && uv run --no-sync pytest"]);
    assert.equal(prepare, "cd api && uv run --no-sync alembic upgrade head");
    assert.deepEqual(leftOut, {
      "npm run lint": "it rewrites the code",
      "npm run test --workspaces --if-present": "it needs a browser and the running application",
    });
  });

  it("sets up each folder of a repository whose top is no project", () => {
    const { setup, checks } = detected({
      "web app/package.json": scripts({ test: "vitest" }),
      "web app/package-lock.json": "",
      "server/go.mod": "",
      "docs/package.json": scripts({ build: "astro build" }),
    });
    assert.equal(setup, "(cd server && go mod download) && (cd 'web app' && npm ci)");
    assert.deepEqual(checks, [
      "cd server && go vet ./...",
      "cd server && go test ./...",
      "cd 'web app' && npm test",
    ]);
  });
});
