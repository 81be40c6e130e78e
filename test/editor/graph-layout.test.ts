import assert from "node:assert/strict";
import { layOut } from "../../webview-ui/workflow/layout";

const edge = (from: string, to: string, label = "", isRetry = false) => ({
  from,
  to,
  label,
  isRetry,
});

describe("a workflow's graph", () => {
  const names = ["a", "b", "c", "d"];

  it("runs a longer loop outside a shorter one, so that they do not cross", () => {
    const { routes } = layOut(names, [edge("c", "a"), edge("b", "b", "", true), edge("c", "b")]);
    const [own, inner, outer] = routes;
    assert.deepEqual(
      routes.map(({ from, to, side }) => [from, to, side]),
      [
        ["b", "b", "left"],
        ["c", "b", "left"],
        ["c", "a", "left"],
      ],
    );
    assert.ok(own.top < own.bottom && own.bottom < inner.top);
    assert.ok(outer.lane > inner.lane && outer.top < own.top && outer.bottom > inner.bottom);
  });

  it("joins neighbours directly, and gives two branches to one place one arrow", () => {
    const { nodes, routes } = layOut(names, [
      edge("a", "b"),
      edge("a", "d", "no"),
      edge("a", "d", "never"),
    ]);
    const [down, skip] = routes;
    assert.deepEqual([down.side, down.top, down.bottom], ["down", nodes[0].bottom, nodes[1].top]);
    assert.deepEqual([routes.length, skip.side, skip.label], [2, "right", "no, never"]);
    assert.ok(skip.bottom > nodes[3].top && skip.bottom < nodes[3].bottom);
  });
});
