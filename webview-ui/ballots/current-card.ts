// Which card the keys act on, and when an answer may be given at all.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Card, Pointer } from "../../src/vscode/ballots/messages";
import { remember, remembered } from "./host";

/** Longer than a double click or a bounced key, and shorter than reading a card. */
const STEADY_AFTER_MS = 600;

export const isOpen = ({ outcome }: Card): boolean => outcome === null;

/**
 * Blocks answers briefly after the cards or the pointer change, since such a click was aimed at the
 * old layout. It also blocks an answer that closely follows another attempt.
 */
export function useSteadiness(
  cards: readonly Card[],
  pointer: Pointer | null,
): { isSteady: boolean; mayAnswer: () => boolean } {
  const look = JSON.stringify([cards, pointer]);
  const [steadyLook, setSteadyLook] = useState<string>();
  const triedAtMs = useRef(-Infinity);
  useEffect(() => {
    const timer = setTimeout(() => setSteadyLook(look), STEADY_AFTER_MS);
    return () => clearTimeout(timer);
  }, [look]);
  const isSteady = look === steadyLook;
  const mayAnswer = (): boolean => {
    const isRepeat = performance.now() - triedAtMs.current < STEADY_AFTER_MS;
    triedAtMs.current = performance.now();
    return isSteady && !isRepeat;
  };
  return { isSteady, mayAnswer };
}

/** Takes the focus only from within the page, never from an editor beside it. */
function reveal(key: string): void {
  const card = document.getElementById(key);
  card?.scrollIntoView({ block: "nearest" });
  if (card && document.hasFocus()) card.focus({ preventScroll: true });
  // When the page gets the focus back, the card that had it last would take the keys again.
  else if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

export function neighbour(
  cards: readonly Card[],
  key: string | null,
  step: 1 | -1,
): Card | undefined {
  const ordered = step === 1 ? cards : cards.toReversed();
  return ordered.slice(ordered.findIndex((card) => card.key === key) + 1).find(isOpen);
}

type CurrentCard = {
  current: string | null;
  choose: (key: string) => void;
  goTo: (key: string) => void;
};

/**
 * The card that the keys act on. It advances only after the operator's own answer, so that typing
 * meant for a card that has closed cannot answer the next. A requested ballot stays current even if
 * it is closed or has no card, and the keys then do nothing.
 */
export function useCurrentCard(cards: readonly Card[], pointer: Pointer | null): CurrentCard {
  const [chosen, setChosen] = useState(() => remembered().current);
  const isAsked = pointer !== null && pointer.click !== remembered().click;
  const current = isAsked ? pointer.key : chosen;
  const choose = (key: string): void => {
    setChosen(key);
    remember({ current: key });
  };
  const goTo = (key: string): void => {
    choose(key);
    reveal(key);
  };
  const held = cards.find(({ key }) => key === current);
  const wasOpen = useRef(false);
  const isSpent = held ? wasOpen.current && held.outcome?.isOwn : current !== pointer?.key;
  const next =
    isSpent && !isAsked ? (neighbour(cards, current, 1) ?? cards.find(isOpen)) : undefined;
  useLayoutEffect(() => {
    if (isAsked || (held && isOpen(held))) wasOpen.current = held !== undefined && isOpen(held);
    if (!isAsked) return;
    remember({ click: pointer.click });
    goTo(pointer.key);
  });
  useLayoutEffect(() => next && goTo(next.key), [next?.key]);
  useLayoutEffect(() => held && reveal(held.key), [cards.length > 0]);
  return { current, choose, goTo };
}
