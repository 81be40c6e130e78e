// Where the task stands, with its buttons and the reply box.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { View } from "../../src/vscode/task/messages";
import { Link } from "../link";
import { ReplyBox, useDraft } from "../reply";
import { host } from "./host";

/** A click that was aimed at one button must not land on the one that takes its place. */
const SETTLES_MS = 700;

function useIsSteady({ buttons, ballot }: View): boolean {
  const offer = JSON.stringify([buttons, ballot]);
  const [steadyOffer, setSteadyOffer] = useState(offer);
  useEffect(() => {
    const timer = setTimeout(() => setSteadyOffer(offer), SETTLES_MS);
    return () => clearTimeout(timer);
  }, [offer]);
  return offer === steadyOffer;
}

export function NextStep({ view }: { view: View }): VNode {
  const { status, buttons, more, ballot, reply } = view;
  const draft = useDraft(host, view.draft, reply?.kind);
  const isSteady = useIsSteady(view);
  const isReplyFirst = reply !== null && (draft.hasText || reply.isExpected);
  const run = (action: string): void => {
    if (isSteady) host.ask({ kind: "run", action, ballot });
  };
  return (
    <section class={`card standing ${status.tone}`} aria-label="Next step">
      <div role="status">
        <h2>
          {status.tone === "live" && <span class="spinner" />} {status.title}
        </h2>
        <p class="text">{status.reason}</p>
        <p class="note">{status.next}</p>
      </div>
      <div class="controls">
        {buttons.map(({ action, label }, at) => (
          <button
            key={action}
            class={at === 0 && !isReplyFirst ? "primary" : ""}
            aria-disabled={!isSteady}
            // However slow a double click is, the browser counts its second click as 2.
            onClick={({ detail }) => detail < 2 && run(action)}
          >
            {label}
          </button>
        ))}
      </div>
      {reply && (
        <div class="reply">
          <ReplyBox hint={reply.hint} draft={draft} isDue={reply.isExpected} />
          <button
            class={isReplyFirst ? "primary" : ""}
            disabled={!draft.hasText}
            onClick={draft.send}
          >
            {reply.kind === "say" ? "Send" : "Follow Up"}
          </button>
        </div>
      )}
      {!reply && draft.hasText && (
        <p class="text">Not sent, as it takes no more messages: {draft.text}</p>
      )}
      <nav aria-label="More">
        {more.map(({ action, label }) => (
          <Link key={action} onClick={() => run(action)}>
            {label}
          </Link>
        ))}
      </nav>
    </section>
  );
}
