// Design rules and flows that the operator can keep. Each can be reworded first.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SuggestionView } from "../../src/core/scorecard/shape";
import { ask } from "./host";

function Suggestion({ id, kind, text: offered, steps, task }: SuggestionView): VNode {
  const [text, setText] = useState(offered);
  const label = `${kind === "rule" ? "Design rule" : "Flow"} from #${task}`;
  return (
    <li>
      <label>
        <span class="note">{label}</span>
        <input
          type="text"
          value={text}
          maxLength={1000}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      </label>
      <button
        disabled={text.trim() === ""}
        // The next suggestion slides under the second click of a double click.
        onClick={({ detail }) => detail < 2 && ask({ kind: "keep", suggestion: id, text })}
      >
        Keep
      </button>
      <button onClick={({ detail }) => detail < 2 && ask({ kind: "drop", suggestion: id })}>
        Drop
      </button>
      {steps.length > 0 && <p class="note">{steps.join(", ")}</p>}
    </li>
  );
}

export function Suggestions({ open }: { open: SuggestionView[] }): VNode {
  return (
    <section class="card suggestions" aria-label="Worth keeping">
      <h2>Worth keeping</h2>
      <ul>
        {open.map((suggestion) => (
          <Suggestion key={suggestion.id} {...suggestion} />
        ))}
      </ul>
    </section>
  );
}
