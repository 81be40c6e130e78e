import type { VNode } from "preact";
import { billingLabel } from "../../src/core/billing-words";
import type { ChannelCard, ChannelCards } from "../../src/vscode/dashboard/messages";

function Channel({ name, account, status, windows, notes }: ChannelCard): VNode {
  return (
    <li class={status === null ? "card" : "card tight"}>
      <h3>
        {name}
        {status !== null && <span class="badge">{status}</span>}
      </h3>
      <p class="note">{billingLabel(account)}</p>
      {windows.map(({ text, used }) => (
        <div key={text} class="window">
          {text}
          {used !== null && <progress value={used} aria-hidden="true" />}
        </div>
      ))}
      {notes.map((text) => (
        <p key={text}>{text}</p>
      ))}
    </li>
  );
}

export function Channels({ cards, note }: ChannelCards): VNode {
  return (
    <section>
      <h2>Channels now</h2>
      <p class="note">{note}</p>
      <ul class="channels">
        {cards.map((card) => (
          <Channel key={card.name} {...card} />
        ))}
      </ul>
    </section>
  );
}
