import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { PERIODS } from "../../src/core/scorecard/shape";
import type { View } from "../../src/vscode/scorecard/messages";
import { ask } from "./host";

const SHOWN_FOR_MS = 2000;

function Choice(props: {
  label: string;
  /** The label of the null choice. */
  none: string;
  choices: [value: string, name: string][];
  value: string | null;
  onChoose: (value: string | null) => void;
}): VNode {
  const { label, none, choices, value, onChoose } = props;
  return (
    <select
      aria-label={label}
      value={value ?? ""}
      onChange={({ currentTarget }) => onChoose(currentTarget.value || null)}
    >
      <option value="">{none}</option>
      {choices.map(([choice, name]) => (
        <option key={choice} value={choice}>
          {name}
        </option>
      ))}
    </select>
  );
}

function Copy(): VNode {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    if (!isCopied) return undefined;
    ask({ kind: "copy" });
    const timer = setTimeout(() => setCopied(false), SHOWN_FOR_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);
  return (
    <button class="copy" aria-live="polite" onClick={() => setCopied(true)}>
      {isCopied ? "✓ Copied" : "Copy as Markdown"}
    </button>
  );
}

type Props = { view: View; streams: string[]; hasNews: boolean };

export function Toolbar({ view, streams, hasNews }: Props): VNode {
  const show = (changes: Partial<View>): void =>
    ask({ kind: "show", view: { ...view, ...changes } });
  return (
    <div class="controls">
      <Choice
        label="Period"
        none="Since you last looked"
        choices={Object.entries(PERIODS)}
        value={view.since}
        onChoose={(since) => show({ since })}
      />
      {streams.length > 0 && (
        <Choice
          label="Stream"
          none="All streams"
          choices={streams.map((stream) => [stream, stream])}
          value={view.stream}
          onChoose={(stream) => show({ stream })}
        />
      )}
      <Copy />
      {hasNews && view.since === null && view.stream === null && (
        <button title="Start afresh from now" onClick={() => ask({ kind: "markRead" })}>
          Mark as Read
        </button>
      )}
    </div>
  );
}
