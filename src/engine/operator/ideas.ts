// Ways to think before building: an idea's conversation, refining a task, and a board on a ballot.
import * as z from "zod";
import type { Ballot, Option } from "../../core/ballot";
import * as moves from "../../core/moves";
import { bullets, OPERATOR, section, sections } from "../../core/prompt";
import { Refusal } from "../../core/refusal";
import type { Task } from "../../core/task";
import { clip, fenced, oneLine } from "../../core/text";
import type { BacklogItem } from "../../store/backlog";
import type { Project } from "../../store/projects";
import { fileTask, type Filing } from "../filing/tasks";
import { latestPlan } from "../flow/handover";
import { fileIdea } from "../learning/auto-queue";
import type { Line } from "../line";
import { openSite } from "../site";
import { moveTask } from "../transitions";
import { command, refuseWhileLanding, taskId, taskIn, words } from "./command";

const MOST_TITLE_CHARACTERS = 200;
const byIdea = z.object({ idea: z.int("expected an idea's number") });

/** The operator is there and waiting, so it goes ahead of the queue. */
function fileForOperator(line: Line, project: Project, filing: Filing): Task {
  return fileTask(openSite(line, project.id), {
    ...filing,
    priority: line.store.tasks.frontPriority(),
  });
}

/** Asking again finds the task that was filed the first time, and puts a cancelled one back to work. */
function fileOnce(line: Line, project: Project, filing: Filing & { key: string }): Task {
  const earlier = line.store.tasks.withKey(project.id, filing.key);
  if (earlier?.state === "cancelled") moveTask(line, earlier, moves.retry, "Opened again.");
  return earlier ?? fileForOperator(line, project, filing);
}

export function ideaIn(line: Line, project: Project, id: number): BacklogItem {
  const idea = line.store.backlog.find(id);
  if (idea?.projectId === project.id && idea.kind === "idea" && idea.state !== "dropped")
    return idea;
  throw new Refusal(`This project has no idea ${id}.`, 'See its ideas with "millwright ideas".');
}

export const addIdea = command({
  input: z.object({ text: words }),
  run(line, project, { text: whole }) {
    const text = clip(oneLine(whole.split("\n")[0] ?? ""), MOST_TITLE_CHARACTERS);
    const detail = whole === text ? "" : whole;
    const id = line.store.backlog.add({
      projectId: project.id,
      kind: "idea",
      text,
      detail,
      fromTask: null,
      atMs: line.now(),
    });
    return { said: `Noted as idea ${id}.` };
  },
});

/** An idea has one conversation, so opening it again finds that one. */
export const openIdea = command({
  input: byIdea,
  run(line, project, { idea }) {
    const { text, detail, generation, queuedAs } = ideaIn(line, project, idea);
    const key = `idea ${idea}`;
    if (queuedAs !== null && !line.store.tasks.withKey(project.id, key))
      return { said: `Idea ${idea} is already task #${queuedAs}.`, taskId: queuedAs };
    const filing = { title: text, body: detail, workflow: "conversation", key, generation };
    const task = fileOnce(line, project, filing);
    line.store.backlog.update(idea, { state: "queued", queuedAs: task.id });
    return { said: `Idea ${idea} is the conversation #${task.id}.`, taskId: task.id };
  },
});

/** For an idea that needs no conversation, such as a retrospective's proposal. */
export const queueIdea = command({
  input: byIdea,
  run(line, project, input) {
    const idea = ideaIn(line, project, input.idea);
    if (idea.queuedAs !== null)
      throw new Refusal(
        `Idea ${idea.id} is already task #${idea.queuedAs}.`,
        "Follow that task, or retry it.",
      );
    const { id, title } = fileIdea(openSite(line, project.id), idea, false);
    return { said: `Queued #${id}: ${title}`, taskId: id };
  },
});

export const dropIdea = command({
  input: byIdea,
  run(line, project, { idea }) {
    const { queuedAs } = ideaIn(line, project, idea);
    const task = queuedAs === null ? undefined : line.store.tasks.get(queuedAs);
    if (task) refuseWhileLanding(project, task);
    line.store.backlog.update(idea, { state: "dropped" });
    if (task && task.state !== "done") moveTask(line, task, moves.cancel, "Its idea was dropped.");
    return { said: `Dropped idea ${idea}.` };
  },
});

/** The task gives way to a conversation about it, which ends in a plan. */
export const refine = command({
  input: z.object({ id: taskId }),
  run(line, project, { id }) {
    const task = taskIn(line, project, id);
    if (task.state === "done")
      throw new Refusal(`#${id} is done, so it cannot be refined.`, "Note an idea instead.");
    refuseWhileLanding(project, task);
    const { body, criteria, allow } = line.store.tasks.contract(id);
    const notes = line.store.messages.ofTask(id).filter(({ from }) => from === OPERATOR);
    const talk = fileOnce(line, project, {
      title: task.title,
      body: sections(
        body,
        section("It must meet", bullets(criteria)),
        section("Later notes from the operator", bullets(notes.map(({ text }) => text))),
      ),
      allow,
      workflow: "conversation",
      standsFor: id,
      generation: task.generation,
      key: `refine ${id}`,
    });
    if (talk.state === "done")
      throw new Refusal(
        `#${id} has been refined already, and its plan is filed.`,
        `See it with "millwright show ${talk.id}".`,
      );
    moveTask(line, task, moves.cancel, `Cancelled, to be refined in #${talk.id}.`);
    return {
      said: `#${id} is cancelled, and the conversation #${talk.id} refines it.`,
      taskId: talk.id,
    };
  },
});

function caseFor(line: Line, { question, options, facts, tasks }: Ballot, leaning: Option): string {
  const optionWords = ({ label, consequence }: Option): string => `${label}. ${consequence}`;
  const others = options.filter((one) => one !== leaning);
  const plans = tasks.flatMap((task) => latestPlan(line, task)?.output.plan ?? []);
  return sections(
    question,
    section("The operator is about to choose", optionWords(leaning)),
    section("The other options", bullets(others.map(optionWords))),
    section("The facts", bullets(facts.map(({ text }) => text))),
    section(
      "The work that it bears on",
      bullets(tasks.map((id) => line.store.tasks.get(id).title)),
    ),
    ...plans.map((plan) => section("The plan", fenced(plan, "markdown"))),
  );
}

/** The ballot stays open: a board only argues. */
export const convene = command({
  input: z.object({
    ballot: z.int("expected a ballot's number"),
    option: z.string().trim().toLowerCase().optional(),
  }),
  run(line, project, input) {
    const ballot = line.store.ballots.open(project.id).find(({ id }) => id === input.ballot);
    if (!ballot)
      throw new Refusal(
        `Ballot ${input.ballot} is not open.`,
        'See the open ones with "millwright ballots".',
      );
    const { id, question, options } = ballot;
    const leaning = options.find((one) =>
      input.option === undefined ? one.isRecommended : one.id === input.option,
    );
    if (!leaning) {
      const next = `Choose ${options.map((one) => one.id).join(" or ")}.`;
      throw new Refusal(`Ballot ${id} has no option "${input.option}".`, next, "input");
    }
    const key = `board ${id} ${leaning.id}`;
    const title = clip(`Board on "${leaning.label}": ${question}`, MOST_TITLE_CHARACTERS);
    const body = caseFor(line, ballot, leaning);
    const board = fileOnce(line, project, { title, body, workflow: "board", key });
    return { said: `The board sits as #${board.id}. Ballot ${id} stays open.`, taskId: board.id };
  },
});
