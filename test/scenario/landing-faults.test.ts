import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeGit, MOVING_TRUNK, NO_SPACE, WRITING_FILES } from "../support/faulty-git";
import { writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const HOUR_MS = 3_600_000;
const status = (shop: Shop) => shop.repo.git("status", "--porcelain", "-uno");

describe("a landing that goes wrong", () => {
  const open = shops();

  /** Both are approved while no engine runs, so they are stacked together. */
  async function inOneBatch(first: Record<string, string>, goWrong: (shop: Shop) => void) {
    const shop = await open({ config: { land: { approval: "ask" } } });
    const ids = [shop.add("Guilty", writes(first)), shop.add("Innocent")];
    await shop.settle();
    await shop.stop();
    goWrong(shop);
    for (const { id } of shop.ballots()) shop.do("vote", { ballot: id, option: "approve" });
    await shop.settle();
    assert.deepEqual([shop.states(...ids), status(shop)], [["waiting", "done"], ""]);
    return { shop, guilty: shop.task(ids[0]) };
  }

  it("holds only the task that has a file where the operator has a folder", async () => {
    const { shop, guilty } = await inOneBatch({ notes: "x" }, ({ repo }) =>
      repo.write({ "notes/mine.txt": "mine" }),
    );
    assert.equal(guilty.reason, "It would overwrite your uncommitted work in notes/mine.txt.");
    shop.repo.write({ "notes/mine.txt": null });
    await shop.settle();
    assert.equal(shop.repo.read("notes"), "x");
  });

  it("holds only the task whose file the disk has no room for, and lands it when there is", async () => {
    let disk;
    const { shop, guilty } = await inOneBatch(
      { "a.txt": "landed\n", "big.dat": "big" },
      (ready) => {
        const hasBig = 'for to; do :; done; "$GIT" cat-file -e "$to:big.dat" 2>/dev/null';
        disk = beforeGit(ready, WRITING_FILES, `if ${hasBig}; then "$GIT" "$@"; ${NO_SPACE}; fi`);
      },
    );
    assert.match(guilty.reason, /^The disk is full\. main could not be moved/);
    assert.equal(existsSync(join(shop.repo.path, "big.dat")), false);

    disk.mend();
    shop.clockOffsetMs = HOUR_MS;
    await shop.settle();
    assert.deepEqual([shop.repo.read("a.txt"), shop.turns(guilty.id).length], ["landed\n", 1]);
  });

  it("leaves the files of a branch alone that the operator switches to in mid-landing", async () => {
    const shop = await open();
    const git = beforeGit(
      shop,
      "status --porcelain -z --no-renames -uno",
      'rm "$ARMED"; "$GIT" switch -q --create side',
    );
    shop.add("B", writes({ "a.txt": "landed\n" }));
    await shop.settle();
    assert.deepEqual([git.wasReached(), shop.repo.subjects()], [true, ["B", "Start"]]);
    assert.deepEqual([shop.repo.read("a.txt"), status(shop)], ["one\n", ""]);
  });

  it("clears the locks of a git that was killed, and lands by itself", async () => {
    const shop = await open();
    const lock = "for word; do to=$from; from=$word; done; echo $to > .git/refs/heads/main.lock";
    beforeGit(shop, MOVING_TRUNK, `rm "$ARMED"; ${lock}; : > .git/HEAD.lock; kill -9 $$`);
    const id = shop.add("B", writes({ "a.txt": "landed\n" }));
    await shop.settle();
    assert.deepEqual([shop.task(id).state, status(shop)], ["waiting", ""]);
    shop.clockOffsetMs = HOUR_MS;
    await shop.settle();
    assert.deepEqual([shop.repo.subjects(), status(shop)], [["B", "Start"], ""]);
  });

  it("promise 6, nothing is lost: the next engine makes whole what a kill left half moved", async () => {
    const shop = await open();
    const id = shop.add("B", writes({ "a.txt": "landed\n" }));
    const git = beforeGit(shop, MOVING_TRUNK, 'rm "$ARMED"; kill -9 $PPID $$');
    await shop.machine.cli(shop.machine.root, ["run", "--until-idle"]);
    assert.deepEqual([git.wasReached(), shop.repo.subjects()], [true, ["Start"]]);

    shop.repo.write({ "a.txt": "landed\nand mine\n" });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.repo.subjects()], ["done", ["B", "Start"]]);
    assert.deepEqual([status(shop), shop.repo.read("a.txt")], ["M a.txt", "landed\nand mine\n"]);
    shop.repo.git("commit", "--all", "--message", "No lock is left");
  });
});
