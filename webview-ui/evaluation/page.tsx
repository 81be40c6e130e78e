import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Evaluation } from "../../src/core/evaluation/shape";
import {
  CAUTION,
  headline,
  leftOutLines,
  notTriedLines,
  progressWords,
  routeWords,
  subheading,
  tablesOf,
} from "../../src/core/evaluation/wording";
import type { Update } from "../../src/vscode/evaluation/messages";
import { useRememberedScroll } from "../scroll";
import { FigureTable } from "../table";
import { Cases } from "./cases";
import { Chart } from "./chart";
import { ask, onUpdate, remember, remembered } from "./host";

type Props = { evaluation: Evaluation };

function Progress({ evaluation }: Props): VNode | null {
  const { state } = evaluation;
  if (state === "done") return null;
  return (
    <section class="card row" role="status">
      <p>{progressWords(evaluation)}</p>
      {state !== "running" && (
        <button class="primary" onClick={() => ask({ kind: "goOn" })}>
          Go On
        </button>
      )}
      {state !== "stopped" && <button onClick={() => ask({ kind: "stopEvaluation" })}>Stop</button>}
    </section>
  );
}

function Routes({ evaluation: { advice, appliedRoutes, state } }: Props): VNode | null {
  const inUse = appliedRoutes.map(routeWords);
  const proposed = advice.routes.map(routeWords).filter((words) => !inUse.includes(words));
  if (advice.sentences.length + inUse.length === 0 || state === "running") return null;
  return (
    <section class="card routes">
      <h2>Routes</h2>
      {advice.sentences.map((text) => (
        <p key={text}>{text}</p>
      ))}
      {proposed.length > 0 && (
        <div class="row">
          <p>
            <b>Proposed for this project:</b> {proposed.join("; ")}.
          </p>
          <button class="primary" onClick={() => ask({ kind: "applyRoutes" })}>
            Use These Routes
          </button>
        </div>
      )}
      {inUse.length > 0 && (
        <div class="row">
          <p>
            <b>In use in this project:</b> {inUse.join("; ")}.
          </p>
          <button onClick={() => ask({ kind: "undoRoutes" })}>Undo</button>
        </div>
      )}
    </section>
  );
}

function List({ title, lines }: { title: string; lines: string[] }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <ul>
        {lines.map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </section>
  );
}

function Results({ evaluation }: Props): VNode {
  const { state, cases, builders, spotChecks, leftOut } = evaluation;
  return (
    <main>
      <header class="row">
        <div>
          <h1>{headline(evaluation)}</h1>
          <p class="note">{subheading(evaluation)}</p>
        </div>
        {state !== "running" && (
          <button onClick={() => ask({ kind: "start" })}>Evaluate Again…</button>
        )}
      </header>
      <Progress evaluation={evaluation} />
      <Routes evaluation={evaluation} />
      <Chart builders={builders} />
      {cases.length > 0 &&
        tablesOf(evaluation).map((table) => <FigureTable key={table.title} table={table} />)}
      {cases.length > 0 && <p class="note">{CAUTION}</p>}
      {cases.length > 0 && <Cases evaluation={evaluation} />}
      <List
        title="On the sample project"
        lines={spotChecks.map(
          ({ isPassed, subject, text }) => `${isPassed ? "✓" : "✗"} ${subject}: ${text}`,
        )}
      />
      <List title="Not tried" lines={notTriedLines(evaluation)} />
      <List title="Left out" lines={leftOutLines(leftOut)} />
    </main>
  );
}

export function Page(): VNode | null {
  const [shown, setShown] = useState<Update>();
  useRememberedScroll({ remember, remembered }, shown !== undefined);
  useEffect(() => {
    const stopListening = onUpdate((update) => {
      if (update.kind === "evaluation") remember({ project: update.project });
      setShown(update);
    });
    ask({ kind: "show", project: remembered().project });
    return stopListening;
  }, []);
  if (!shown) return null;
  if (shown.kind === "fault")
    return <p role="alert">The evaluation cannot be shown. {shown.text}</p>;
  if (shown.evaluation) return <Results evaluation={shown.evaluation} />;
  return (
    <main class="empty">
      <h1>No evaluation yet</h1>
      <p class="note">
        Your models build past commits again, and the commits' own tests judge them. Nothing lands.
      </p>
      <button class="primary" onClick={() => ask({ kind: "start" })}>
        Evaluate…
      </button>
    </main>
  );
}
