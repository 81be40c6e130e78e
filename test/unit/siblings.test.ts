import assert from "node:assert/strict";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { pathDependencies } from "../../src/core/changes/path-dependencies";
import { Git } from "../../src/git/git";
import { siblingsOf } from "../../src/git/siblings";
import { linkSiblings, siblingLinks } from "../../src/sessions/access/sibling-links";
import { TestMachine, writeFiles } from "../support/machine";

describe("a dependency beside the checkout", () => {
  const manifests = {
    "package.json": '{"scripts":{"b":"tsc --outDir ../site"},"dependencies":{"k":"link:../kit"}}',
    "pnpm-workspace.yaml": "packages:\r\n  - ../kit/*\r\n",
    "pyproject.toml": 'dependencies = ["kit @ file:///${PROJECT_ROOT}/../kit"]',
    "a/pyproject.toml": '# old = { path = "../old" }\nkit = { path = "../kit", editable = true }',
    "requirements-dev.txt": "-e ../kit[test]\r\n",
    "go.mod": "replace example.com/kit => ../kit\r\n",
    "go.work": "use (\n\t.\n\t../kit\n)",
    "Cargo.toml": "kit = { path = '../kit' }",
    "pom.xml": "<modules><module>../kit</module></modules>",
    "settings.gradle.kts": 'includeBuild("../kit")',
  };
  for (const [name, text] of Object.entries(manifests))
    it(`is found in ${name}`, () => assert.deepEqual(pathDependencies(name, text), ["../kit"]));

  it("is still found after git has failed once", async () => {
    const machine = new TestMachine();
    try {
      const repo = machine.repo("shop", { "Cargo.toml": 'kit.path = "../kit"' });
      machine.repo("kit", { "Cargo.toml": "" });
      const project = { root: repo.path, gitDir: join(repo.path, ".git") };
      const broken = new Git(repo.path, machine.env, { env: { GIT_DIR: "gone" } });
      await assert.rejects(siblingsOf({ ...project, git: broken }), /ls-files failed/);
      const git = new Git(repo.path, machine.env);
      assert.deepEqual(await siblingsOf({ ...project, git }), ["../kit"]);
    } finally {
      machine.remove();
    }
  });

  it("is linked with its own siblings, but never into the checkout or above the worktrees", async () => {
    const machine = new TestMachine();
    try {
      const needing = (...paths: string[]) => paths.map((one) => `x.path = "${one}"`).join("\n");
      const wanted = ["../../kit/core", "../../shop/a", "../..", "../../gone", "../../settings"];
      const repo = machine.repo("a/b/shop", {
        "a/Cargo.toml": needing(...wanted, "../../../libs/x", "../../../../far"),
      });
      machine.repo("a/b/kit", { "core/Cargo.toml": needing("../../base") });
      const loose = ["a/b/base/f", "a/b/settings/f", "a/libs/x/f", "far/f"];
      writeFiles(machine.root, Object.fromEntries(loose.map((path) => [path, ""])));
      const project = { root: repo.path, gitDir: join(repo.path, ".git") };
      const siblings = await siblingsOf({ ...project, git: new Git(repo.path, machine.env) });

      const host = { project, home: { worktrees: join(machine.homeRoot, "worktrees") } } as never;
      const worktree = join(machine.homeRoot, "worktrees/shop/checks-1");
      linkSiblings(host, worktree, siblings);
      assert.deepEqual(
        siblingLinks(worktree).map(({ place }) => realpathSync(place).slice(machine.root.length)),
        ["/a/b/kit", "/a/libs/x", "/a/b/base"],
      );
      linkSiblings(host, worktree, []);
      assert.deepEqual(
        [worktree, repo.path].map((top) => existsSync(join(top, "../kit"))),
        [false, true],
      );
    } finally {
      machine.remove();
    }
  });
});
