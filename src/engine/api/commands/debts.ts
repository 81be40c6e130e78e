import * as z from "zod";
import { fenced, sections } from "../../../core/markdown";
import { Refusal } from "../../../core/refusal";
import type { BacklogItem } from "../../../store/backlog";
import type { Project } from "../../../store/projects";
import type { Store } from "../../../store/store";
import { targetAfter } from "../../filing/branches";
import { fileTask } from "../../filing/tasks";
import { openProject } from "../../state/project-context";
import { numberOf } from "./cli-usage";
import { command } from "./command";

const input = z.object({ debt: z.int("expected a debt's number") });

function openDebt(store: Store, project: Project, id: number): BacklogItem {
  const debt = store.backlog.find(id);
  const next = 'See the open ones with "millwright debts".';
  if (debt?.projectId !== project.id || debt.kind !== "debt")
    throw new Refusal(`This project has no debt ${id}.`, next);
  if (debt.state === "open") return debt;
  const fate = debt.queuedAs === null ? "was dropped" : `is already task #${debt.queuedAs}`;
  throw new Refusal(`Debt ${id} ${fate}.`, next);
}

export const queueDebt = command({
  cli: {
    name: "debts queue",
    description: "make a task of a debt",
    args: { debt: numberOf("debt") },
  },
  needsEngine: true,
  input,
  run(context, project, { debt: id }) {
    const { text, detail, fromTask } = openDebt(context.store, project, id);
    const body = sections(
      `Task ${fromTask} left this debt. Put it right, if it still holds.`,
      fenced(detail || text),
    );
    const onTrunk = openProject(context, project.id);
    const origin = fromTask === null ? undefined : context.store.tasks.get(fromTask);
    const task = fileTask(onTrunk, {
      target: origin && targetAfter(onTrunk, origin),
      title: `Settle: ${text}`,
      body,
      workflow: "feature",
    });
    context.store.backlog.update(id, { state: "queued", queuedAs: task.id });
    return { said: `Queued #${task.id}: ${task.title}`, taskId: task.id };
  },
});

export const dropDebt = command({
  cli: {
    name: "debts drop",
    description: "take a debt off the list",
    args: { debt: numberOf("debt") },
  },
  input,
  run(context, project, { debt }) {
    context.store.backlog.update(openDebt(context.store, project, debt).id, { state: "dropped" });
    return { said: `Dropped debt ${debt}.` };
  },
});
