import type { ComponentChildren, VNode } from "preact";
import { plural } from "../../src/core/text";
import type { Line, View } from "../../src/vscode/task/messages";
import { Markdown } from "../markdown";
import { Pictures } from "../pictures";
import { ChangedFiles } from "./files";
import { host } from "./host";
import { NextStep } from "./next-step";

function Part({ heading, children }: { heading: string; children: ComponentChildren }): VNode {
  return (
    <section aria-label={heading}>
      <h2>{heading}</h2>
      {children}
    </section>
  );
}

function Marked({ line }: { line: Line }): VNode {
  const { tone, title, text, note, items = [], isFolded, feedback } = line;
  const list = items.length > 0 && (
    <ul class="items">
      {items.map((item, at) => (
        <li key={at}>{item}</li>
      ))}
    </ul>
  );
  if (isFolded)
    return (
      <li class={tone}>
        <details>
          <summary>
            <strong>{title}</strong>
          </summary>
          {list}
        </details>
      </li>
    );
  return (
    <li class={tone}>
      <strong>{title}</strong> <span class={tone === "said" ? "text" : ""}>{text}</span>
      {list}
      {note && <div class="note">{note}</div>}
      {feedback && (
        <details>
          <summary>What the builder was told</summary>
          <pre>{feedback}</pre>
        </details>
      )}
    </li>
  );
}

function Lines({ lines, kind }: { lines: Line[]; kind: "marked" | "marked timeline" }): VNode {
  return (
    <ul class={kind}>
      {lines.map((line, at) => (
        <Marked key={at} line={line} />
      ))}
    </ul>
  );
}

function Rounds({ view: { rounds } }: { view: View }): VNode {
  return (
    <Part heading="Timeline">
      {rounds.map(({ round, cost, lines }) => (
        <div key={round}>
          <h3>
            Round {round} <span class="note">{cost}</span>
          </h3>
          <Lines lines={lines} kind="marked timeline" />
        </div>
      ))}
    </Part>
  );
}

function History({ view: { history, keptAs } }: { view: View }): VNode {
  return (
    <Part heading="History">
      <details>
        <summary>{plural(history.length, "event")}</summary>
        <dl class="history">
          {history.flatMap(({ when, text }, at) => [
            <dt key={`when ${at}`} class="note">
              {when}
            </dt>,
            <dd key={at}>{text}</dd>,
          ])}
        </dl>
      </details>
      {keptAs && <p class="note">Its work is kept in git as {keptAs}.</p>}
    </Part>
  );
}

export function Page({ view }: { view: View }): VNode {
  const { id, facts, links, evidence, report, body, filesStamp, picturesStamp } = view;
  return (
    <main>
      <header>
        <h1>{view.name}</h1>
        <p class="note">
          {links.map(({ label, url }) => (
            <span key={label}>
              <a href={url}>{label}</a> ·{" "}
            </span>
          ))}
          {facts.join(" · ")}
        </p>
      </header>
      <NextStep view={view} />
      {evidence && (
        <Part heading="Evidence">
          <pre>{evidence}</pre>
        </Part>
      )}
      {report && (
        <Part heading="What the builder did">
          <Markdown text={report} />
        </Part>
      )}
      {filesStamp && <ChangedFiles stamp={filesStamp} />}
      {view.lists.map(({ heading, lines }) => (
        <Part key={heading} heading={heading}>
          <Lines lines={lines} kind="marked" />
        </Part>
      ))}
      {picturesStamp && <Pictures key={picturesStamp} host={host} tasks={[{ id, name: "" }]} />}
      {view.rounds.length > 0 && <Rounds view={view} />}
      {body && (
        <Part heading="Description">
          <Markdown text={body} />
        </Part>
      )}
      <History view={view} />
    </main>
  );
}
