import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { mergeTrees } from "../../src/git/changes";
import { Git } from "../../src/git/git";
import { trunkBeforeRebase } from "../../src/git/remote";
import { findRepository, gitConfigFiles } from "../../src/git/repository";
import { mixedTree } from "../../src/git/trees";
import { fingerprint } from "../../src/system/fingerprint";
import { Repo, TestMachine, writeFiles } from "../support/machine";

describe("git, as an operator may have set it up", () => {
  let machine: TestMachine;
  let repo: Repo;
  beforeEach(() => {
    machine = new TestMachine();
    repo = machine.repo("project", { "a.txt": "one\n" });
  });
  afterEach(() => machine.remove());

  it("says what conflicts, in whichever language the operator works", async () => {
    const first = repo.commit("First", { "a.txt": "two\n" });
    repo.git("checkout", "--quiet", "HEAD~");
    const second = repo.commit("Second", { "a.txt": "three\n" });
    const git = new Git(repo.path, { ...machine.env, LANGUAGE: "de" });
    const { conflict } = await mergeTrees(git, ["trunk", first], ["this task", second]);
    assert.deepEqual(conflict?.messages, ["CONFLICT (content): Merge conflict in a.txt"]);
  });

  it("counts rebased commits rightly where the log shows signatures", async () => {
    const base = repo.git("rev-parse", "HEAD");
    repo.commit("First", { "b.txt": "" });
    const head = repo.commit("Second", { "c.txt": "" });
    // Git prints its complaint of a signature that it cannot check, just as it prints a good one.
    const signature = "gpgsig -----BEGIN SSH SIGNATURE-----\n AAAA\n -----END SSH SIGNATURE-----";
    const signed = repo.git("cat-file", "commit", head).replace("\n\n", `\n${signature}\n\n`);
    writeFiles(machine.root, { signed: `${signed}\n` });
    const merged = repo.git("hash-object", "-w", "-t", "commit", join(machine.root, "signed"));
    repo.git("config", "log.showSignature", "true");
    assert.equal(
      await trunkBeforeRebase(new Git(repo.path, machine.env), { merged, head, base }),
      base,
    );
  });

  it("leaves nothing in the git folder where the index is split", async () => {
    const base = repo.git("rev-parse", "HEAD^{tree}");
    repo.commit("Second", { "a.txt": "two\n" });
    const other = repo.git("rev-parse", "HEAD^{tree}");
    repo.git("config", "core.splitIndex", "true");
    const repository = await findRepository(repo.path, machine.env);
    const before = readdirSync(repository.gitDir);
    assert.equal(await mixedTree(repository, { base, other, paths: ["a.txt"] }), other);
    assert.deepEqual(readdirSync(repository.gitDir), before);
  });

  const places = { XDG_CONFIG_HOME: "own", GIT_CONFIG_GLOBAL: "own/git/config" };
  for (const [variable, path] of Object.entries(places)) {
    it(`notices "git config --global" under ${variable}`, async () => {
      writeFiles(machine.root, { "own/git/config": "", "user/.gitconfig": null });
      const env = { ...machine.env, [variable]: join(machine.root, path) };
      const files = gitConfigFiles(await findRepository(repo.path, env));
      const before = fingerprint(files);
      new Repo(repo.path, env).git("config", "--global", "user.name", "Ada");
      assert.notEqual(fingerprint(files), before);
    });
  }
});
