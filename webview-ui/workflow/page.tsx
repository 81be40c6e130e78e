import type { VNode } from "preact";
import { gateTitle } from "../../src/core/verdicts/gate-titles";
import type { Edge, GraphNode, Position, View } from "../../src/vscode/workflow/messages";
import { Link } from "../link";
import { host } from "./host";
import { layOut, type Route, type Rows } from "./layout";

const kindWords: Record<GraphNode["kind"], string> = {
  role: "agent",
  operator: "you",
  effect: "end",
};

function TaskLink({ position: { task, name, note, isAtWork } }: { position: Position }): VNode {
  return (
    <p class="position">
      {isAtWork && <span class="spinner" />}{" "}
      <Link onClick={() => host.ask({ kind: "openTask", task })}>{name}</Link>{" "}
      <span class="note">{note}</span>
    </p>
  );
}

/** The arrows in words, for a screen reader. */
function waysOut(edges: Edge[]): string {
  const ways = edges.map(({ to, label, isRetry }) =>
    isRetry
      ? `If a gate fails, back to ${to}, ${label}.`
      : `${label ? `On ${label}` : "Then"}, ${to}.`,
  );
  return ways.join(" ");
}

function Node({ node, rows, edges }: { node: GraphNode; rows: Rows; edges: Edge[] }): VNode {
  const { name, kind, text, marks, gates, positions } = node;
  const retry = edges.find(({ isRetry }) => isRetry);
  const isCurrent = positions.length > 0;
  return (
    <section
      class={`node card ${kind}`}
      aria-label={name}
      aria-current={isCurrent && "step"}
      aria-description={waysOut(edges)}
      style={{ gridRow: `${rows.top} / ${rows.bottom}` }}
    >
      <header>
        <h2>{name}</h2>
        {kind === "role" && <span class="note">{text}</span>}
        {node.isVisited && !isCurrent && (
          <span class="visited" role="img" aria-label="visited">
            ✓
          </span>
        )}
        <span class="kind note">{kindWords[kind]}</span>
      </header>
      {kind !== "role" && <p>{text}</p>}
      {marks.length > 0 && (
        <ul class="marks">
          {marks.map((mark) => (
            <li key={mark}>{mark}</li>
          ))}
        </ul>
      )}
      {gates.length > 0 && (
        <p class="note">
          Gates{retry && `, ${retry.label}`}: {gates.map(gateTitle).join(", ")}
        </p>
      )}
      {positions.map((position) => (
        <TaskLink key={position.task} position={position} />
      ))}
    </section>
  );
}

function Arrow({ route: { side, lane, top, bottom, label, isRetry } }: { route: Route }): VNode {
  return (
    <div
      class={`edge ${side} ${isRetry ? "retry" : ""}`}
      aria-hidden="true"
      style={{ gridRow: `${top} / ${bottom}`, "--lane": lane }}
    >
      <span>{isRetry ? "a gate fails" : label}</span>
    </div>
  );
}

function Graph({ view }: { view: View }): VNode {
  const { nodes, routes } = layOut(
    view.nodes.map(({ name }) => name),
    view.edges,
  );
  const lanes = Math.max(0, ...routes.map(({ lane }) => lane));
  return (
    <div class="graph" style={{ "--lanes": lanes }}>
      {view.nodes.map((node, at) => {
        const rows = nodes[at];
        const edges = view.edges.filter(({ from }) => from === node.name);
        return rows && <Node key={node.name} node={node} rows={rows} edges={edges} />;
      })}
      {nodes.slice(1).map(({ top }) => (
        <div key={top} class="gap" style={{ gridRow: top - 1 }} />
      ))}
      {routes.map((route, at) => (
        <Arrow key={at} route={route} />
      ))}
    </div>
  );
}

export function Page({ view }: { view: View }): VNode {
  return (
    <main>
      <header>
        <h1>{view.name}</h1>
        {view.canStart && (
          <button class="primary" onClick={() => host.ask({ kind: "start" })}>
            Start…
          </button>
        )}
        <p>{view.description}</p>
        {view.task && <TaskLink position={view.task} />}
        <p class="note">{view.cost}</p>
      </header>
      <Graph view={view} />
    </main>
  );
}
