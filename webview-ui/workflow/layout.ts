// Lays a graph out on the rows of a grid, so that the browser sizes it and nothing is measured.
// The nodes stand in one column. An edge to the next one goes straight down, one that skips ahead
// takes a lane on the right, and one that goes back takes a lane on the left.
import type { Edge } from "../../src/vscode/workflow/messages";

type Side = "left" | "right" | "down";

/** Both are lines of the grid, counted from 1. */
export type Rows = { top: number; bottom: number };
export type Route = Edge & Rows & { side: Side; lane: number };

/** `first` and `last` are the places of its upper and lower nodes. */
type Span = { edge: Edge; side: Side; first: number; last: number; lane: number };
type Port = { span: Span; end: keyof Rows };

/** Branches that lead to one place share an arrow. */
function merged(edges: readonly Edge[]): Edge[] {
  const all = new Map<string, Edge>();
  for (const edge of edges) {
    const key = JSON.stringify([edge.from, edge.to, edge.isRetry]);
    const label = [all.get(key)?.label, edge.label].filter(Boolean).join(", ");
    all.set(key, { ...edge, label });
  }
  return [...all.values()];
}

/** An edge runs outside every shorter one that it overlaps. */
function spansOf(names: readonly string[], edges: readonly Edge[]): Span[] {
  const spans = edges
    .map((edge): Span => {
      const [from, to] = [names.indexOf(edge.from), names.indexOf(edge.to)];
      const ahead = to === from + 1 && !edge.isRetry ? "down" : "right";
      const side = to <= from ? "left" : ahead;
      return { edge, side, first: Math.min(from, to), last: Math.max(from, to), lane: 0 };
    })
    .toSorted((a, b) => a.last - a.first - (b.last - b.first));
  for (const [at, span] of spans.entries()) {
    const inside = spans.slice(0, at).filter(({ side, first, last }) => {
      const isTwin = first === span.first && last === span.last;
      return side === span.side && (isTwin || (first < span.last && span.first < last));
    });
    span.lane = Math.max(0, ...inside.map(({ lane }) => lane + 1));
  }
  return spans;
}

/** Where edges meet one side of a node, from the top, in the order that makes none cross there. */
function portsOf(spans: Span[], place: number, side: Side): Port[] {
  const own = spans.filter((span) => span.side === side).toSorted((a, b) => a.lane - b.lane);
  const at =
    (end: Port["end"]) =>
    (span: Span): Port => ({ span, end });
  const above = own.filter(({ first, last }) => last === place && first < place);
  const loops = own.filter(({ first, last }) => first === place && last === place);
  const below = own.filter(({ first, last }) => first === place && last > place);
  return [
    ...above.map(at("bottom")),
    ...loops.toReversed().map(at("top")),
    ...loops.map(at("bottom")),
    ...below.toReversed().map(at("top")),
  ];
}

export function layOut(
  names: readonly string[],
  edges: readonly Edge[],
): { nodes: Rows[]; routes: Route[] } {
  const spans = spansOf(names, merged(edges));
  const routes = new Map(
    spans.map((span) => [
      span,
      { ...span.edge, side: span.side, lane: span.lane, top: 0, bottom: 0 },
    ]),
  );
  let top = 1;
  const nodes = names.map((_, place): Rows => {
    const sides = [portsOf(spans, place, "left"), portsOf(spans, place, "right")];
    const rows = { top, bottom: top + Math.max(...sides.map(({ length }) => length)) + 1 };
    const meet = ({ span, end }: Port, line: number): void => {
      const route = routes.get(span);
      if (route) route[end] = line;
    };
    for (const ports of sides) ports.forEach((port, at) => meet(port, rows.top + at + 1));
    for (const port of portsOf(spans, place, "down"))
      meet(port, port.end === "top" ? rows.bottom : rows.top);
    // Leave one row between nodes.
    top = rows.bottom + 1;
    return rows;
  });
  return { nodes, routes: [...routes.values()] };
}
