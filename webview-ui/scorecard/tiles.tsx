import type { VNode } from "preact";
import { GLYPHS } from "../../src/core/scorecard/rows";
import type { Tile } from "../../src/core/scorecard/tiles";
import type { Open } from "./rows";

const COLOURS = ["red", "yellow", "green"] as const;

/** Figures stand out, and the words that qualify them stay beside them. */
function Word({ word }: { word: string }): VNode {
  const colour = COLOURS.find((name) => GLYPHS[name] === word);
  if (colour) return <span class={`mark ${colour}`}>{word} </span>;
  return /[\d?]/.test(word) ? <b>{word} </b> : <>{word} </>;
}

export function Tiles({ tiles, open }: { tiles: Tile[]; open: Open }): VNode {
  return (
    <section class="tiles" aria-label="Figures">
      {tiles.map(({ label, value, note, opens }) => (
        <button key={label} class="tile" title={`${value}\n${note}`} onClick={() => open(opens)}>
          <span class="label">{label}</span>
          <span class="value">
            {value.split(" ").map((word, at) => (
              <Word key={at} word={word} />
            ))}
          </span>
          <span class="note">{note}</span>
        </button>
      ))}
    </section>
  );
}
