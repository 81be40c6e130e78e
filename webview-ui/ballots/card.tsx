import type { VNode } from "preact";
import { plural } from "../../src/core/text";
import type { Card, Choice } from "../../src/vscode/ballots/messages";
import { Link } from "../link";
import { Countdown } from "./countdown";
import { Diffs } from "./diffs";
import { ask } from "./host";
import { TaskLinks } from "./task-links";

type Props = {
  card: Card;
  /** How far this page's clock is ahead of the engine's. */
  skewMs: number;
  isSteady: boolean;
  reason: string;
  onReason: (text: string) => void;
  onAnswer: (option: string | null) => void;
};

function Option(props: Props & { choice: Choice; at: number }): VNode {
  const { card, choice, at, isSteady, onAnswer } = props;
  // The affected tasks are listed further down, possibly off screen, so their count goes here.
  const affected = at > 0 ? (card.veto?.dependents.length ?? 0) : 0;
  const { id, label, consequence, isRecommended, isReversible } = choice;
  return (
    <li>
      <button
        // A yellow card needs no answer, so it must not draw the eye from a red one.
        class={isRecommended && card.colour === "red" ? "primary" : ""}
        aria-disabled={!isSteady}
        aria-keyshortcuts={String(at + 1)}
        // However slow a double click is, the browser counts its second click as 2.
        onClick={({ detail }) => detail < 2 && onAnswer(id)}
      >
        <span>{label}</span>
        <kbd aria-hidden="true">{at + 1}</kbd>
      </button>
      <p>{consequence}</p>
      <p class="traits note">
        {isRecommended && <span>Recommended</span>}
        {isReversible ? <span>Reversible</span> : <strong>Hard to undo</strong>}
        {affected > 0 && <strong>Affects {plural(affected, "later task")}</strong>}
      </p>
    </li>
  );
}

function Advice({ card: { advice } }: Pick<Props, "card">): VNode | null {
  if (advice.length === 0) return null;
  return (
    <section class="aside">
      <h3>The architect's advice</h3>
      <ul class="points">
        {advice.map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </section>
  );
}

function Facts({ card: { facts, factsHeading } }: Pick<Props, "card">): VNode | null {
  if (facts.length === 0) return null;
  const list = (
    <ul class="points" tabIndex={factsHeading === null ? undefined : 0}>
      {facts.map(({ text, place }, at) => (
        <li key={at}>
          {text} {place && <code>{place}</code>}
        </li>
      ))}
    </ul>
  );
  return factsHeading !== null ? (
    <section class="aside built">
      <h3>{factsHeading}</h3>
      {list}
    </section>
  ) : (
    <details>
      <summary>Facts ({facts.length})</summary>
      {list}
    </details>
  );
}

/** The effect of a veto, the tasks that it affects and the box for its reason. */
function Veto({ card: { key, veto }, reason, onReason, onAnswer }: Props): VNode | null {
  if (!veto) return null;
  const count = veto.dependents.length;
  return (
    <section class={count > 0 ? "veto aside" : "veto"}>
      <p>
        <span class="note">{veto.effect}</span> {count > 0 && <span>Later work rests on it:</span>}
      </p>
      {count > 0 && <TaskLinks cardKey={key} tasks={veto.dependents} />}
      <label>
        <span>Reason for a veto</span>
        <input
          placeholder="Optional. Type it, then Enter vetoes."
          value={reason}
          onInput={({ currentTarget }) => onReason(currentTarget.value)}
          onKeyDown={(event) => {
            const isMeant = event.key === "Enter" && !event.repeat && !event.isComposing;
            if (isMeant && reason.trim()) onAnswer(null);
          }}
        />
      </label>
    </section>
  );
}

function Board({ card: { key } }: Pick<Props, "card">): VNode {
  return (
    <p>
      <Link onClick={() => ask({ kind: "board", key })}>Hear the Case Against</Link>{" "}
      <span class="note">Models argue against your choice. The ballot stays open.</span>
    </p>
  );
}

function Refusal({ text }: { text: string }): VNode {
  return (
    <p role="alert" class="refusal">
      <strong>Your answer was not taken.</strong> {text}
    </p>
  );
}

export function OpenCard(props: Props): VNode {
  const { card, skewMs } = props;
  return (
    <>
      <header>
        <span class="colour">{card.colour}</span>
        <span>
          {card.standing}
          {card.veto && ", "}
          {card.veto && <Countdown endsAtMs={card.veto.closesAtMs + skewMs} />}
        </span>
        <span class="origin note">{card.origin}</span>
      </header>
      <h2>{card.question}</h2>
      <TaskLinks cardKey={card.key} tasks={card.tasks} />
      {card.factsHeading !== null && <Facts card={card} />}
      <Diffs card={card} />
      <Advice card={card} />
      <ul class="options">
        {card.choices.map((choice, at) => (
          <Option key={choice.id} choice={choice} at={at} {...props} />
        ))}
      </ul>
      <Veto {...props} />
      {card.colour === "red" && <Board card={card} />}
      {card.refusal !== null && <Refusal text={card.refusal} />}
      {card.factsHeading === null && <Facts card={card} />}
    </>
  );
}

export function ClosedCard({ card: { question, outcome, refusal } }: Pick<Props, "card">): VNode {
  const words = outcome?.isOwn ? outcome.text : `It has closed. ${outcome?.text}`;
  return (
    <>
      <p class="note">{question}</p>
      {refusal === null ? (
        <p role="status" class={outcome?.isOwn ? "taken" : ""}>
          {words}
        </p>
      ) : (
        <Refusal text={words} />
      )}
    </>
  );
}
