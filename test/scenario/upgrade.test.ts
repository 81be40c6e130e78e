import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sessionFolder, storeFile } from "../../src/engine/state/context";
import { backupsIn, soundVersion } from "../../src/store/backups";
import { asEarlierRelease } from "../support/earlier-release";
import {
  approveLandings,
  ASKS_TO_LAND,
  collectGarbage,
  filesOnTrunk,
  rebaseOnNews,
  whileClosed,
} from "../support/mishaps";
import { done, escalate, held, inTurn, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

const open = shops();

describe("an upgrade with work in each state", () => {
  for (const format of [1, 2]) {
    it(`from format ${format} lands all of it once, and can undo what had landed`, async () => {
      const shop = await open({ config: ASKS_TO_LAND });
      const base = shop.repo.git("rev-parse", "main");
      const landed = shop.add("Landed", writes({ "landed.txt": "x" }));
      await shop.settle();
      await approveLandings(shop);
      const waiting = shop.add("Waiting", writes({ "waiting.txt": "x" }));
      const asking = shop.add(
        "Asking",
        inTurn(writes({ "asking.txt": "x" }, escalate("Which?")), writes({})),
      );
      const cancelled = shop.add("Cancelled", writes({ "cancelled.txt": "x" }));
      await shop.settle();
      shop.do("cancel", { id: cancelled });
      const builder = held(() => done(), writes({ "running.txt": "x" }));
      const running = shop.add("Running", builder);
      await builder.reached;
      await shop.stop();
      shop.add("Queued", writes({ "queued.txt": "x" }));
      builder.release();
      const [session] = shop.context.store.sessions.open();
      await shop.until(() =>
        existsSync(join(sessionFolder(shop.context, session.id), "ending.json")),
      );

      await whileClosed(shop, () => asEarlierRelease(shop, format));
      const [copy] = backupsIn(shop.context.home.backups);
      assert.equal(soundVersion(copy.file), format);
      assert.equal(shop.task(waiting).ref, `refs/millwright/tasks/${waiting}`);
      shop.do("say", { id: asking, text: "Either." });
      shop.do("retry", { id: cancelled });
      await shop.settle();
      await approveLandings(shop);
      const built = ["asking", "cancelled", "queued", "running", "waiting"].map(
        (name) => `${name}.txt`,
      );
      assert.deepEqual(filesOnTrunk(shop), ["a.txt", "landed.txt", ...built].toSorted());
      assert.deepEqual(
        [waiting, cancelled, running].map((id) => shop.turns(id).length),
        [1, 1, 1],
      );
      const pages = shop.repo.git("ls-tree", "--name-only", "millwright/work:tasks");
      assert.equal(pages, "1\n2\n3\n4\n5\n6");

      rebaseOnNews(shop.repo, base);
      shop.repo.git("update-ref", "-d", `refs/millwright/tasks/${landed}`);
      collectGarbage(shop.repo);
      shop.do("undo", { id: landed, reason: "Not wanted.", rework: false });
      await shop.settle();
      assert.deepEqual(filesOnTrunk(shop), ["a.txt", "theirs.txt", ...built].toSorted());

      await whileClosed(shop, async () => {
        writeFileSync(storeFile(shop.context.home), "junk");
        await shop.cli("restore", copy.name);
      });
      assert.deepEqual(shop.states(1, 2, 3, 4, 5, 6), Array(6).fill("done"));
    });
  }
});
