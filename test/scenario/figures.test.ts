import assert from "node:assert/strict";
import { sheetOf } from "../../src/core/scorecard/sheet";
import { forOperator } from "../../src/core/tasks/wait";
import { reportCsv, reportOf } from "../../src/engine/api/views/report";
import { scorecardOf } from "../../src/engine/api/views/scorecard";
import { addPastTask } from "../support/past-work";
import { writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const cardOf = ({ context, projectId }: Shop, sinceMs: number | null = null) =>
  scorecardOf(context, projectId, { name: "Lately", sinceMs });

const resultsOf = ({ context }: Shop) =>
  reportCsv(context, null)
    .trim()
    .split("\r\n")
    .slice(1)
    .map((row) => row.split(",").slice(3, 5).join());

function linesInGit({ repo }: Shop, since: string) {
  const stat = repo.git("diff", "--find-renames", "--shortstat", since, "main");
  return [/(\d+) insertion/, /(\d+) deletion/].map((count) => Number(count.exec(stat)?.[1] ?? 0));
}

describe("figures that agree", () => {
  const open = shops();

  it("counts a change as landed in every view exactly while git has it", async () => {
    const shop = await open();
    const start = shop.repo.git("rev-parse", "main");
    const id = shop.add("Tax", writes({ "tax.txt": "one\ntwo\n" }));
    const undo = async (task: number) => {
      shop.do("undo", { id: task, reason: "Second thoughts.", rework: false });
      await shop.settle();
    };
    const agree = (verdict: string, results: string[]) => {
      const inGit = Number(shop.repo.git("ls-tree", "main", "tax.txt") !== "");
      const [card, { total, models }] = [cardOf(shop), reportOf(shop.context, null)];
      const kept = card.landed.filter(({ fate }) => fate === "landed").length;
      const isKept = Number(shop.task(id).undoneBy === null);
      for (const count of [kept, isKept, total.landed, total.successRate, models[0].landed])
        assert.equal(count, inGit);
      assert.deepEqual([card.lines.added, card.lines.removed], linesInGit(shop, start));
      assert.equal(card.verdict, `${verdict}; nothing needs you.`);
      assert.equal(sheetOf(card).landed.rows.length, 1);
      assert.deepEqual(resultsOf(shop), results);
    };
    const REVERT = "done,revert";
    await shop.settle();
    agree("1 change landed", ["done,landed"]);

    await undo(id);
    agree("1 change was taken back", ["done,undone", REVERT]);

    const beforeItsReturnMs = shop.context.now();
    await undo(2);
    agree("1 change landed", ["done,landed", REVERT, REVERT]);
    const since = sheetOf(cardOf(shop, beforeItsReturnMs));
    assert.match(since.verdict, /^1 change was brought back;/);
    assert.equal(since.landed.rows[0].detail, "It brings back #1.");

    await undo(id);
    agree("1 change was taken back", ["done,undone", REVERT, REVERT, REVERT]);
    assert.equal(shop.task(id).undoneBy, 4);
  });

  it("counts only the edits of a renamed file, as git does", async () => {
    const long = Array.from({ length: 1201 }, (_, at) => `line ${at}\n`).join("");
    const files = { "long.txt": long, "old.txt": "gone\n", "mac.txt": "a\r-b\r-c\n" };
    const shop = await open({ files });
    const start = shop.repo.git("rev-parse", "main");
    const moved = { "long.txt": null, "moved\tfar.txt": `${long}more\n` };
    shop.add("Move", writes({ ...moved, "old.txt": null, "new.txt": "1\n2\n" }));
    shop.add("Edit", writes({ "mac.txt": "a\n" }));
    await shop.settle();

    const { added, removed } = cardOf(shop).lines;
    assert.deepEqual([added, removed], [4, 2]);
    assert.deepEqual([added, removed], linesInGit(shop, start));
  });

  it("calls only what goes on by itself still to come, and a finished report finished", async () => {
    const shop = await open();
    const past = (task) => addPastTask(shop.context, shop.projectId, task);
    const wait = forOperator({ because: "It ran out of rounds.", next: "Retry it." });
    past({ title: "Report", commit: null });
    const stopped = past({ title: "Stopped", state: "failed", wait });
    const next = shop.add("Next", undefined, { after: [stopped] });
    shop.add("Last", undefined, { after: [next] });
    const dropped = shop.add("Dropped");
    const orphan = shop.add("Orphan", undefined, { after: [dropped] });
    shop.do("cancel", { id: dropped });
    await shop.settle();

    const card = cardOf(shop);
    assert.equal(sheetOf(card).scope, "shop · Lately · 2 tasks held up");
    assert.deepEqual(
      card.needsYou.stopped.map(({ tasks }) => tasks),
      [[stopped], [orphan]],
    );
    assert.equal(resultsOf(shop)[0], "done,finished");

    shop.do("pause");
    shop.add("New");
    assert.equal(sheetOf(cardOf(shop)).scope, "shop · Lately · 1 task paused · 2 tasks held up");
  });
});
