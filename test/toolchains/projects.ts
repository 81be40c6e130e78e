// One small project for each toolchain. Its test passes while answer.txt starts with 4.
import type { Files } from "../support/machine";

/**
 * `tools` are found by scripts/tools.mjs. `lock` is what the project's owner ran once. `feature` adds a
 * function whose test misses its boundary.
 */
export type SmallProject = { tools: string[]; files: Files; lock?: string; feature?: Files };

const FEATURES = {
  python: {
    "tests/__init__.py": "",
    "cart.py": "def is_free(total):\n    return total >= 50\n",
    "tests/test_cart.py": "import cart\n\ndef test_free():\n    assert cart.is_free(60)\n",
  },
  go: {
    "cart.go": "package small\n\nfunc IsFree(total int) bool {\n\treturn total >= 50\n}\n",
    "cart_test.go": `package small\n\nimport "testing"\n
func TestFree(t *testing.T) {\n\tif !IsFree(60) {\n\t\tt.Error("not free")\n\t}\n}\n`,
  },
  rust: {
    "src/main.rs": `fn main() {}\npub fn is_free(total: u32) -> bool {\n    total >= 50\n}\n
#[cfg(test)]\nmod tests {\n    #[test]\n    fn free() {\n        assert!(super::is_free(60));\n    }\n}\n`,
  },
  java: {
    "src/main/java/Cart.java":
      "class Cart {\n  static boolean isFree(int total) {\n    return total >= 50;\n  }\n}\n",
    "src/test/java/CartTest.java": `public class CartTest {
  @org.junit.Test public void free() { org.junit.Assert.assertTrue(Cart.isFree(60)); }\n}\n`,
  },
};

const javascript = (more = {}): Files => ({
  ".gitignore": "node_modules\n",
  "package.json": JSON.stringify({
    name: "small",
    private: true,
    scripts: { test: "node test.js" },
    dependencies: { "is-number": "7.0.0" },
    ...more,
  }),
  "test.js": `const answer = require("node:fs").readFileSync("answer.txt", "utf8");
require("node:assert").ok(require("is-number")(answer) && answer.startsWith("4"));\n`,
});

const python = (pyproject: string): Files => ({
  ".gitignore": ".venv\n__pycache__\n*.egg-info\n",
  "pyproject.toml": `[project]\nname = "small"\nversion = "1"\nrequires-python = ">=3.10"\n${pyproject}`,
  "tests/test_answer.py": 'def test_answer():\n    assert open("answer.txt").read()[0] == "4"\n',
});

const JAVA_TEST = {
  "src/test/java/AnswerTest.java": `public class AnswerTest {
  @org.junit.Test public void answer() throws Exception {
    java.io.File.createTempFile("answer", null);
    org.junit.Assert.assertEquals('4', new java.io.FileReader("answer.txt").read());
  }
}\n`,
};

const YARN = { packageManager: "yarn@1.22.22+sha1.ac34549e6aa8e7ead463a7407e1c7390f61a6610" };

export const PROJECTS: Record<string, SmallProject> = {
  npm: { tools: [], files: javascript(), lock: "npm install --package-lock-only" },
  "pnpm, through corepack": {
    tools: [],
    files: javascript({
      packageManager: "pnpm@9.15.9+sha1.acafe6003ef0e6b24e01c24245a840f659cca155",
    }),
    lock: "corepack pnpm install --lockfile-only",
  },
  "Yarn, through corepack": {
    tools: [],
    files: javascript(YARN),
    lock: "corepack yarn install",
  },
  "Yarn 4, kept in the repository": {
    tools: [],
    files: {
      ...javascript(YARN),
      ".gitignore": "node_modules\n.yarn\n*.tgz\n",
      ".yarnrc.yml": "nodeLinker: node-modules\nyarnPath: yarn.cjs\n",
    },
    lock: `tar xzOf "$(npm pack --silent @yarnpkg/cli-dist@4.1.0)" package/bin/yarn.js > yarn.cjs
git add yarn.cjs && YARN_ENABLE_IMMUTABLE_INSTALLS=false node yarn.cjs install && git add package.json`,
  },
  bun: { tools: ["bun"], files: javascript(), lock: "bun install --lockfile-only" },
  pip: { tools: ["python"], files: python('[project.optional-dependencies]\ntest = ["pytest"]\n') },
  uv: {
    tools: ["uv", "python"],
    files: python('[dependency-groups]\ntest = ["pytest"]\n'),
    lock: "uv lock",
    feature: FEATURES.python,
  },
  Poetry: {
    tools: ["poetry"],
    files: python(
      '[tool.poetry]\npackage-mode = false\n[tool.poetry.group.test.dependencies]\npytest = "*"\n',
    ),
    lock: "POETRY_VIRTUALENVS_CREATE=false poetry lock",
  },
  Go: {
    tools: ["go"],
    feature: FEATURES.go,
    files: {
      "go.mod": "module example.com/small\n\ngo 1.21\n",
      "answer_test.go": `package small

import (
\t"os"
\t"testing"
)

func TestAnswer(t *testing.T) {
\tif answer, _ := os.ReadFile("answer.txt"); answer[0] != '4' {
\t\tt.Fail()
\t}
}\n`,
    },
  },
  Cargo: {
    tools: ["cargo"],
    feature: FEATURES.rust,
    files: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml":
        '[package]\nname = "small"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nitoa = "1"\n',
      "src/lib.rs": `#[test]
fn answer() {
    assert!(include_str!("../answer.txt").starts_with(itoa::Buffer::new().format(4)));
}\n`,
    },
  },
  Maven: {
    tools: ["maven", "java"],
    feature: FEATURES.java,
    files: {
      ...JAVA_TEST,
      ".gitignore": "target\n",
      "pom.xml": `<project><modelVersion>4.0.0</modelVersion>
<groupId>com.example</groupId><artifactId>small</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
</project>\n`,
    },
  },
  Gradle: {
    tools: ["gradle", "java"],
    files: {
      ...JAVA_TEST,
      ".gitignore": "build\n.gradle\n",
      "settings.gradle": "rootProject.name = 'small'\n",
      "build.gradle":
        "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n",
    },
  },
};
