import assert from "node:assert/strict";
import { join } from "node:path";
import { shops } from "../support/shop";

describe("importing a list", () => {
  const open = shops();

  it("shows what it would file and leave out, and queues nothing until asked", async () => {
    const shop = await open();
    const list = "# Gifts\n1. Cut\n2. Fold\n## Done\n- Price\n## Someday\n- Sell cards\n";
    const run = (...flags: string[]) =>
      shop.machine.cli(shop.repo.path, ["import", "-", ...flags], list);

    const { tasks, leftOut } = JSON.parse((await run("--dry-run", "--json")).stdout);
    assert.deepEqual(
      tasks.map(({ title, after }) => [title, after]),
      [
        ["Cut", []],
        ["Fold", [1]],
      ],
    );
    assert.deepEqual(
      leftOut.map(({ text, because }) => [text, because]),
      [
        ["Price", "It is done."],
        ["Sell cards", 'It stands under "Someday".'],
      ],
    );
    const { stdout } = await run("--dry-run");
    assert.match(stdout, /would file 2 tasks[^]*2\. Fold \(after 1\)[^]*4\. Sell cards/);
    assert.throws(() => shop.task(1), /no task #1/);

    assert.match((await run()).stdout, /Filed 2 tasks[^]*Left out:[^]*Sell cards/);
    assert.match((await run("--only", "4")).stdout, /Filed 1 task/);
    assert.equal(shop.task(3).title, "Sell cards");
  });

  it("files only what is new, though a list is numbered anew or an issue reworded", async () => {
    const shop = await open();
    const imported = (plan: string) => shop.do("importPlan", { plan, name: "tasks" });
    imported("- [ ] T001 Cut\n- [ ] T002 Fold");
    const { taskIds } = imported("- [ ] T001 Cut\n- [ ] T002 Measure\n- [ ] T003 Fold");
    assert.deepEqual(taskIds, [1, 3, 2]);
    assert.deepEqual([shop.task(3).title, shop.task(3).after], ["T002 Measure", [1]]);

    const issue = (title: string) => JSON.stringify({ id: "g-1", title, status: "open" });
    imported(issue("Wrap a gift"));
    const again = imported(issue("Wrap any parcel"));
    assert.deepEqual(again.taskIds, [4]);
    assert.match(again.warnings[0], /g-1 now reads "Wrap any parcel".*#4/);
  });

  it("tells lists apart by their folder, and by most of their words", async () => {
    const shop = await open();
    const imported = (plan: string, folder = "") =>
      shop.do("importPlan", { plan, name: "TODO", folder: join(shop.repo.path, folder) }).taskIds;
    assert.deepEqual(
      ["api", "web", "api"].map((folder) => imported("- [ ] Add tests", folder)),
      [[1], [2], [1]],
    );
    imported("- [ ] T001 Set up\n- [ ] T002 Build login\n- [ ] T003 Build logout");
    assert.deepEqual(
      imported("- [ ] T001 Set up\n- [ ] T002 Export CSV\n- [ ] T003 Export PDF"),
      [3, 6, 7],
    );
  });

  it("has a known task wait for a step that is filed anew, and says that its words stay", async () => {
    const shop = await open();
    const imported = (plan: string) => shop.do("importPlan", { plan });
    imported("1. [ ] Cut\n2. [ ] Fold\n   - after: 1");
    shop.do("cancel", { id: 1 });
    const { warnings } = imported(
      "1. [ ] Cut\n2. [ ] Fold\n   - after: 1\n   - criterion: exists: b",
    );
    assert.deepEqual(shop.task(2).after, [3]);
    assert.match(warnings.join(), /#2 keeps its old description and criteria/);
  });

  it("calls nothing done for a heading that may name a feature, or for a stroke through part of it", async () => {
    const shop = await open();
    const kindsOf = (plan: string) => {
      const { taskIds, leftOut } = shop.do("importPlan", { plan });
      return [taskIds, leftOut.map(({ kind }) => kind)];
    };
    const struck = "- [ ] ~~Use redis~~ Use postgres\n- [ ] ~~Buy it~~ (not needed)";
    assert.deepEqual(kindsOf(struck), [[1], ["done"]]);
    assert.deepEqual(kindsOf("## Search\n- Add a box\n## History\n- Add undo"), [[2], ["held"]]);
  });

  it("links Backlog.md tasks across files, and says when one is missing", async () => {
    const shop = await open();
    const imported = (id: string, needs: string) => {
      const fields = `id: ${id}\ntitle: Do ${id}\nstatus: To Do\ndependencies: [${needs}]`;
      return shop.do("importPlan", { plan: `---\n${fields}\n---\n## Description\n`, name: id });
    };
    imported("task-1", "");
    const { warnings } = imported("task-2", "task-1, task-9");
    assert.deepEqual(shop.task(2).after, [1]);
    assert.match(warnings[0], /depends on task-9, which is not filed/);
  });

  it("files nothing of a list that is ambiguous or too long, and says what to do", async () => {
    const shop = await open();
    const imported = (plan: string, only?: string) => shop.do("importPlan", { plan, only });
    const unclear = "## Add wrapping\n- red paper\n## Receipts\n- show the fee";
    assert.throws(() => imported(unclear), { because: /could be headings/, next: /a planner/ });
    const long = Array.from({ length: 101 }, (_, at) => `- [ ] Gift ${at}\n`).join("");
    assert.throws(() => imported(long), { next: /--only 1-100/ });
    assert.deepEqual(imported(long, "100-101").taskIds, [1, 2]);
  });
});
