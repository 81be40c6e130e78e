import type { VNode } from "preact";
import type { Card } from "../../src/vscode/ballots/messages";

const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "note" };

/** Long lines wrap and the box has no scroll bar of its own, so no line is out of sight above the buttons. */
export function Diffs({ card: { diffs } }: { card: Card }): VNode {
  return (
    <>
      {diffs.map(({ text, diff }, at) => (
        <section key={at} class="aside">
          {text && <h3>{text}</h3>}
          <pre class="diff">
            {diff.split("\n").map((line, row) => (
              <span key={row} class={LINE_CLASSES[line.charAt(0)]}>
                {`${line}\n`}
              </span>
            ))}
          </pre>
        </section>
      ))}
    </>
  );
}
