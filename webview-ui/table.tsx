import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Cell, legendFor, type Table } from "../src/core/report/wording";

const FIRST_ROWS = 7;

function Row({ cells }: { cells: Cell[] }): VNode {
  const [[name, badge] = [], ...figures] = cells;
  return (
    <tr>
      <th scope="row">
        {name} {badge !== undefined && <span class="badge">{badge}</span>}
      </th>
      {figures.map((lines, column) => (
        <td key={column}>
          {lines.map((text) => (
            <span key={text}>{text}</span>
          ))}
        </td>
      ))}
    </tr>
  );
}

export function FigureTable({ table }: { table: Table }): VNode {
  const { kind, title, note, columns, rows } = table;
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? rows : rows.slice(0, FIRST_ROWS);
  return (
    <section>
      <h2>{title}</h2>
      <p class="note">{note}</p>
      <div class="scroller" tabIndex={0}>
        <table class={kind} aria-label={title}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((cells) => (
              <Row key={cells[0]?.[0]} cells={cells} />
            ))}
          </tbody>
        </table>
      </div>
      <p class="note key">{legendFor(shown).join(" · ")}</p>
      {rows.length > FIRST_ROWS && (
        <button aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Show Fewer" : `Show All ${rows.length}`}
        </button>
      )}
    </section>
  );
}
