import type { VNode } from "preact";
import { numberedTitle } from "../../src/core/tasks/numbers";
import type { Request, TaskLink } from "../../src/vscode/ballots/messages";
import { Link } from "../link";
import { ask } from "./host";

type Action = (Request & { kind: "task" })["action"];

const MAX_SHOWN = 5;

function TaskRow({ cardKey, task }: { cardKey: string; task: TaskLink }): VNode {
  const link = (action: Action, text: string, label?: string): VNode => (
    <Link label={label} onClick={() => ask({ kind: "task", key: cardKey, task: task.id, action })}>
      {text}
    </Link>
  );
  return (
    <li>
      {link("showTask", numberedTitle(task.id, task.title))} <span class="note">{task.note}</span>{" "}
      <span class="more">
        {task.discussion !== null && link("showProceedings", task.discussion)}
        {task.hasChanges && link("showChanges", "Changes", `Changes of #${task.id}`)}
        {task.takesMessage && link("say", "Answer in Words", `Answer #${task.id} in words`)}
      </span>
    </li>
  );
}

export function TaskLinks({ cardKey, tasks }: { cardKey: string; tasks: TaskLink[] }): VNode {
  const rows = tasks.map((task) => <TaskRow key={task.id} cardKey={cardKey} task={task} />);
  const rest = rows.slice(MAX_SHOWN);
  return (
    <div class="tasks">
      <ul>{rows.slice(0, MAX_SHOWN)}</ul>
      {rest.length > 0 && (
        <details>
          <summary>{rest.length} more</summary>
          <ul>{rest}</ul>
        </details>
      )}
    </div>
  );
}
