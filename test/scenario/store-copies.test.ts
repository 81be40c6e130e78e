import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHORE_NUMBERS_AFTER } from "../../src/core/tasks/numbers";
import { DAY_MS } from "../../src/core/time";
import { storeFile } from "../../src/engine/state/context";
import { backUpDaily } from "../../src/engine/api/commands/restore";
import { backupsIn } from "../../src/store/backups";
import { approveLandings, ASKS_TO_LAND, filesOnTrunk, whileClosed } from "../support/mishaps";
import { done, held, inTurn, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const open = shops();

const JUNK = "junk".repeat(1024);
const copiesOf = ({ context }: Shop) => backupsIn(context.home.backups);

/** Overwrites one page of the file. */
function damage(file: string, page = 0) {
  const bytes = readFileSync(file);
  bytes.write(JUNK, page * JUNK.length);
  writeFileSync(file, bytes);
}

/** Returns what the command says. */
async function damageAndRestore(shop: Shop) {
  let said = "";
  await whileClosed(shop, async () => {
    damage(storeFile(shop.context.home));
    said = (await shop.cli("restore")).stdout;
  });
  assert.match(said, /back to its copy of/);
  return said;
}

describe("the store's copies", () => {
  it("are made once a day, and the last seven are kept", async () => {
    const shop = await open();
    await shop.settle();
    await shop.stop();
    const [first] = copiesOf(shop);
    backUpDaily(shop.context);
    assert.deepEqual(copiesOf(shop), [first]);
    for (let day = 1; day <= 7; day++) {
      shop.clockOffsetMs = day * DAY_MS;
      backUpDaily(shop.context);
    }
    assert.deepEqual([copiesOf(shop).length, existsSync(first.file)], [7, false]);
  });

  it("do not replace a sound store unless one is named", async () => {
    const shop = await open();
    backUpDaily(shop.context);
    shop.add("B");
    assert.match((await shop.cli("restore")).stderr, /is not damaged\.\nNext: .*daily-/);
    assert.equal((await shop.cli("restore", "nothing.sqlite")).code, 2);
    assert.equal(shop.task(1).title, "B");

    assert.equal((await shop.cli("restore", copiesOf(shop)[0].name)).code, 0);
    assert.throws(() => shop.add("C"), /has been replaced/);
    await whileClosed(shop, () => undefined);
    assert.deepEqual(shop.context.store.tasks.open(), []);
  });
});

describe("a damaged store", () => {
  it("is named with the way back, which keeps it, also where there is no copy", async () => {
    const shop = await open();
    const file = storeFile(shop.context.home);
    await whileClosed(shop, async () => {
      writeFileSync(file, "");
      assert.match((await shop.cli("list")).stderr, /is damaged: it is empty/);
      writeFileSync(file, JUNK);
      const { code, stderr } = await shop.cli("add", "B");
      assert.deepEqual([code, stderr.includes(file)], [1, true]);
      assert.match(stderr, /Next: Restore .*"millwright restore"/);
      const [finding] = JSON.parse((await shop.cli("doctor", "--json")).stdout);
      assert.deepEqual(
        [finding.subject, finding.ok, finding.text.includes(file)],
        ["store", false, true],
      );
      const [, kept] = /new and empty.* kept as (.*)\.$/m.exec((await shop.cli("restore")).stdout);
      assert.equal(readFileSync(kept, "utf8"), JUNK);
    });
    assert.equal(shop.add("B"), 1);
  });

  it("is found by the doctor deep in the file, is not copied, and goes back past a damaged copy", async () => {
    const shop = await open();
    shop.add("Early");
    backUpDaily(shop.context);
    shop.add("Late");
    shop.clockOffsetMs = DAY_MS;
    backUpDaily(shop.context);
    damage(copiesOf(shop)[0].file, 5);
    await whileClosed(shop, () => damage(storeFile(shop.context.home), 20));
    shop.clockOffsetMs = 2 * DAY_MS;
    assert.throws(() => backUpDaily(shop.context), /is damaged/);
    assert.equal(readdirSync(shop.context.home.backups).length, 2);
    assert.match((await shop.cli("doctor")).stdout, /FAIL +store/);
    await whileClosed(shop, () => shop.cli("restore"));
    assert.deepEqual(
      shop.context.store.tasks.open().map(({ title }) => title),
      ["Early"],
    );
  });

  it("lands nothing twice, goes on from later work, and uses no number again", async () => {
    const shop = await open({ config: ASKS_TO_LAND });
    const landed = shop.add("Landed");
    const waiting = shop.add("Waiting", inTurn(writes({ "waiting.txt": "x" }), writes({})));
    await shop.settle();
    const forgotten = shop.add("Forgotten");
    const { id: ballot } = shop.ballots().find(({ tasks }) => tasks[0].id === landed);
    shop.do("vote", { ballot, option: "approve" });
    await shop.settle();

    await damageAndRestore(shop);
    assert.equal(shop.task(landed).commit, shop.repo.git("rev-parse", "main"));
    assert.ok(shop.add("New") > forgotten);
    shop.do("resume");
    await shop.settle();
    await approveLandings(shop);
    assert.deepEqual(shop.repo.subjects().toSorted(), ["Landed", "New", "Start", "Waiting"]);
    assert.deepEqual([shop.turns(landed).length, shop.task(waiting).state], [1, "done"]);
    assert.ok(filesOnTrunk(shop).includes("waiting.txt"));
  });

  it("skips ahead in your tasks' numbers and in the engine's own, and keeps the two apart", async () => {
    const shop = await open();
    await shop.settle();
    const dropNote = () => shop.do("dropNote", { text: "The port is 80" }).taskId;
    assert.deepEqual([dropNote(), shop.add("Lost")], [CHORE_NUMBERS_AFTER + 1, 1]);
    await damageAndRestore(shop);
    assert.deepEqual([dropNote(), shop.add("New")], [CHORE_NUMBERS_AFTER + 1501, 1501]);
  });

  it("comes back paused and lists the open tasks, so that one cancelled since does not land", async () => {
    const shop = await open();
    const [cancelled, wanted] = [shop.add("Cancelled since"), shop.add("Wanted")];
    backUpDaily(shop.context);
    shop.do("cancel", { id: cancelled });

    const said = await damageAndRestore(shop);
    await shop.settle();
    assert.deepEqual([shop.repo.subjects(), shop.agents.turns], [["Start"], []]);
    assert.match(said, /paused.*\nNext: .*cancel.*resume.*#1 Cancelled since\n.*#2 Wanted/s);
    shop.do("cancel", { id: cancelled });
    shop.do("resume");
    await shop.settle();
    assert.deepEqual(shop.states(cancelled, wanted), ["cancelled", "done"]);
  });

  it("gives no task the files that another has since put in its worktree", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    const builder = held(() => done());
    const id = shop.add("Open in the copy", inTurn(builder, writes({ "own.txt": "x" })));
    await shop.start();
    await builder.reached;
    rmSync(shop.context.home.backups, { recursive: true });
    backUpDaily(shop.context);
    shop.do("cancel", { id });
    const other = held(() => done(), writes({ "other.txt": "x" }));
    shop.add("Added since", other);
    const { cwd } = await other.reached;

    await damageAndRestore(shop);
    shop.do("resume");
    await shop.settle();
    assert.deepEqual(filesOnTrunk(shop), ["a.txt", "own.txt"]);
    assert.ok(existsSync(join(cwd, "other.txt")));
  });
});
