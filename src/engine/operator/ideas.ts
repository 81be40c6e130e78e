// Ways to think before building: an idea's conversation, refining a task, and a board on a ballot.
import * as z from "zod";
import * as moves from "../../core/moves";
import { bullets, section, sections } from "../../core/prompt";
import { Refusal } from "../../core/refusal";
import type { Task } from "../../core/task";
import { clip, oneLine } from "../../core/text";
import type { BacklogItem } from "../../store/backlog";
import type { Project } from "../../store/projects";
import type { Line } from "../line";
import { openSite } from "../site";
import { moveTask } from "../transitions";
import { command, refuseWhileLanding, taskId, taskIn, words } from "./command";
import { fileTask, type Filing } from "./filing";

const MOST_TITLE_CHARACTERS = 200;
const byIdea = z.object({ idea: z.int("expected an idea's number") });

/** The operator is there and waiting, so it goes ahead of the queue. */
function fileForOperator(line: Line, project: Project, filing: Filing): Task {
  return fileTask(openSite(line, project.id), {
    ...filing,
    priority: line.store.tasks.frontPriority(),
  });
}

function ideaIn(line: Line, project: Project, id: number): BacklogItem {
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
    const { text, detail, queuedAs } = ideaIn(line, project, idea);
    const task =
      queuedAs === null
        ? fileForOperator(line, project, { title: text, body: detail, workflow: "conversation" })
        : line.store.tasks.get(queuedAs);
    line.store.backlog.update(idea, { state: "queued", queuedAs: task.id });
    if (task.state === "cancelled") moveTask(line, task, moves.retry, "Opened again.");
    return { said: `Idea ${idea} is the conversation #${task.id}.`, taskId: task.id };
  },
});

export const dropIdea = command({
  input: byIdea,
  run(line, project, { idea }) {
    const { queuedAs } = ideaIn(line, project, idea);
    const task = queuedAs === null ? undefined : line.store.tasks.get(queuedAs);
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
    const key = `refine ${id}`;
    const { body, criteria } = line.store.tasks.contract(id);
    const filing = {
      title: task.title,
      body: sections(body, section("It must meet", bullets(criteria))),
      workflow: "conversation",
      standsFor: id,
      key,
    };
    const talk =
      line.store.tasks.withKey(project.id, key) ?? fileForOperator(line, project, filing);
    moveTask(line, task, moves.cancel, `Cancelled, to be refined in #${talk.id}.`);
    return {
      said: `#${id} is cancelled, and the conversation #${talk.id} refines it.`,
      taskId: talk.id,
    };
  },
});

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
    const { id, question, options, facts, tasks } = ballot;
    const leaning = options.find((one) =>
      input.option === undefined ? one.isRecommended : one.id === input.option,
    );
    if (!leaning) {
      const next = `Choose ${options.map((one) => one.id).join(" or ")}.`;
      throw new Refusal(`Ballot ${id} has no option "${input.option}".`, next, "input");
    }
    const body = sections(
      question,
      section("The operator is about to choose", `${leaning.label}. ${leaning.consequence}`),
      section(
        "The other options",
        bullets(
          options
            .filter((one) => one !== leaning)
            .map(({ label, consequence }) => `${label}. ${consequence}`),
        ),
      ),
      section("The facts", bullets(facts.map(({ text }) => text))),
      section(
        "The work that it bears on",
        bullets(tasks.map((task) => line.store.tasks.get(task).title)),
      ),
    );
    const key = `board ${id} ${leaning.id}`;
    const title = clip(`Board on "${leaning.label}": ${question}`, MOST_TITLE_CHARACTERS);
    const board =
      line.store.tasks.withKey(project.id, key) ??
      fileForOperator(line, project, { title, body, workflow: "board", key });
    return { said: `The board sits as #${board.id}. Ballot ${id} stays open.`, taskId: board.id };
  },
});
