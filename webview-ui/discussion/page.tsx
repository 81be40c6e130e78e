import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PageCommand, View } from "../../src/vscode/discussion/messages";
import { Link } from "../link";
import { Answers } from "./answers";
import { host } from "./host";
import { Description, Message, Round } from "./turns";

function run(command: PageCommand, task: number): () => void {
  return () => host.ask({ kind: "run", command, task });
}

function Heading({ view }: { view: View }): VNode {
  return (
    <header>
      <h1>{view.title}</h1>
      <p class="note">{view.facts.join(" · ")}</p>
      <nav>
        {view.links.map(({ command, label }) => (
          <Link key={command} onClick={run(command, view.id)}>
            {label}
          </Link>
        ))}
      </nav>
    </header>
  );
}

function Related({ view: { related } }: { view: View }): VNode | null {
  if (related.length === 0) return null;
  return (
    <ul aria-label="Related tasks">
      {related.map(({ id, name, note }) => (
        <li key={id}>
          <Link onClick={run("openTask", id)}>{name}</Link> <span class="note">{note}</span>
        </li>
      ))}
    </ul>
  );
}

/** Scrolls to the latest turn and follows new ones, unless the operator has scrolled back. */
function useLatestTurn({ turns, status }: View): void {
  const seen = useRef<Element | undefined>(undefined);
  useLayoutEffect(() => {
    const latest = [...document.querySelectorAll(".turn")].at(-1);
    const isReadingBack = (seen.current?.getBoundingClientRect().top ?? 0) > window.innerHeight;
    const isFollowed = status.tone === "asking" || turns.at(-1)?.kind === "message";
    if (isFollowed && !isReadingBack) latest?.scrollIntoView({ block: "start" });
    seen.current = latest;
  }, [turns.length, status.tone]);
}

/** A finished task shows its result first. The order is fixed at load, so the page never jumps. */
function Turns({ view: { turns, isDone } }: { view: View }): VNode {
  const [leadsWithResult] = useState(isDone && turns.length > 1 && turns.at(-1)?.kind === "round");
  const latestPlan = turns.findLast(
    (turn) => turn.kind === "round" && turn.voices.some(({ plan }) => plan),
  );
  const all = turns.map((turn, at) =>
    turn.kind === "message" ? (
      <Message key={at} text={turn.text} />
    ) : (
      <Round key={at} round={turn} hasLatestPlan={turn === latestPlan} />
    ),
  );
  if (!leadsWithResult) return <>{all}</>;
  return (
    <>
      {all.at(-1)}
      <p class="divider">How it came about</p>
      {all.slice(0, -1)}
    </>
  );
}

export function Page({ view }: { view: View }): VNode {
  const { turns, warnings, body, status } = view;
  useLatestTurn(view);
  return (
    <>
      <main>
        <Heading view={view} />
        {warnings.map((text) => (
          <p key={text} role="alert" class="warning">
            {text}
          </p>
        ))}
        {body !== "" && <Description text={body} />}
        <Turns view={view} />
        {turns.length === 0 && status.tone !== "finished" && (
          <p class="note">
            What each phase concludes appears here. You can close this tab meanwhile.
          </p>
        )}
        <Related view={view} />
      </main>
      <Answers view={view} />
    </>
  );
}
