import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { taskName } from "../../src/core/scorecard/rows";
import { PERIODS } from "../../src/core/scorecard/shape";
import { isQuiet, sheetOf } from "../../src/core/scorecard/sheet";
import type { Update } from "../../src/vscode/scorecard/messages";
import { Pictures } from "../pictures";
import { Evidence, listingsAlong } from "./evidence";
import { ask, onUpdate, remember, remembered } from "./host";
import { type Open, Part } from "./rows";
import { Suggestions } from "./suggestions";
import { Tiles } from "./tiles";
import { Toolbar } from "./toolbar";

type Shown = Extract<Update, { kind: "card" }>;

function Quiet({ view, card: { lookBack, underWay, heldUp } }: Shown): VNode {
  if (lookBack !== null) {
    return (
      <section class="quiet">
        <p class="note">No work has finished in this period.</p>
        <button onClick={() => ask({ kind: "show", view: { ...view, since: lookBack } })}>
          Show {PERIODS[lookBack]?.replaceAll(/\b[a-z]/g, (letter) => letter.toUpperCase())}
        </button>
      </section>
    );
  }
  return (
    <section class="quiet">
      <p class="note">Once work finishes, this page shows what landed and what was not verified.</p>
      {underWay + heldUp === 0 && (
        <button onClick={() => ask({ kind: "addTask" })}>Add Task</button>
      )}
    </section>
  );
}

function Card(shown: Shown): VNode {
  const { view, card, streams } = shown;
  const sheet = useMemo(() => sheetOf(card), [card]);
  const [trail, setTrail] = useState(() => remembered().trail);
  const listings = listingsAlong(trail, sheet);
  const titles = listings.map(({ title }) => title);
  const listing = listings.at(-1);
  const go = (next: string[]): void => {
    remember({ trail: next });
    setTrail(next);
  };
  const open: Open = (target) =>
    target.kind === "list" ? go([...titles, target.title]) : ask({ kind: "open", place: target });
  const hasNews = !isQuiet(card);

  return (
    <main>
      <header>
        <h1>
          {sheet.verdict.split(/(?<=; )/).map((clause) => (
            <span key={clause}>{clause}</span>
          ))}
        </h1>
        <p class="note scope">{sheet.scope}</p>
        <Toolbar view={view} streams={streams} hasNews={hasNews} />
      </header>
      <div class="lists">
        {sheet.needs.rows.length > 0 && <Part name="needs" section={sheet.needs} open={open} />}
        {hasNews && <Part name="changes" section={sheet.landed} open={open} />}
        {hasNews && <Part name="gaps" section={sheet.gaps} open={open} />}
      </div>
      {hasNews ? <Tiles tiles={sheet.tiles} open={open} /> : <Quiet {...shown} />}
      {card.pictured && (
        <Pictures
          host={{ ask, onUpdate }}
          tasks={card.pictured.map((id) => ({ id, name: taskName(card, id) }))}
        />
      )}
      {card.suggestions && <Suggestions open={card.suggestions} />}
      {listing && (
        <Evidence
          listing={listing}
          open={open}
          onBack={titles.length > 1 ? () => go(titles.slice(0, -1)) : undefined}
          onClose={() => go([])}
        />
      )}
    </main>
  );
}

export function Page(): VNode | null {
  const [update, setUpdate] = useState<Exclude<Update, { kind: "pictures" }>>();
  useEffect(() => {
    const stopListening = onUpdate((next) => {
      if (next.kind === "card") remember({ view: next.view });
      if (next.kind !== "pictures") setUpdate(next);
    });
    ask({ kind: "show", view: remembered().view });
    return stopListening;
  }, []);
  if (update?.kind === "card") return <Card {...update} />;
  return update ? <p role="alert">The scorecard cannot be shown. {update.text}</p> : null;
}
