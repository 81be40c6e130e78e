import type { VNode } from "preact";
import type { Figures } from "../../src/core/report/shape";
import { headlines } from "../../src/core/report/wording";

const FIGURE = /(\$?\d[\d.]*[a-zA-Z%]?|–)/;

/** Makes the numbers in a value bold. */
function Value({ text }: { text: string }): VNode {
  const parts = text.split(FIGURE);
  return <div>{parts.map((part, at) => (at % 2 === 1 ? <b key={at}>{part}</b> : part))}</div>;
}

export function Headlines({ total }: { total: Figures }): VNode {
  return (
    <dl class="headlines">
      {headlines(total).map(({ label, value, note }) => (
        <div key={label} class="card">
          <dt>{label}</dt>
          <dd class="value">
            {value.map((text) => (
              <Value key={text} text={text} />
            ))}
          </dd>
          <dd class="note">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
