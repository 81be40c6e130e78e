// A small further change to work that has landed. Nothing is reverted.
import * as z from "zod";
import { bullets, quotedSection, sections } from "../../../core/markdown";
import { Refusal } from "../../../core/refusal";
import { clip, oneLine } from "../../../core/text";
import { targetAfter } from "../../filing/branches";
import { fileTask } from "../../filing/tasks";
import { openProject } from "../../state/project-context";
import { logTaskEvent } from "../../state/transitions";
import { freeText, taskCommand, taskId } from "./command";

const MAX_TITLE = 100;
const MAX_QUOTED = 10_000;

export const followUp = taskCommand({
  input: z.object({ id: taskId, text: freeText }),
  cli: {
    name: "follow-up",
    description: "queue a small further change to a landed task, with its context",
    args: { text: { syntax: "<text...>", help: "what to change" } },
  },
  needsEngine: true,
  recordsPath: true,
  isAvailable: ({ commit }) => commit !== null,
  otherwise: {
    cannot: "be followed up",
    next: "Only a task that has landed can. Send its builder a message instead.",
  },
  run(homeContext, task, { text }) {
    const { id, title, commit, stream, build } = task;
    const revert = homeContext.store.tasks.undoing(id);
    if (revert) throw new Refusal(`#${id} has been taken back.`, "Add a new task instead.");
    const context = openProject(homeContext, task.projectId);
    const { body, criteria } = context.store.tasks.contract(id);
    const asked = sections(title, clip(body, MAX_QUOTED), clip(bullets(criteria), MAX_QUOTED));
    const filed = fileTask(context, {
      title: clip(oneLine(text.split("\n")[0] ?? ""), MAX_TITLE),
      body: sections(
        text,
        `This follows up #${id}, which landed as ${commit}. Keep that work, and change only what is asked above.`,
        quotedSection(`What #${id} asked for`, asked),
        quotedSection("Its builder's summary", clip(build.report?.summary ?? "", MAX_QUOTED)),
      ),
      workflow: "feature",
      target: targetAfter(context, task),
      stream,
      after: [id],
    });
    logTaskEvent(context, task, `#${filed.id} follows it up.`);
    return `Queued #${filed.id}, which follows up #${id}.`;
  },
});
