// The page's footer: the task's status, the reply box and the buttons.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Request, View } from "../../src/vscode/discussion/messages";
import { host } from "./host";

const SEND_KEYS = navigator.userAgent.includes("Mac") ? "Cmd+Enter" : "Ctrl+Enter";

type Action = { label: string; hint?: string; request: Request };

function useDraft(first: string): [string, (text: string) => void] {
  const [draft, setDraft] = useState(first);
  const write = (text: string): void => {
    setDraft(text);
    host.ask({ kind: "draft", text });
  };
  useEffect(
    () =>
      host.onUpdate((update) => {
        if (update.kind === "returned") write([update.text, draft].filter(Boolean).join("\n\n"));
        if (update.kind === "taken") write("");
      }),
    [draft],
  );
  return [draft, write];
}

function actionsOf({ id: task, choices, ballot, canEditPlan, status }: View): Action[] {
  const [first = [], ...others] = choices.map(({ id, label, consequence }): Action[] => [
    { label, hint: consequence, request: { kind: "choose", choice: id, ballot } },
  ]);
  const edit = { command: "editPlan", label: "Edit Plan" } as const;
  const commands = [...(canEditPlan ? [edit] : []), ...status.buttons].map(
    ({ command, label }): Action => ({ label, request: { kind: "run", command, task } }),
  );
  return [...first, ...commands, ...others.flat()];
}

function Status({ status: { tone, text, next } }: Pick<View, "status">): VNode {
  return (
    <p role="status" class={tone}>
      {tone === "working" && <span class="spinner" />} <strong>{text}</strong>{" "}
      <span class="note">{next}</span>
    </p>
  );
}

type BoxProps = {
  hint: string;
  draft: string;
  isDue: boolean;
  onInput: (text: string) => void;
  onSend: () => void;
};

function ReplyBox({ hint, draft, isDue, onInput, onSend }: BoxProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  // Focus the box only if the page has the focus, so that it is never taken from another editor.
  useLayoutEffect(() => {
    const focus = (): void => {
      const isFree = document.hasFocus() && document.activeElement === document.body;
      if (isDue && isFree) box.current?.focus({ preventScroll: true });
    };
    focus();
    window.addEventListener("focus", focus);
    return () => window.removeEventListener("focus", focus);
  }, [isDue]);
  return (
    <textarea
      ref={box}
      aria-label={hint}
      placeholder={`${hint} (${SEND_KEYS} sends it)`}
      value={draft}
      onInput={({ currentTarget }) => onInput(currentTarget.value)}
      onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && onSend()}
    />
  );
}

export function Answers({ view }: { view: View }): VNode {
  const { reply, status } = view;
  const [draft, write] = useDraft(view.draft);
  const hasText = reply !== null && draft.trim() !== "";
  const isSendFirst = hasText || reply?.isExpected === true;
  const needsOperator = status.tone === "asking" || status.tone === "stuck";
  const send = (): void => {
    if (!hasText) return;
    write("");
    host.ask({ kind: "say", text: draft });
  };
  return (
    <footer>
      <Status status={status} />
      {reply && (
        <ReplyBox
          hint={reply.hint}
          draft={draft}
          isDue={needsOperator}
          onInput={write}
          onSend={send}
        />
      )}
      <div class="controls">
        {actionsOf(view).map(({ label, hint, request }, at) => (
          <button
            key={label}
            class={at === 0 && needsOperator && !isSendFirst ? "primary" : ""}
            title={hint}
            // However slow a double click is, the browser counts its second click as 2.
            onClick={({ detail }) => detail < 2 && host.ask(request)}
          >
            {label}
          </button>
        ))}
        {reply && (
          <button class={isSendFirst ? "send primary" : "send"} disabled={!hasText} onClick={send}>
            Send
          </button>
        )}
      </div>
    </footer>
  );
}
