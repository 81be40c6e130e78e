import assert from "node:assert/strict";
import { join } from "node:path";
import { runGit } from "../../src/git/process";
import { scratchFolders } from "../support/scratch";

describe("a git process", () => {
  const folderOf = scratchFolders();
  const env = { PATH: process.env.PATH };
  const alias = (script: string) => ["-c", `alias.own=!${script}`, "own"];

  it("gives all that it printed, and its code", async () => {
    const args = alias("cat; head -c 3000000 /dev/zero; echo oh >&2; exit 3");
    const { code, stdout, stderr } = await runGit(args, { cwd: folderOf({}), env, input: "in" });
    assert.deepEqual([code, stdout.length, stderr], [3, 3_000_002, "oh\n"]);
  });

  it("is no answer where it cannot start", async () => {
    const cwd = join(folderOf({}), "gone");
    await assert.rejects(runGit(["version"], { cwd, env }), /git did not start in .*gone/);
  });

  it("is ended after a silence, with all that it has started", async () => {
    const options = { cwd: folderOf({}), env, timeoutMs: 50, sheltered: true };
    assert.notEqual((await runGit(alias("sleep 600"), options)).code, 0);
  });

  it("does not wait for a helper that it leaves behind", async () => {
    const args = alias("(while echo >&2; do sleep 0.1; done &); echo done");
    const { code, stdout } = await runGit(args, { cwd: folderOf({}), env, timeoutMs: 600_000 });
    assert.deepEqual([code, String(stdout)], [0, "done\n"]);
  });
});
