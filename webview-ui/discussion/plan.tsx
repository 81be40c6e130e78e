import type { VNode } from "preact";
import type { PlanView } from "../../src/vscode/discussion/messages";

function Detail(props: { label: string; texts: string[]; style?: string }): VNode | null {
  if (props.texts.length === 0) return null;
  return (
    <div class={props.style}>
      <dt>{props.label}</dt>
      {props.texts.map((text, at) => (
        <dd key={at}>{text}</dd>
      ))}
    </div>
  );
}

function PlannedTask({ task }: { task: PlanView["tasks"][number] }): VNode {
  const { number, title, heading, facts, body, value } = task;
  return (
    <>
      {heading !== null && <p class="divider">{heading}</p>}
      <article aria-label={title}>
        <span class="number">{number}</span>
        <header>
          <h4>{title}</h4>
          <span class="note">{facts.join(" · ")}</span>
        </header>
        {body !== "" && <p class="text">{body}</p>}
        <dl>
          <Detail label="Value" texts={value === null ? [] : [value]} />
          <Detail label="Done when" texts={task.criteria} />
          <Detail label="Follows" texts={task.patterns} />
          <Detail label="May cross" texts={task.allow} style="permissions" />
        </dl>
      </article>
    </>
  );
}

export function Plan({ plan }: { plan: PlanView }): VNode {
  return (
    <div class="plan card">
      {plan.title !== "" && <h3>{plan.title}</h3>}
      {plan.intro !== "" && <p class="text">{plan.intro}</p>}
      {plan.tasks.map((task) => (
        <PlannedTask key={task.number} task={task} />
      ))}
    </div>
  );
}
