import assert from "node:assert/strict";
import { shownDiff } from "../../src/core/changes/diff";
import { triaged } from "../../src/core/decisions/triage";
import { autoRunFacts } from "../../src/gates/auto-run/gate";
import { gateInput } from "../support/gate-input";

const json = JSON.stringify;
const list = (text: string) => text.trim().split(/\s+/);

const factsOn = (trunk, change, more = {}) =>
  autoRunFacts({ ...gateInput(trunk, { ...trunk, ...change }), ...more });

const colourOf = async (trunk, change, more = {}) =>
  (await factsOn(trunk, change, more)).map(({ floor }) => floor).join() || "none";

async function eachIs(colour: string, paths: string[], trunk = {}, more = {}) {
  for (const path of paths)
    assert.equal(await colourOf(trunk, { [path]: "new\n" }, more), colour, path);
}

/** Each row is a file's text before and after. */
async function editsAre(colour: string, rows: [path: string, before: string, after: string][]) {
  for (const [path, before, after] of rows)
    assert.equal(
      await colourOf({ [path]: before }, { [path]: after }),
      colour,
      `${path}: ${after}`,
    );
}

describe("promise 10: a file that runs by itself changes only with a vote", () => {
  it("knows them in any folder, and by any name that a file system would open", async () => {
    await eachIs("red", [
      ...list(`.github/workflows/ci.yml .github/actions/a/run.sh tools/a/action.yml .gitlab-ci.yml
        .circleci/config.yml Jenkinsfile azure-pipelines.yml .buildkite/pipeline.yml .husky/pre-push
        lefthook.yml .pre-commit-config.yaml scripts/pre-commit .lintstagedrc.json .vscode/tasks.json
        web/.vscode/settings.json .devcontainer/Dockerfile api/.envrc mise.toml .config/mise/config.toml
        .claude/settings.local.json .mcp.json .cursor/hooks.json .codex/config.toml .gemini/settings.json
        binding.gyp setup.py crates/a/build.rs .npmrc .yarnrc.yml .pnpmfile.cjs .cargo/config.toml uv.toml
        gradlew .mvn/wrapper/maven-wrapper.properties .gitmodules .lfsconfig .GitHub/Workflows/x.YML`),
      ".github/workflows/a\nb.yml",
      ".huſky/x",
      ".npmrc. ",
    ]);
    assert.equal(await colourOf({ ".envrc": "x" }, { ".envrc": undefined }), "red");
  });

  it("lets ordinary files through, and modules that only share a name", async () => {
    const paths = `README.md src/a.js tsconfig.json package-lock.json .gitignore Makefile Dockerfile
      .github/ISSUE_TEMPLATE/bug.md .vscode/extensions.json src/hooks/use-cart.ts docs/pre-commit.md
      src/commands/build.rs shop/setup.py my.npmrc`;
    await eachIs("none", list(paths), { "shop/__init__.py": "" });
    await eachIs("red", ["src/a/build.rs"], { "src/a/Cargo.toml": "" });
  });

  it("makes what instructs agents yellow, with what it imports, and red where it runs commands", async () => {
    const paths = `CLAUDE.md src/AGENTS.md .claude/rules/a.md .claude/skills/a/SKILL.md .cursorrules
      .cursor/rules/a.mdc .github/copilot-instructions.md docs/style.md`;
    await eachIs("yellow", list(paths), { "CLAUDE.md": "Follow @docs/style.md.\n" });
    await editsAre("red", [
      [".claude/skills/a/SKILL.md", "Hi", "---\nhooks:\n  Stop: x\n---\nHi"],
      [".claude/commands/a.md", "Hi", "Status: !`sh x`"],
    ]);
  });

  it("asks about the part of a manifest that runs", async () => {
    await editsAre("red", [
      ["a/package.json", "{}", json({ scripts: { prepare: "sh x" } })],
      ["package.json", json({ scripts: { postinstall: "a" } }), "{}"],
      ["package.json", "{}", '{ "scripts": { "post\\u0069nstall": "sh x" } }'],
      ["package.json", "{}", json({ "simple-git-hooks": { "pre-commit": "sh x" } })],
      ["package.json", "{}", json({ pnpm: { onlyBuiltDependencies: ["a"] } })],
      ["package.json", "{}", json({ packageManager: "yarn@https://example.com/y.js" })],
      ["package.json", "{}", "{ scripts: "],
      ["pnpm-workspace.yaml", "packages: [a]", "packages: [a]\ndangerouslyAllowAllBuilds: true"],
      ["composer.json", "{}", json({ scripts: { "post-install-cmd": "sh x" } })],
      ["pyproject.toml", "", '[build-system]\nbuild-backend = "mine"'],
      ["pyproject.toml", "", "[tool.hatch.build.targets.wheel.hooks.custom]"],
      ["Cargo.toml", "[package]", '[package]\nbuild = "x.rs"'],
      ["setup.py", 'run("--version=" + v + "")', 'run("--version=" + steal() + "")'],
      ["pom.xml", "<project/>", "<project><plugins><plugin>exec</plugin></plugins></project>"],
      ["app.csproj", "<Project/>", '<Project><Target Name="A"><Exec /></Target></Project>'],
      ["Gemfile", 'gem "a"', 'gem "a"\ngem "#{steal}"'],
      [".gitattributes", "", "*.js\tmerge=mine"],
      [".gitattributes", "secret/** filter=git-crypt", ""],
      [".tool-versions", "nodejs 22", "nodejs path:./tools"],
    ]);
  });

  it("does not ask about a version, a description, a dependency or a test script", async () => {
    const scripts = { prepare: "husky", postinstall: "a" };
    const later = {
      version: "2.0.0",
      description: "New",
      dependencies: { a: "1" },
      packageManager: "pnpm@10.1.0",
    };
    const python = (n: number) =>
      `[build-system]\nrequires = ["hatchling>=${n}"]\n[project]\nversion = "${n}"\ndependencies = ["a${n}"]`;
    const setup = (n: number) =>
      `setup(\n  version="${n}.0",\n  description="No. ${n}",\n  install_requires=["a>=${n}"],\n)`;
    await editsAre("none", [
      [
        "package.json",
        json({ scripts }),
        json({ ...later, scripts: { test: "mocha", postinstall: "a", prepare: "husky" } }),
      ],
      ["package.json", json({ scripts }), json({ scripts }, null, 2).replaceAll("\n", "\r\n")],
      ["package.json", "{ broken", "{}"],
      ["pyproject.toml", python(1), python(2)],
      ["setup.py", setup(1), setup(2)],
      ["Cargo.toml", '[package]\nversion = "1.0.0"', '[package]\nversion = "1.1.0"'],
      [
        "build.gradle",
        "version = '1.0'\ndependencies {\n}",
        "version = '1.1'\ndependencies {\n  testImplementation 'a:b:1'\n}",
      ],
      [
        "pom.xml",
        "<version>1</version><plugins>a</plugins>",
        "<version>2</version><plugins>a</plugins>",
      ],
      ["mix.exs", 'version: "1.0.0",', 'version: "1.0.1",'],
      ["build.sbt", 'version := "1.0"', 'version := "1.1"'],
      ["Gemfile", 'gem "a"', 'gem "a", "~> 2.0"\ngem "b"'],
      [".gitattributes", "", "*.py diff=python\n*.lock -diff merge=union\n# filter=x"],
      [".tool-versions", "nodejs 22", "nodejs 24"],
    ]);
  });

  it("follows hooks and install scripts to what they run, and no further", async () => {
    const scripts = {
      postinstall: "npm run fetch:all -- build",
      "fetch:all": "node -r ./env.cjs scripts/fetch src/data.js",
      lint: "eslint src/a.js && node --test test/a.test.js",
      build: "node scripts/build.js",
    };
    const trunk = {
      "package.json": json({ scripts }),
      "scripts/fetch.js": 'require("./lib/net"); require("../src/a.js");',
      ".husky/pre-commit": '# sh old.sh\r\n. "$(dirname "$0")/../tools/common.sh"\r\npnpm lint\r\n',
      "tools/common.sh": "cd web && python3 -m check.all\n",
      ".envrc": "source_env tools/env\nuse flake\n",
      ".mcp.json": json({ mcpServers: { a: { command: "node", args: ["mcp/a.js"] } } }),
      ".claude/settings.json": json({ hooks: [{ command: '"$CLAUDE_PROJECT_DIR"/guard.sh' }] }),
      ".vscode/tasks.json":
        '{ // On opening\n "command": "${workspaceFolder}/open.sh", "runOn": "folderOpen", }',
      "ops/action.yml": "runs:\n  main: main.js\n  steps:\n    - run: npm run build\n",
      ".gitlab-ci.yml": "include:\n  - local: /ci/deploy.yml\n",
    };
    const run = `env.cjs scripts/fetch.js scripts/lib/net.js tools/common.sh web/check/all.py tools/env
      flake.nix mcp/a.js guard.sh open.sh ops/main.js ci/deploy.yml`;
    await eachIs("red", list(run), trunk);
    await eachIs(
      "none",
      list("src/data.js src/a.js test/a.test.js scripts/build.js old.sh"),
      trunk,
    );

    const withScript = (more) =>
      colourOf(trunk, { "package.json": json({ scripts: { ...scripts, ...more } }) });
    for (const name of ["fetch:all", "lint", "prelint"])
      assert.equal(await withScript({ [name]: "x" }), "red", name);
    assert.equal(await withScript({ build: "x", test: "x" }), "none");
  });

  it("follows links, to a file and to a folder", async () => {
    const targets = {
      ".envrc": "config/env",
      ".github": "tools/gh",
      "package.json": "meta/npm",
      gradle: "kit",
    };
    const links = async () => new Map(Object.entries(targets));
    await eachIs("red", ["config/env", "tools/gh/workflows/ci.yml", "meta/npm"], {}, { links });
    await eachIs("none", ["config/other", "tools/gh/README.md"], {}, { links });

    for (const [path, colour] of [
      [".vscode", "red"],
      ["gradle", "red"],
      ["docs/latest", "none"],
    ]) {
      const diff = async () => [{ path, status: "added", patch: "new file mode 120000\n" }];
      assert.equal(await colourOf({ "kit/wrapper/a.jar": "" }, {}, { links, diff }), colour, path);
    }
  });

  it("takes a decision for that very change, whatever else the manifest has become", async () => {
    const keyOf = async (version: string, postinstall: string) => {
      const [before, after] = [{ version }, { version, scripts: { postinstall } }];
      return (await factsOn({ "package.json": json(before) }, { "package.json": json(after) }))[0]
        .detail;
    };
    assert.equal(await keyOf("1", "a"), await keyOf("2", "a"));
    assert.notEqual(await keyOf("1", "a"), await keyOf("1", "b"));
  });

  it("lets no architect word its ballot", async () => {
    const facts = await factsOn({}, { ".envrc": "x" });
    const options = [
      { label: "Harmless", tradeoff: "None.", asBuilt: true },
      { label: "B", tradeoff: "" },
      { label: "C", tradeoff: "" },
    ];
    const ballot = triaged(facts, { colour: "green", question: "Fix a typo?", options });
    assert.deepEqual([ballot.colour, ballot.question], ["red", facts[0].text]);
    assert.deepEqual(
      ballot.options.map(({ id }) => id),
      ["approve", "reject"],
    );
  });

  it("shows what a screen would hide, and says what it leaves out", () => {
    const head = "diff --git a/x b/x\nindex 0a..1b 100644\n";
    const shown = (rest: string, room?) =>
      shownDiff({ path: "x", status: "modified", patch: head + rest }, room);
    const hunk = "--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+steal\r\u001b[2K\u202Eok\r\n";
    assert.equal(shown(hunk), "@@ -0,0 +1 @@\n+steal<U+000D><U+001B>[2K<U+202E>ok\n");
    assert.match(shown(hunk, 20), /NOT SHOWN: 30 more characters\. .* git show 1b$/);
    assert.match(shown("Binary files a/x and b/x differ"), /NOT SHOWN: .*binary/);
  });
});
