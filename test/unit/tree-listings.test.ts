import assert from "node:assert/strict";
import { Git, type GitOptions } from "../../src/git/git";
import { treeRows } from "../../src/git/tree-listings";
import { type Repo, TestMachine } from "../support/machine";

class CountingGit extends Git {
  commands = 0;

  override attempt(args: string[], options?: GitOptions) {
    this.commands++;
    return super.attempt(args, options);
  }
}

describe("the listing of a tree", () => {
  let machine: TestMachine;
  let repo: Repo;
  let git: CountingGit;
  beforeEach(() => {
    machine = new TestMachine();
    repo = machine.repo("shop", { "a.txt": "a", "src/b.txt": "b" });
    git = new CountingGit(repo.path, machine.env);
  });
  afterEach(() => machine.remove());

  const paths = async (...args: string[]) =>
    (await treeRows(git, args)).map((row) => row.split("\t")[1]);

  /** Its listing is 350 characters a file. */
  async function treeOfFiles(count: number, letter: string) {
    const blob = repo.git("rev-parse", "HEAD:a.txt");
    const row = (_: unknown, at: number) => `100644 blob ${blob}\t${`${at}`.padEnd(296, letter)}\n`;
    const input = Array.from({ length: count }, row).join("");
    return new Git(repo.path, machine.env).run(["mktree"], { input });
  }

  it("starts git once for an id and its options, whether asked at once or in turn", async () => {
    const id = repo.git("rev-parse", "HEAD");
    const all = ["a.txt", "src/b.txt"];
    assert.deepEqual(await Promise.all([paths("-r", id), paths("-r", id)]), [all, all]);
    assert.deepEqual(await paths("-r", id), all);
    assert.equal(git.commands, 1);
    assert.deepEqual(await paths(id), ["a.txt", "src"]);
  });

  it("follows a branch as it moves", async () => {
    assert.deepEqual(await paths("main"), ["a.txt", "src"]);
    repo.commit("More", { "c.txt": "c" });
    assert.deepEqual(await paths("main"), ["a.txt", "c.txt", "src"]);
  });

  it("fails for a commit that only another repository has, until it is fetched", async () => {
    const other = machine.repo("till", { "till.txt": "" });
    const id = other.git("rev-parse", "HEAD");
    await treeRows(new Git(other.path, machine.env), [id]);
    await assert.rejects(paths(id), /ls-tree failed/);
    repo.git("fetch", "--quiet", other.path, "main");
    assert.deepEqual(await paths(id), ["till.txt"]);
  });

  it("forgets the one used longest ago when they grow large", async () => {
    const [a, b, c] = await Promise.all(["a", "b", "c"].map((one) => treeOfFiles(5000, one)));
    for (const id of [a, b, a, c, a]) await paths(id);
    assert.equal(git.commands, 3);
    await paths(b);
    assert.equal(git.commands, 4);
  });

  it("keeps none that is too large, and the others stay", async () => {
    const [small, large] = [repo.git("rev-parse", "HEAD"), await treeOfFiles(12_000, "a")];
    for (const id of [small, large, large, small]) await paths(id);
    assert.equal(git.commands, 3);
  });
});
