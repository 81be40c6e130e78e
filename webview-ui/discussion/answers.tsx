// The page's footer: the task's status, the reply box and the buttons.
import type { VNode } from "preact";
import type { Request, View } from "../../src/vscode/discussion/messages";
import { ReplyBox, useDraft } from "../reply";
import { host } from "./host";

type Action = { label: string; hint?: string; request: Request };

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

export function Answers({ view }: { view: View }): VNode {
  const { reply, status } = view;
  const draft = useDraft(host, view.draft);
  const hasText = reply !== null && draft.hasText;
  const isSendFirst = hasText || reply?.isExpected === true;
  const needsOperator = status.tone === "asking" || status.tone === "stuck";
  return (
    <footer>
      <Status status={status} />
      {reply && <ReplyBox hint={reply.hint} draft={draft} isDue={needsOperator} />}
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
          <button
            class={isSendFirst ? "send primary" : "send"}
            disabled={!hasText}
            onClick={draft.send}
          >
            Send
          </button>
        )}
      </div>
    </footer>
  );
}
