// Which card the keys act on, and when an answer may be given at all.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Card } from "../../src/vscode/ballots/messages";
import { remember, remembered } from "./host";

/** Longer than a double click or a bounced key, and shorter than reading a card. */
const STEADY_AFTER_MS = 600;

export const isOpen = ({ outcome }: Card): boolean => outcome === null;

/** False for a moment after the cards change: a click then was aimed at what was there before. */
export function useSteadiness(cards: readonly Card[]): boolean {
  const look = JSON.stringify(cards);
  const [steadyLook, setSteadyLook] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSteadyLook(look), STEADY_AFTER_MS);
    return () => clearTimeout(timer);
  }, [look]);
  return look === steadyLook;
}

/** Takes the focus only from within the page, never from an editor beside it. */
function reveal(key: string): void {
  const card = document.getElementById(key);
  card?.scrollIntoView({ block: "nearest" });
  if (document.hasFocus()) card?.focus({ preventScroll: true });
}

export function neighbour(
  cards: readonly Card[],
  key: string | null,
  step: 1 | -1,
): Card | undefined {
  const ordered = step === 1 ? cards : cards.toReversed();
  return ordered.slice(ordered.findIndex((card) => card.key === key) + 1).find(isOpen);
}

type Hand = { current: string | null; choose: (key: string) => void; goTo: (key: string) => void };

/**
 * It moves on only after the operator's own answer. When a card closes under someone who is
 * typing its reason, the rest of their keys must not answer the next.
 */
export function useHand(cards: readonly Card[]): Hand {
  const [current, setCurrent] = useState(() => remembered().current);
  const choose = (key: string): void => {
    setCurrent(key);
    remember({ current: key });
  };
  const goTo = (key: string): void => {
    choose(key);
    reveal(key);
  };
  const held = cards.find(({ key }) => key === current);
  const isSpent = held === undefined || held.outcome?.isOwn === true;
  const next = isSpent ? (neighbour(cards, current, 1) ?? cards.find(isOpen)) : undefined;
  useLayoutEffect(() => next && goTo(next.key), [next?.key]);
  useLayoutEffect(() => held && reveal(held.key), [cards.length > 0]);
  return { current, choose, goTo };
}
