import type { VNode } from "preact";
import type { Turn, Conclusion } from "../../src/vscode/discussion/messages";
import { Field, isBrief, namesIn } from "./fields";
import { Plan } from "./plan";

/** A longer description is folded, since what was made of it matters more. */
const MAX_UNFOLDED_LINES = 4;
const MAX_UNFOLDED_CHARACTERS = 500;

export function Message({ text }: { text: string }): VNode {
  return (
    <section class="turn message" aria-label="You">
      <h2>You</h2>
      <p class="text">{text}</p>
    </section>
  );
}

export function Description({ text }: { text: string }): VNode {
  const isShort =
    text.length <= MAX_UNFOLDED_CHARACTERS && text.split("\n").length <= MAX_UNFOLDED_LINES;
  return (
    <details open={isShort}>
      <summary>Description</summary>
      <p class="text">{text}</p>
    </details>
  );
}

function Said({ conclusion: { summary, plan } }: { conclusion: Conclusion }): VNode {
  return plan ? <Plan plan={plan} /> : <p class="text">{summary}</p>;
}

/** Parallel conclusions as cards, with each field aligned in one row across them. */
function SideBySide({ voices }: { voices: Conclusion[] }): VNode {
  const names = namesIn(voices.map(({ fields }) => fields));
  return (
    <div class="side-by-side">
      {voices.map((conclusion, at) => (
        <article
          key={at}
          class="card"
          aria-label={conclusion.name ?? ""}
          style={{ gridRow: `span ${names.length + 2}` }}
        >
          <header>
            <h3>{conclusion.name}</h3>
            <span class="note">{conclusion.author}</span>
          </header>
          <Said conclusion={conclusion} />
          {names.map((name) => (
            <Field
              key={name}
              name={name}
              value={conclusion.fields[name]}
              isInline={voices.every(({ fields }) => isBrief(fields[name]))}
            />
          ))}
        </article>
      ))}
    </div>
  );
}

/** Verdicts and numbers share the line under the summary, ahead of the longer fields. */
function Alone({ conclusion }: { conclusion: Conclusion }): VNode {
  const fields = (isInline: boolean): VNode[] =>
    Object.entries(conclusion.fields)
      .filter(([, value]) => isBrief(value) === isInline)
      .map(([name, value]) => <Field key={name} name={name} value={value} isInline={isInline} />);
  return (
    <>
      <Said conclusion={conclusion} />
      <div class="verdicts">{fields(true)}</div>
      {fields(false)}
    </>
  );
}

type Props = { round: Turn & { kind: "round" }; hasLatestPlan: boolean };

export function Round({ round: { heading, voices }, hasLatestPlan }: Props): VNode {
  const only = voices.length === 1 ? voices[0] : undefined;
  const content = only ? <Alone conclusion={only} /> : <SideBySide voices={voices} />;
  const isReplaced = !hasLatestPlan && voices.some(({ plan }) => plan);
  return (
    <section class="turn" aria-label={heading}>
      <header>
        <h2>{heading}</h2>
        {only && <span class="note">{[only.name, only.author].filter(Boolean).join(" · ")}</span>}
      </header>
      {isReplaced ? (
        <details>
          <summary>An earlier plan</summary>
          {content}
        </details>
      ) : (
        content
      )}
    </section>
  );
}
