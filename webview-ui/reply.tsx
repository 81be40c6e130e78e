// The box in which you answer a task. The extension keeps what is typed.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { replyNewsSchema, type ReplyRequest } from "../src/vscode/panels/messages";
import type { Host } from "./host";

const SEND_KEYS = navigator.userAgent.includes("Mac") ? "Cmd+Enter" : "Ctrl+Enter";

type Draft = {
  text: string;
  hasText: boolean;
  write: (text: string) => void;
  send: () => void;
};

export function useDraft(
  host: Pick<Host<ReplyRequest, unknown, never>, "ask" | "onUpdate">,
  first: string,
  kind: "say" | "followUp" = "say",
): Draft {
  const [text, setText] = useState(first);
  const hasText = text.trim() !== "";
  const write = (typed: string): void => {
    setText(typed);
    host.ask({ kind: "draft", text: typed });
  };
  useEffect(
    () =>
      host.onUpdate((update) => {
        const news = replyNewsSchema.safeParse(update).data;
        if (news?.kind === "returned") write([news.text, text].filter(Boolean).join("\n\n"));
        if (news?.kind === "taken") write("");
      }),
    [text],
  );
  const send = (): void => {
    if (!hasText) return;
    write("");
    host.ask({ kind, text });
  };
  return { text, hasText, write, send };
}

type Props = { hint: string; draft: Draft; isDue: boolean };

export function ReplyBox({ hint, draft, isDue }: Props): VNode {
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
      value={draft.text}
      onInput={({ currentTarget }) => draft.write(currentTarget.value)}
      onKeyDown={({ key, ctrlKey, metaKey }) =>
        key === "Enter" && (ctrlKey || metaKey) && draft.send()
      }
    />
  );
}
