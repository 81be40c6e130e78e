// The dialog that lists the items behind a figure.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Listing, Row } from "../../src/core/scorecard/rows";
import type { Sheet } from "../../src/core/scorecard/sheet";
import { type Open, Rows } from "./rows";

const ROWS_AT_A_TIME = 200;

/** Finds the open lists by title, so that they stay current and survive the page being hidden. */
export function listingsAlong(trail: string[], { needs, landed, gaps, tiles }: Sheet): Listing[] {
  const found: Listing[] = [];
  const parts = [needs, landed, gaps].flatMap(({ rows, more }) => [...rows, more ?? {}]);
  for (const title of trail) {
    const among: Pick<Row, "opens">[] = found.at(-1)?.rows() ?? [...parts, ...tiles];
    const next = among.find(({ opens }) => opens?.kind === "list" && opens.title === title)?.opens;
    if (next?.kind !== "list") break;
    found.push(next);
  }
  return found;
}

type Props = { listing: Listing; open: Open; onBack?: () => void; onClose: () => void };

function Contents({ listing, open }: Pick<Props, "listing" | "open">): VNode {
  const [max, setMax] = useState(ROWS_AT_A_TIME);
  const rows = listing.rows();
  return (
    <div class="contents">
      <Rows rows={rows.slice(0, max)} open={open} />
      {rows.length === 0 && <p class="note">There is nothing to list.</p>}
      {rows.length > max && (
        <button onClick={() => setMax(max + ROWS_AT_A_TIME)}>
          Show More ({rows.length - max} left)
        </button>
      )}
    </div>
  );
}

export function Evidence({ listing, open, onBack, onClose }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => {
    if (!dialog.current?.open) dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>(".row:enabled")?.focus();
  }, [listing.title]);
  return (
    <dialog
      ref={dialog}
      aria-label={listing.title}
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && close()}
    >
      <div class="heading">
        <h2>{listing.title}</h2>
        {onBack && <button onClick={onBack}>Back</button>}
        <button onClick={close}>Close</button>
      </div>
      <Contents key={listing.title} listing={listing} open={open} />
    </dialog>
  );
}
