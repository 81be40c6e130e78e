import type { VNode } from "preact";
import { GLYPHS } from "../../src/core/scorecard/rows";
import type { Tile } from "../../src/core/scorecard/tiles";
import type { Open } from "./rows";

const COLOURS = ["red", "yellow", "green"] as const;

/** Makes the numbers in a value bold. */
function emphasised(value: string): (VNode | string)[] {
  const words = value.split(/( )/);
  return words.map((word, at) => (/[\d?]/.test(word) ? <b key={at}>{word}</b> : word));
}

function coloured(note: string): (VNode | string)[] {
  // A line breaks before a count, and never between it and its mark or its word.
  const bound = note.replaceAll(/(?<=[\d◆▲●]) /g, "\u00a0");
  return bound.split(/([◆▲●])/).map((word, at) => {
    const colour = COLOURS.find((name) => GLYPHS[name] === word);
    return colour ? (
      <span key={at} class={`mark ${colour}`}>
        {word}
      </span>
    ) : (
      word
    );
  });
}

export function Tiles({ tiles, open }: { tiles: Tile[]; open: Open }): VNode {
  return (
    <section class="card tiles" aria-label="Figures">
      {tiles.map(({ label, value, notes, opens }) => (
        <button key={label} class="tile" title={notes.join("\n")} onClick={() => open(opens)}>
          <span class="label">{label}</span>
          <span class="value">{emphasised(value)}</span>
          {notes.map((note) => (
            <span key={note} class="note">
              {coloured(note)}
            </span>
          ))}
        </button>
      ))}
    </section>
  );
}
