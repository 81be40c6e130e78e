import assert from "node:assert/strict";
import { Clicks } from "../../src/vscode/trees/clicks";
import { Rows } from "../../src/vscode/trees/rows";

type Node = { name: string; state?: string; ballot?: number };

/** A tree that the editor has drawn whole. The test then edits `groups`. */
function drawn(groups: Record<string, Node[]>) {
  const rows = new Rows<Node, string>(
    {
      children: (parent) =>
        parent
          ? groups[parent.name].map((task) => ({ ...task }))
          : Object.keys(groups).map((name) => ({ name })),
      id: ({ name }) => name,
      row: ({ name, state }) => `${name} ${state}`,
    },
    String,
  );
  for (const group of rows.children()) rows.children(group);
  return { rows, refreshed: () => rows.update().map((node) => node?.name ?? "everything") };
}

describe("the rows of a tree", () => {
  it("are refreshed only where they look different, so that other rows keep their clicks", () => {
    const groups: Record<string, Node[]> = {
      "Needs you": [{ name: "#1" }],
      Running: [{ name: "#2", state: "Building" }],
      Queued: [{ name: "#3" }, { name: "#4" }],
    };
    const { refreshed } = drawn(groups);
    assert.deepEqual(refreshed(), []);
    groups.Running[0].state = "Reviewing";
    assert.deepEqual(refreshed(), ["#2"]);
    groups.Running.push(groups.Queued.shift());
    assert.deepEqual(refreshed(), ["Running", "Queued"]);
    groups.Done = [];
    assert.deepEqual(refreshed(), ["everything"]);
    assert.deepEqual(refreshed(), []);
  });

  it("hand a command the task as it was at the last redraw, in the same object", () => {
    const groups = { "Needs you": [{ name: "#1", ballot: 1 }] };
    const { rows, refreshed } = drawn(groups);
    const [, row] = rows.all();
    groups["Needs you"][0].ballot = 2;
    assert.equal(row.ballot, 1);
    assert.deepEqual([refreshed(), row.ballot, rows.all()[1] === row], [[], 2, true]);
  });
});

describe("clicks on a row's button", () => {
  it("count once in a burst, which keeps the rows still until it is over", () => {
    const clicks = new Clicks();
    const repeats = [0, 500, 1000].map((atMs) => clicks.isRepeat("#1", "approve", atMs));
    assert.deepEqual(repeats, [false, true, true]);
    assert.deepEqual([clicks.stillForMs(1500), clicks.stillForMs(2000)], [250, 0]);
    assert.equal(clicks.isRepeat("#1", "approve", 2000), false);
  });

  it("all count when they are on different rows or buttons, however quick", () => {
    const clicks = new Clicks();
    clicks.isRepeat("#1", "showChanges", 0);
    assert.equal(clicks.isRepeat("#1", "approve", 1), false);
    assert.equal(clicks.isRepeat("#2", "approve", 2), false);
  });
});
