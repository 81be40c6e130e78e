import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { BALLOTS_EXPLAINED } from "../../src/core/decisions/colour-words";
import { plural } from "../../src/core/text";
import type { Card, Pointer } from "../../src/vscode/ballots/messages";
import { Link } from "../link";
import { ClosedCard, OpenCard } from "./card";
import { isOpen, neighbour, useCurrentCard, useSteadiness } from "./current-card";
import { ask, onUpdate, remember, remembered } from "./host";

type Shown = { cards: Card[]; openTasks: number; skewMs: number; pointer: Pointer | null };

const STEPS: Record<string, 1 | -1> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

function summaryOf(open: readonly Card[]): [heading: string, note: string] {
  const reds = open.filter(({ colour }) => colour === "red").length;
  const yellows = open.length - reds;
  const stay = yellows === 1 ? "It stays unless you veto it." : "They stay unless you veto them.";
  if (reds === 0) return [`${plural(yellows, "decision")} went ahead`, stay];
  return [
    `${plural(reds, "decision")} ${reds === 1 ? "needs" : "need"} you`,
    yellows > 0 ? `${yellows} more went ahead. ${stay}` : "Other work goes on meanwhile.",
  ];
}

function Summary({ open }: { open: Card[] }): VNode {
  const [heading, note] = summaryOf(open);
  return (
    <header>
      <h1>{heading}</h1>
      <p class="note">{note}</p>
      <p class="keys note">
        <kbd>1</kbd> <kbd>2</kbd> <kbd>3</kbd> answer <kbd>↑</kbd> <kbd>↓</kbd> move
      </p>
      <p class="legend note">{BALLOTS_EXPLAINED}</p>
    </header>
  );
}

function Empty({ openTasks }: Pick<Shown, "openTasks">): VNode {
  const isBusy = openTasks > 0;
  return (
    <header class="empty">
      <h1>Nothing to decide</h1>
      <p class="note">
        {isBusy ? `The queue has ${plural(openTasks, "open task")}.` : "The queue is empty."} When a
        task meets a choice that is yours, it appears here.
      </p>
      {/* Links, since a stray second click of an answer may land here. */}
      <p>
        <Link onClick={() => ask({ kind: isBusy ? "showQueue" : "addTask" })}>
          {isBusy ? "Show the Queue" : "Add a Task"}
        </Link>
      </p>
    </header>
  );
}

function useKeys(listener: (event: KeyboardEvent) => void): void {
  useLayoutEffect(() => {
    const hear = (event: KeyboardEvent): void => {
      const isTyping = event.target instanceof HTMLInputElement;
      if (!isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) listener(event);
    };
    window.addEventListener("keydown", hear);
    return () => window.removeEventListener("keydown", hear);
  });
}

function Cards({ cards, openTasks, skewMs, pointer }: Shown): VNode {
  const { isSteady, mayAnswer } = useSteadiness(cards, pointer);
  const { current, choose, goTo } = useCurrentCard(cards, pointer);
  const [reasons, setReasons] = useState(() => remembered().reasons);
  const open = cards.filter(isOpen);

  const noteReason = (key: string, text: string): void => {
    const kept = open.map((card) => [
      card.key,
      card.key === key ? text : (reasons[card.key] ?? ""),
    ]);
    setReasons(Object.fromEntries(kept));
    remember({ reasons: Object.fromEntries(kept) });
  };
  const answer = ({ key }: Card, option: string | null): void => {
    if (!mayAnswer()) return;
    choose(key);
    ask({ kind: "answer", key, option, reason: reasons[key] ?? "" });
  };
  useKeys((event) => {
    const step = STEPS[event.key];
    const next = step && neighbour(cards, current, step);
    if (next) {
      event.preventDefault();
      return goTo(next.key);
    }
    const card = open.find(({ key }) => key === current);
    const choice = card?.choices[Number(event.key) - 1];
    if (card && choice && !event.repeat) answer(card, choice.id);
  });

  return (
    <main>
      {open.length > 0 ? <Summary open={open} /> : <Empty openTasks={openTasks} />}
      {cards.map((card) => (
        <article
          key={card.key}
          id={card.key}
          class={`card ${isOpen(card) ? card.colour : "closed"}`}
          aria-label={card.question}
          aria-current={card.key === current}
          tabIndex={-1}
          onFocusIn={() => choose(card.key)}
        >
          {isOpen(card) ? (
            <OpenCard
              card={card}
              skewMs={skewMs}
              isSteady={isSteady}
              reason={reasons[card.key] ?? ""}
              onReason={(text) => noteReason(card.key, text)}
              onAnswer={(option) => answer(card, option)}
            />
          ) : (
            <ClosedCard card={card} />
          )}
        </article>
      ))}
    </main>
  );
}

export function Page(): VNode | null {
  const [shown, setShown] = useState<Shown | { fault: string }>();
  useEffect(() => {
    const stopListening = onUpdate((update) => {
      if (update.kind === "fault") setShown({ fault: update.text });
      if (update.kind === "cards") setShown({ ...update, skewMs: Date.now() - update.nowMs });
    });
    ask({ kind: "show" });
    return stopListening;
  }, []);

  if (!shown) return null;
  if ("cards" in shown) return <Cards {...shown} />;
  return (
    <main>
      <p role="alert">The ballots cannot be shown. {shown.fault}</p>
    </main>
  );
}
