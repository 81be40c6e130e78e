import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectAt } from "../../src/engine/api/commands/projects";
import { Git } from "../../src/git/git";
import { usePrivateGitFolder } from "../../src/git/private-folder";
import { resetWorktree } from "../../src/git/reset";
import { snapshotTree } from "../../src/git/snapshot";
import { createWorktree } from "../../src/git/worktree";
import { type Repo, TestMachine, writeFiles } from "../support/machine";
import { needs } from "../support/needs";
import { writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const sh = (repo: Repo, env: NodeJS.ProcessEnv, script: string, cwd = repo.path) =>
  execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();

const ENCRYPTS = `git-crypt init; git-crypt init -k team; mkdir private team
  printf 'private/** filter=git-crypt\\nteam/** filter=git-crypt-team\\n' > .gitattributes
  echo open > private/open; echo closed > private/closed; echo ours > team/note
  git add .gitattributes private team; git commit -qm Encrypt`;

describe("unusual repositories, with the sandbox on", () => {
  before(function () {
    needs(this, "sandbox");
  });
  const openShop = shops();

  async function open(script: string, config: object) {
    const shop = await openShop({ config });
    shop.settings({ sandbox: { grants: { [shop.repo.path]: { ports: [shop.agents.port] } } } });
    sh(shop.repo, shop.machine.env, script);
    return shop;
  }

  async function lands(shop: Shop, build = writes({ "b.txt": "" })) {
    const id = shop.add("B", build);
    await shop.settle();
    const { state, rounds, reason, detail } = shop.task(id);
    assert.deepEqual([state, rounds], ["done", 1], `${reason}\n${detail}`);
  }

  it("decrypts only the git-crypt files that copy names, hides the key, and lands an edit encrypted", async function () {
    needs(this, "git-crypt");
    const shop = await open(ENCRYPTS, { checks: { test: "grep open private/open" } });
    const id = shop.add("Edit", writes({ "private/open": "open and edited\n" }));
    await shop.settle();
    assert.match(shop.task(id).reason, /git-crypt's .*private\/open.* encrypted.*"copy"/);

    const key = join(shop.repo.path, ".git/git-crypt/keys/default");
    const test = `grep open private/open
      test "$(cat private/closed team/note | grep -ac 'closed\\|ours')" = 0
      test ! -s '${key}'
      git diff --exit-code`;
    shop.configure({ copy: ["private/open"], checks: { test } });
    await shop.start();
    await shop.until(() => shop.task(id).state === "done");
    assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), "private/open");
    assert.match(shop.repo.git("cat-file", "blob", "main:private/open"), /^\0GITCRYPT/);
    assert.equal(shop.repo.read("private/open"), "open and edited\n");
  });

  it("takes git's submodule commands in set-up and in checks, with no remote to reach", async () => {
    const shop = await open(
      `git config --global protocol.file.allow always
      for name in deep kit; do git init -q ../$name; git -C ../$name commit -qm Start --allow-empty; done
      (cd ../kit; git submodule -q add ../deep; git commit -qm Deep; git tag v1)
      git submodule -q add ../kit vendor/kit; git submodule -q update --init --recursive
      git commit -qm Kit; rm -rf ../kit ../deep`,
      {
        setup: `git submodule sync --recursive
          git submodule update --init --recursive --checkout --force
          git submodule foreach --recursive touch made.o`,
        checks: {
          test: `git submodule update --init --recursive
            test -e vendor/kit/deep/made.o
            test "$(git -C vendor/kit describe --tags)" = v1`,
        },
      },
    );
    await lands(shop);
    assert.equal(shop.repo.git("status", "--short", "--untracked-files=no"), "");
  });

  it("asks before it opens a file:../kit dependency, and installs it again when it changes", async () => {
    const test = "node -p 'require(\"kit\")' | cmp - a.txt && ! touch ../kit/mine";
    const shop = await open(
      `mkdir ../kit; cd ../kit; git init -q; git commit -qm Start --allow-empty
      echo '{"name":"kit","version":"1.0.0"}' > package.json
      echo 'module.exports = "one"' > index.js; cd ../shop
      echo '{"dependencies":{"kit":"file:../kit"}}' > package.json; echo node_modules > .gitignore
      git add package.json .gitignore; git commit -qm Kit`,
      { setup: "mkdir node_modules && cp -RL ../kit node_modules", checks: { test } },
    );
    // As another project of Millwright's, it is closed.
    const kit = join(shop.machine.root, "kit");
    await projectAt(shop.context, kit);
    const id = shop.add("A");
    await shop.settle();
    assert.ok(shop.task(id).reason.includes(`wants to read ${kit}.`), shop.task(id).reason);
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await shop.settle();
    assert.equal(shop.task(id).state, "done", shop.task(id).detail);

    writeFiles(kit, { "index.js": 'module.exports = "two"' });
    await lands(shop, writes({ "a.txt": "two\n" }));
  });

  it("gives the whole tree and its LFS files from a shallow, partial, sparse clone", async function () {
    needs(this, "git-lfs");
    const shop = await open(
      `git lfs install; git lfs track '*.bin'; mkdir far; echo far > far/f; echo big > far/x.bin
      git add .gitattributes far; git commit -qm Far; git config uploadpack.allowFilter true
      mkdir ../up; mv .git ../up; rm -r far
      git clone -q --no-checkout --depth 1 --filter=blob:none "file://$PWD/../up" ../clone
      mv ../clone/.git .; git sparse-checkout set --sparse-index .millwright
      git reset -q --hard; git show HEAD:far/x.bin | git lfs smudge`,
      { setup: "git lfs pull", checks: { test: "grep far far/f && grep big far/x.bin" } },
    );
    shop.projectId = (await projectAt(shop.context, shop.repo.path)).id;
    await lands(shop);
    assert.equal(shop.repo.git("ls-files", "-t", "far/f"), "S far/f");
  });
});

describe("filtered files in a worktree", () => {
  let machine: TestMachine;
  beforeEach(() => (machine = new TestMachine()));
  afterEach(() => machine.remove());

  async function worktreeOf(script: string) {
    const repo = machine.repo("shop", { "a.txt": "" });
    sh(repo, machine.env, script);
    const gitDir = join(repo.path, ".git");
    const repository = { git: new Git(repo.path, machine.env), root: repo.path, gitDir };
    const head = repo.git("rev-parse", "HEAD");
    const place = await createWorktree(repository, join(machine.root, "pool", "1"), head);
    return {
      repo,
      run: (line: string) => sh(repo, machine.env, line, place.path),
      read: (path: string) => readFileSync(join(place.path, path), "utf8"),
      write: (files) => writeFiles(place.path, files),
      snapshot: () => snapshotTree(repository, place, { base: head, kept: [], copied: [] }),
      async reset(decrypted?) {
        await resetWorktree(repository, place, { commit: head, head, kept: [], decrypted });
        await usePrivateGitFolder(repository, place, true);
      },
    };
  }

  it("follows each change of what git-crypt may decrypt, for every key", async function () {
    needs(this, "git-crypt");
    const tree = await worktreeOf(ENCRYPTS);
    const plain = () =>
      ["private/open", "private/closed", "team/note"].filter((path) => tree.read(path)[0] !== "\0");
    await tree.reset("all");
    assert.equal(plain().length, 3);
    await tree.reset(["private", "team/*", "!**/closed"]);
    assert.deepEqual(plain(), ["private/open", "team/note"]);
    await tree.reset([]);
    assert.deepEqual(plain(), []);
    tree.run("touch private/* team/*");
    assert.equal(await tree.snapshot(), tree.repo.git("rev-parse", "HEAD^{tree}"));
  });

  it("takes no closed file's bytes under an open file's name", async function () {
    needs(this, "git-crypt");
    const tree = await worktreeOf(ENCRYPTS);
    await tree.reset(["private/open"]);
    tree.run("cp private/closed private/open");
    await assert.rejects(tree.snapshot(), /private\/open holds encrypted text/);
  });

  it("runs a filter that keeps its key in the git folder", async () => {
    const tree = await worktreeOf(`echo n-za-m > .git/key; mkdir ../bin
      echo 'key=$(cat "$(git rev-parse --git-dir)/key") && tr a-z "$key"' > ../bin/turn
      for way in clean smudge; do git config filter.turn.$way "sh ${machine.root}/bin/turn"; done
      echo '*.dat filter=turn' > .gitattributes; echo plain > a.dat; git add .; git commit -qm Turn`);
    await tree.reset();
    assert.deepEqual([tree.read("a.dat"), tree.run("git status --short")], ["plain\n", ""]);
    tree.write({ "a.dat": "other" });
    assert.equal(tree.repo.git("show", `${await tree.snapshot()}:a.dat`), "bgure");
  });

  it("keeps an LFS pointer until the operator has fetched its object", async function () {
    needs(this, "git-lfs");
    const tree = await worktreeOf(`git lfs install; git lfs track '*.bin'; echo big > x.bin
      git add .; git commit -qm Big; mv .git/lfs/objects ..`);
    await tree.reset();
    assert.match(tree.read("x.bin"), /^version .*git-lfs/);
    assert.equal(await tree.snapshot(), tree.repo.git("rev-parse", "HEAD^{tree}"));
    sh(tree.repo, machine.env, "cp -r ../objects .git/lfs");
    await tree.reset();
    assert.equal(tree.read("x.bin"), "big\n");
  });
});
