import assert from "node:assert/strict";
import fc from "fast-check";
import { dispatchOrder, reordered } from "../../src/core/tasks/dispatch";
import { taskFilter } from "../../src/core/tasks/filter";

const ranked = (id: number, priority = 0, rounds = 0) => ({ id, priority, progress: { rounds } });

describe("reordering the queue", () => {
  it("puts the moved tasks in their place, and leaves the order of the rest", () => {
    const row = fc.tuple(fc.integer({ min: -2, max: 2 }), fc.nat(1), fc.boolean());
    const property = fc.property(fc.array(row, { minLength: 1 }), fc.nat(), (rows, pick) => {
      const tasks = rows.map(([priority, rounds], at) => ranked(at + 1, priority, rounds));
      const order = (list) => list.toSorted(dispatchOrder).map(({ id }) => id);
      const moved = order(tasks).filter((id) => rows[id - 1][2]);
      const rest = order(tasks).filter((id) => !moved.includes(id));
      const at = pick % (rest.length + 1);
      const changes = reordered(tasks, moved, rest[at] ?? null);
      const after = tasks.map((task) => ({
        ...task,
        priority: changes.get(task.id) ?? task.priority,
      }));
      assert.deepEqual(order(after), rest.toSpliced(at, 0, ...moved));
    });
    fc.assert(property, { seed: 12, numRuns: 500 });
  });

  it("changes few priorities", () => {
    const tasks = Array.from({ length: 100 }, (_, at) => ranked(at + 1));
    assert.deepEqual([...reordered(tasks, [50], 1)], [[50, 1]]);
    assert.deepEqual([...reordered(tasks, [50], null)], [[50, -1]]);
    assert.deepEqual([...reordered(tasks, [50], 2).keys()], [50, 1]);
    assert.equal(reordered(tasks, [50], 51).size + reordered(tasks, [50], 50).size, 0);
  });
});

describe("filtering the queue", () => {
  it("wants every word, in any case, and takes a number with # for one task", () => {
    const task = {
      id: 12,
      title: "Überall 100% (tea)",
      workflow: "bugfix",
      state: "done",
      stream: null,
    };
    const matches = (text: string) => taskFilter(text)(task);
    assert.ok(["", " über  BUGFIX ", "#12", "100% (", "done"].every(matches));
    assert.deepEqual(["#1", "tea coffee", "null", ".*"].filter(matches), []);
  });
});
