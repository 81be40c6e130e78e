import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { withLosses } from "../../src/core/changes/losses";
import { commitTree, mergeTrees, rebaseChange } from "../../src/git/changes";
import { findRepository, tipsOf } from "../../src/git/repository";
import { unresolvedLosses } from "../../src/git/unresolved-losses";
import { TestMachine } from "../support/machine";

const pointer = (digit: number) =>
  `printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%064d\\nsize 5\\n' ${digit} > f`;
const pin = (digit: string) =>
  `git update-index --add --cacheinfo 160000,${digit.repeat(40)},f; mkdir -p f`;
const driver = (command: string) =>
  `git config merge.x.driver '${command}'; echo '* merge=x' > .gitattributes; seq 20 > f`;
const [TOP, END] = ["sed -i 1s/1/task/ f", "echo trunk >> f"];

/** The base, the task's change, trunk's, what is dropped, and a second try that mends it. */
const cases: Record<string, [string, string, string, string, string]> = {
  "a file marked -merge": [
    "echo 'f -merge' > .gitattributes; seq 9 > f",
    TOP,
    END,
    "own-side f",
    TOP,
  ],
  "a binary file": [
    "printf '\\0a' > f",
    "printf '\\0b' > f",
    "printf '\\0c' > f",
    "own-side f",
    "printf '\\0b' > f",
  ],
  "a file that trunk deleted": ["seq 9 > f", TOP, "rm f", "other-side f", "rm f"],
  "a file that the task deleted": ["seq 9 > f", "rm f", END, "own-side f", "rm f"],
  "a file renamed twice": ["seq 9 > f", "mv f a", "mv f b", "both-sides f b a", "rm a"],
  "a link": ["ln -s a f", "ln -sfn b f", "ln -sfn c f", "own-side f", "ln -sfn b f"],
  "a mode": [":", "seq 9 > f; chmod +x f", "seq 9 > f", "own-side f", "chmod +x f"],
  "a submodule's pin": [pin("1"), pin("2"), pin("3"), "own-side f", pin("2")],
  "an LFS pointer": [pointer(1), pointer(2), pointer(3), "own-side f", pointer(2)],
  "a driver that keeps trunk's file": [driver("true"), TOP, END, "own-side f", TOP],
  "such a driver, and a deleted line": [
    driver("true"),
    "sed -i 1d f",
    END,
    "own-side f",
    "sed -i 1d f",
  ],
  "such a driver, and a rename": [
    driver("true"),
    TOP,
    `${END}; mv f g`,
    "own-side g",
    "sed -i 1s/1/task/ g",
  ],
  "a driver that keeps the task's file": [driver("cp %B %A"), TOP, END, "other-side f", END],
  "a driver that keeps trunk's hunk": [
    driver("git merge-file --ours %A %O %B"),
    `${TOP}; echo mine >> f`,
    END,
    "own-side f",
    "echo mine >> f",
  ],
};

describe("a change before and after a rebase", () => {
  let machine: TestMachine;
  beforeEach(() => void (machine = new TestMachine()));
  afterEach(() => machine.remove());

  async function rebase(start: string, own: string, trunks: string) {
    const repo = machine.repo("shop", { "a.txt": "" });
    const repository = await findRepository(repo.path, machine.env);
    const commit = async (from: string, script: string) => {
      const all = `git checkout -qf --detach ${from}; ${script}; git add -A; git commit -qm x --allow-empty`;
      execFileSync("sh", ["-ec", all], { cwd: repo.path, env: machine.env, stdio: "pipe" });
      return (await tipsOf(repository.git, ["HEAD"]))[0];
    };
    const base = await commit("main", start);
    const work = { ...(await commit(base.commit, own)), base };
    const trunk = await commit(base.commit, trunks);
    const { change, conflict } = await rebaseChange(repository.git, work, trunk, "Task");
    const standingAfter = async (script: string) => {
      const { tree } = await commit(change.commit, script);
      const next = await commitTree(repository.git, { tree, base: trunk }, "Task");
      return (await unresolvedLosses(repository, next, conflict?.losses)).length;
    };
    return { repo, repository, commit, work, change, conflict, standingAfter };
  }

  for (const [name, [start, own, trunks, dropped, mend]] of Object.entries(cases)) {
    it(`names the side that is dropped for ${name}, until it is mended`, async () => {
      const { conflict, standingAfter } = await rebase(start, own, trunks);
      const named = conflict?.losses.map(({ kind, paths }) => [kind, ...paths].join(" "));
      assert.deepEqual([named, conflict?.marked], [[dropped], []]);
      assert.deepEqual([await standingAfter(":"), await standingAfter(mend)], [1, 0]);
    });
  }

  it("does not count it as mended when the task's old text is written over trunk's", async () => {
    const { standingAfter, conflict } = await rebase(driver("true"), TOP, END);
    assert.match(conflict!.patches.join(), /from f:\n@@.*\n-1\n\+task/);
    assert.equal(await standingAfter(`seq 20 > f; ${TOP}`), 1);
  });

  it("takes that text once trunk is back at its base, unless a person has pushed a change since", async () => {
    const { repository, commit, work, conflict } = await rebase(driver("true"), TOP, END);
    assert.deepEqual(await unresolvedLosses(repository, work, conflict!.losses), []);

    const pushed = await commit(work.base.commit, "echo theirs >> f");
    const joined = await mergeTrees(
      repository.git,
      ["the branch", pushed.commit],
      ["this task", work.commit],
    );
    const losses = withLosses(conflict!.losses, joined.conflict!.losses);
    assert.equal((await unresolvedLosses(repository, work, losses)).length, 1);
  });

  it("does not take that text when a person has gone back to it, over the task's later change", async () => {
    const { repository, commit, work, conflict } = await rebase(driver("true"), TOP, END);
    const pushed = await commit(work.commit, "echo more >> f");
    const later = await commit(pushed.commit, "echo latest >> f");
    const reverted = await commit(pushed.commit, "sed -i '$d' f");
    const joined = await mergeTrees(
      repository.git,
      ["the branch", reverted.commit],
      ["this task", later.commit],
    );
    assert.equal(joined.tree, work.tree);
    const losses = withLosses(conflict!.losses, joined.conflict!.losses);
    assert.equal((await unresolvedLosses(repository, work, losses)).length, 1);
  });

  it("finds no fault with a driver that keeps both sides, or where trunk has the change and more", async () => {
    const sorts = driver("sort -u %A %B -o %A");
    assert.equal((await rebase(sorts, "echo task >> f", END)).conflict, undefined);
    machine.remove();
    machine = new TestMachine();
    assert.equal((await rebase(driver("true"), TOP, `${TOP}; ${END}`)).conflict, undefined);
  });

  it("leaves markers to the builder under any name, keeps the task's mode, and names a file set aside", async () => {
    const write = (text: string) => `echo ${text} > 'two\n\nlines'`;
    const own = `${write("task")}; chmod +x two*; echo task > f`;
    const { repo, change, conflict } = await rebase(
      ":",
      own,
      `${write("trunk")}; mkdir f; touch f/a`,
    );
    assert.deepEqual(conflict?.marked, ["two\n\nlines"]);
    assert.match(repo.git("ls-tree", change.tree), /^100755 .*two/m);
    assert.match(conflict.losses[0].paths.join(" "), /^f~\w{40} f$/);
    assert.match(conflict.messages.join(), /moving it to f~\w{40} /);
  });
});
