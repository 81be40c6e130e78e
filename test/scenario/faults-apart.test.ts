import assert from "node:assert/strict";
import { storeFile } from "../../src/engine/state/context";
import { operate } from "../../src/engine/api/commands/table";
import { projectAt } from "../../src/engine/api/commands/projects";
import { Engine } from "../../src/engine/tick/engine";
import { openSqlite } from "../../src/system/sqlite";
import { beforeGit, NO_SPACE } from "../support/faulty-git";
import { type Shop, shops } from "../support/shop";

describe("one fault holds nothing else", () => {
  const open = shops();

  /** Its task is ahead of the shop's own. */
  async function otherProject(shop: Shop) {
    const repo = shop.machine.repo("other", { "a.txt": "one\n" });
    repo.configure({ checks: "none", retrospectives: "off" });
    const { id } = await projectAt(shop.context, repo.path);
    return { id, add: () => operate(shop.context, id, "add", { title: "Other" }).taskId };
  }

  it("lands one project's work while rows of the others cannot be read, and names them", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    const other = await otherProject(shop);
    const [unreadable] = [other.add(), other.add()];
    const id = shop.add("B");
    const sqlite = openSqlite(storeFile(shop.context.home), 1000);
    sqlite.exec(`UPDATE tasks SET progress = '{' WHERE id = ${unreadable};
      UPDATE projects SET batch = '[]' WHERE id = ${other.id};
      INSERT INTO forgeWatches VALUES (${shop.projectId}, 'nonsense')`);
    sqlite.close();
    const { code, stderr } = await shop.machine.cli(shop.machine.root, ["run", "--until-idle"]);
    assert.deepEqual(
      [code, shop.repo.subjects(), shop.context.store.tasks.get(id).state],
      [0, ["B", "Start"], "done"],
    );
    assert.equal(stderr.match(/Row \d of the store's (tasks|projects) cannot be read/g)?.length, 2);
  });

  it("gives the slot of a task whose git hangs to another project", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    const other = await otherProject(shop);
    const git = beforeGit(shop, "", 'while [ -e "$ARMED" ]; do sleep 0.1; done', other.id);
    const hung = other.add();
    const id = shop.add("B");
    const listener = {
      onProgress: () => setImmediate(() => engine.tick()),
      onError: assert.ifError,
    };
    const engine = new Engine(shop.context, listener, 0);
    await shop.until(() => (engine.tick(), shop.task(id).state === "done"));
    assert.equal(shop.context.store.tasks.get(hung).state, "running");
    git.mend();
    await engine.stop();
  });

  it("promise 6, nothing is lost: a builder's work and result outlast a full disk", async () => {
    const shop = await open();
    const disk = beforeGit(shop, "write-tree", NO_SPACE);
    const id = shop.add("B");
    await shop.machine.cli(shop.machine.root, ["run", "--until-idle"]);
    assert.match(shop.task(id).reason, /^The disk is full/);
    disk.mend();
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
  });

  it("counts no try against a task whose worktree there is no room for", async () => {
    const shop = await open();
    const disk = beforeGit(shop, "read-tree", NO_SPACE);
    const id = shop.add("B");
    await shop.settle();
    const { state, wait, counters } = shop.context.store.tasks.get(id);
    assert.deepEqual([state, counters.failures], ["waiting", 0]);
    assert.match(wait.because, /^The disk is full/);
    disk.mend();
    shop.clockOffsetMs = 60_000;
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });
});
