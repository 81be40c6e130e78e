import assert from "node:assert/strict";
import { beforeGit } from "../support/faulty-git";
import { done, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

describe("everyday commands", () => {
  const open = shops();

  it("show a task's diff, and follow it up with its context and no revert", async () => {
    const shop = await open();
    shop.agents.scripts.set("Count on", {
      build: writes({ "a.txt": "two\r\n" }, done("Counted.")),
    });
    await shop.cli("add", "Count on", "--body", "Past one.");
    assert.match((await shop.cli("diff", "1")).stderr, /#1 has changed nothing/);
    assert.match((await shop.cli("follow-up", "1", "More")).stderr, /Only a task that has landed/);
    await shop.settle();
    assert.match((await shop.cli("diff", "1")).stdout, /^diff --git[^]*\n-one\n\+two\r\n$/);

    await shop.cli("follow-up", "1", "Spell", "it", "out");
    await shop.settle();
    assert.deepEqual(shop.repo.subjects(), ["Spell it out", "Count on", "Start"]);
    const [{ prompt }] = shop.turns(2);
    for (const part of [shop.task(1).commit, "Past one.", "Counted."])
      assert.ok(prompt.includes(part), part);
  });

  it("refuse a subagent's file as what it is", async () => {
    const shop = await open();
    const text = "\uFEFF---\r\nname: sql\r\ndescription: Finds: slow joins\r\n---\r\nLook.\r\n";
    shop.repo.write({ ".millwright/roles/sql.md": text });
    assert.match((await shop.cli("add", "Task")).stderr, /sql\.md.*Claude Code subagent file/);
  });

  it("pay for no work that git is too old to land", async () => {
    const shop = await open();
    const git = beforeGit(shop, "version", "echo git version 2.34.1; exit");
    const id = shop.add("Task");
    await shop.settle();
    assert.match(shop.task(id).reason, /git 2\.34\.1 is too old/);
    assert.deepEqual(shop.turns(id), []);
    git.mend();
    shop.do("retry", { id });
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });
});
