import type { VNode } from "preact";
import { GLYPHS, type Listing, type Place, type Row } from "../../src/core/scorecard/rows";
import type { Section } from "../../src/core/scorecard/sections";
import { ask } from "./host";

export type Open = (target: Place | Listing) => void;

function Item({ row, open }: { row: Row; open: Open }): VNode {
  const { mark, text, detail, aside, action, opens, debt } = row;
  return (
    <li>
      <button
        class="row"
        title={detail ? `${text}\n${detail}` : text}
        disabled={!opens}
        onClick={() => opens && open(opens)}
      >
        <span class={`mark ${mark}`} aria-hidden="true">
          {GLYPHS[mark]}
        </span>
        <span class="text">{text}</span>
        {detail && <span class="detail note">{detail}</span>}
        {aside && <span class="aside note">{aside}</span>}
        {action && <span class="action">{action}</span>}
      </button>
      {debt !== undefined && (
        <button onClick={() => ask({ kind: "queueDebt", debt })}>Queue as Task</button>
      )}
    </li>
  );
}

export function Rows({ rows, open }: { rows: Row[]; open: Open }): VNode {
  return (
    <ul class="rows">
      {rows.map((row, at) => (
        <Item key={row.debt ?? at} row={row} open={open} />
      ))}
    </ul>
  );
}

export function Part(props: { name: string; section: Section; open: Open }): VNode {
  const { name, section, open } = props;
  const { title, rows, empty, more } = section;
  return (
    <section class={`card part ${name}`} aria-label={title}>
      <div class="heading">
        <h2>{title}</h2>
        {more && (
          <button class="link" onClick={() => open(more.opens)}>
            {more.text}
          </button>
        )}
      </div>
      {rows.length > 0 ? <Rows rows={rows} open={open} /> : <p class="note">{empty}</p>}
    </section>
  );
}
