// Commands on ideas and debts, and `refine`, which replaces a vague task with a conversation.
import * as z from "zod";
import { bullets, fenced, section, sections } from "../../../core/markdown";
import { Refusal } from "../../../core/refusal";
import * as moves from "../../../core/tasks/moves";
import { clip, oneLine } from "../../../core/text";
import type { BacklogItem } from "../../../store/backlog";
import type { Project } from "../../../store/projects";
import type { Store } from "../../../store/store";
import { targetAfter } from "../../filing/branches";
import { fileOnce, fileTask } from "../../filing/tasks";
import { fileIdea } from "../../learning/auto-queue";
import { openProject, taskIn } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { command, freeText, numberOf, refuseWhileLanding, TASK_NUMBER, taskId } from "./command";

const MAX_HEADLINE_LENGTH = 200;
const byIdea = z.object({ idea: z.int("expected an idea's number") });

export function ideaIn(store: Store, project: Project, id: number): BacklogItem {
  const idea = store.backlog.find(id);
  if (idea?.projectId === project.id && idea.kind === "idea" && idea.state !== "dropped")
    return idea;
  throw new Refusal(
    `This project has no idea ${id}.`,
    'Look under Ideas, or run "millwright ideas".',
  );
}

export const addIdea = command({
  cli: {
    name: "ideas add",
    description: "note an idea; it costs nothing",
    args: { text: { syntax: "<text...>" } },
  },
  input: z.object({ text: freeText }),
  run(context, project, { text: whole }) {
    const text = clip(oneLine(whole.split("\n")[0] ?? ""), MAX_HEADLINE_LENGTH);
    const detail = whole === text ? "" : whole;
    const idea = { kind: "idea", text, detail, fromTask: null } as const;
    const id = context.store.backlog.add({ ...idea, projectId: project.id, atMs: context.now() });
    return { said: `Noted as idea ${id}.` };
  },
});

/** An idea has one conversation, so opening it again finds that one. */
export const openIdea = command({
  cli: {
    name: "ideas open",
    description: "start an idea's conversation",
    args: { idea: numberOf("idea") },
  },
  needsEngine: true,
  input: byIdea,
  run(context, project, { idea }) {
    const { text, detail, generation, queuedAs } = ideaIn(context.store, project, idea);
    const key = `idea ${idea}`;
    if (queuedAs !== null && !context.store.tasks.withKey(project.id, key))
      return { said: `Idea ${idea} is already task #${queuedAs}.`, taskId: queuedAs };
    const filing = { title: text, body: detail, workflow: "conversation", key, generation };
    const task = fileOnce(context, project, filing);
    context.store.backlog.update(idea, { state: "queued", queuedAs: task.id });
    return { said: `Idea ${idea} is the conversation #${task.id}.`, taskId: task.id };
  },
});

/** Queues an idea directly, without a conversation. */
export const queueIdea = command({
  cli: {
    name: "ideas queue",
    description: "make a task of an idea as it stands",
    args: { idea: numberOf("idea") },
  },
  needsEngine: true,
  input: byIdea,
  run(context, project, input) {
    const idea = ideaIn(context.store, project, input.idea);
    if (idea.queuedAs !== null)
      throw new Refusal(
        `Idea ${idea.id} is already task #${idea.queuedAs}.`,
        "Follow that task, or retry it.",
      );
    const { id, title } = fileIdea(openProject(context, project.id), idea, false);
    return { said: `Queued #${id}: ${title}`, taskId: id };
  },
});

export const dropIdea = command({
  cli: {
    name: "ideas drop",
    description: "take an idea off the list, and end its conversation",
    args: { idea: numberOf("idea") },
  },
  input: byIdea,
  run(context, project, { idea }) {
    const { queuedAs } = ideaIn(context.store, project, idea);
    const task = queuedAs === null ? undefined : context.store.tasks.get(queuedAs);
    if (task) refuseWhileLanding(project, task);
    context.store.backlog.update(idea, { state: "dropped" });
    if (task && task.state !== "done")
      moveTask(context, task, moves.cancel, "Its idea was dropped.");
    return { said: `Dropped idea ${idea}.` };
  },
});

/** Cancels the task and files a conversation about it, which ends in a plan. */
export const refine = command({
  cli: {
    name: "refine",
    description: "cancel a vague task, and talk it through into a plan",
    args: { id: TASK_NUMBER },
    listedBefore: "choose",
  },
  needsEngine: true,
  input: z.object({ id: taskId }),
  run(context, project, { id }) {
    const task = taskIn(context.store, project, id);
    if (task.state === "done")
      throw new Refusal(`#${id} is done, so it cannot be talked over.`, "Note an idea instead.");
    refuseWhileLanding(project, task);
    const { body, criteria, allow } = context.store.tasks.contract(id);
    const notes = context.store.messages.fromOperator(id);
    const conversation = fileOnce(context, project, {
      title: task.title,
      body: sections(
        body,
        section("It must meet", bullets(criteria)),
        section("Later notes", bullets(notes.map(({ text }) => text))),
      ),
      allow,
      workflow: "conversation",
      standsFor: id,
      target: task.target,
      generation: task.generation,
      key: `refine ${id}`,
    });
    if (conversation.state === "done")
      throw new Refusal(
        `#${id} has been talked over already, and its plan is filed.`,
        `Look at #${conversation.id}.`,
      );
    moveTask(context, task, moves.cancel, `Cancelled, to be talked over in #${conversation.id}.`);
    return {
      said: `#${id} is cancelled, and you talk it over in #${conversation.id}.`,
      taskId: conversation.id,
    };
  },
});

const input = z.object({ debt: z.int("expected a debt's number") });

function openDebt(store: Store, project: Project, id: number): BacklogItem {
  const debt = store.backlog.find(id);
  const next = 'Look under "Left to fix", or run "millwright debts".';
  if (debt?.projectId !== project.id || debt.kind !== "debt")
    throw new Refusal(`Nothing that is left to fix has the number ${id}.`, next);
  if (debt.state === "open") return debt;
  const fate = debt.queuedAs === null ? "was dropped" : `is already task #${debt.queuedAs}`;
  throw new Refusal(`Number ${id} ${fate}.`, next);
}

export const queueDebt = command({
  cli: {
    name: "debts queue",
    description: "make a task of something that is left to fix",
    args: { debt: numberOf("debt") },
  },
  needsEngine: true,
  input,
  run(context, project, { debt: id }) {
    const { text, detail, fromTask } = openDebt(context.store, project, id);
    const body = sections(
      `Task ${fromTask} left this to fix. Put it right, if it still holds.`,
      fenced(detail || text),
    );
    const onTrunk = openProject(context, project.id);
    const target =
      fromTask === null ? undefined : targetAfter(onTrunk, context.store.tasks.get(fromTask));
    const task = fileTask(onTrunk, { title: `Settle: ${text}`, body, workflow: "feature", target });
    context.store.backlog.update(id, { state: "queued", queuedAs: task.id });
    return { said: `Queued #${task.id}: ${task.title}`, taskId: task.id };
  },
});

export const dropDebt = command({
  cli: {
    name: "debts drop",
    description: "take something off the list of what is left to fix",
    args: { debt: numberOf("debt") },
  },
  input,
  run(context, project, { debt }) {
    context.store.backlog.update(openDebt(context.store, project, debt).id, { state: "dropped" });
    return { said: `Dropped number ${debt} from what is left to fix.` };
  },
});
