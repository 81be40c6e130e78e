// Turns a forge's issues into tasks, once each. An issue's text is only ever a task's description.
import { generationOf, type Issue } from "../../core/pull-requests/forge";
import { Refusal } from "../../core/refusal";
import { clip, oneLine, printable } from "../../core/text";
import { fileTask, MAX_BODY_BYTES, MAX_TITLE_CHARACTERS, TOO_LARGE } from "../filing/tasks";
import { connect, type Connection } from "../forge/connection";
import type { ProjectContext } from "../state/project-context";
import { fileIdea } from "./auto-queue";

/** With `isTrusted` the operator vouches for an issue whoever wrote it. */
export type ImportOptions = { label?: string; isTrusted?: boolean };

export type Imported = { number: number; task: number | null; isNew: boolean; said: string };

/** Why it may not queue work, if it may not. */
async function reasonToReject(
  { forge }: Connection,
  issue: Issue,
  { label, isTrusted }: ImportOptions,
): Promise<string | undefined> {
  if (issue.isPull) return "It is a pull request.";
  if (!issue.isOpen) return "It is closed.";
  if (Buffer.byteLength(issue.body) > MAX_BODY_BYTES) return `Its text ${TOO_LARGE}.`;
  if (isTrusted) return undefined;
  const vouch = `Read it, then import it by number with "--trust".`;
  // Its author can edit it at any time, so a writer's label on a stranger's issue is not enough.
  if (!(await forge.canWrite(issue.author)))
    return `Its author, ${issue.author}, has no write access. ${vouch}`;
  const labeller = label === undefined ? issue.author : await forge.labeller(issue.number, label);
  if (labeller === undefined || (await forge.canWrite(labeller))) return undefined;
  return `It was labelled by ${labeller}, who has no write access. ${vouch}`;
}

/** Undefined if it has never been imported, or stands for an idea that is still to be queued. */
function earlierImport(
  context: Pick<ProjectContext, "project" | "store">,
  repository: string,
  number: number,
): Imported | undefined {
  const { issues, backlog } = context.store;
  const link = issues.numbered(context.project.id, repository, number);
  const idea = link?.ideaId ? backlog.find(link.ideaId) : undefined;
  if (!link || idea?.state === "open") return undefined;
  const task = link.taskId ?? idea?.queuedAs ?? null;
  const fate = task === null ? "an idea that was dropped" : `already task #${task}`;
  return { number, task, isNew: false, said: `Issue ${number} is ${fate}.` };
}

function fileIssue(context: ProjectContext, repository: string, issue: Issue): Imported {
  const { store, project } = context;
  const { number, url, labels } = issue;
  const ideaId = store.issues.numbered(project.id, repository, number)?.ideaId;
  const idea = ideaId ? store.backlog.find(ideaId) : undefined;
  const { id, title } = idea
    ? fileIdea(context, idea, false)
    : fileTask(context, {
        title: clip(oneLine(issue.title), MAX_TITLE_CHARACTERS) || `Issue ${number}`,
        body: printable(issue.body.replaceAll(/\r\n?/g, "\n")).trim(),
        workflow: "feature",
        generation: generationOf(labels),
      });
  if (!idea) store.issues.add({ projectId: project.id, taskId: id, repository, number, url });
  return { number, task: id, isNew: true, said: `Queued issue ${number} as #${id}: ${title}` };
}

export async function importIssue(
  context: ProjectContext,
  connection: Connection,
  issue: Issue,
  options: ImportOptions,
): Promise<Imported> {
  const { repository } = connection;
  const { number } = issue;
  const earlier = earlierImport(context, repository, number);
  const why = earlier ? undefined : await reasonToReject(connection, issue, options);
  if (why !== undefined)
    return { number, task: null, isNew: false, said: `Issue ${number} was not imported. ${why}` };
  return context.store.transaction(
    () => earlierImport(context, repository, number) ?? fileIssue(context, repository, issue),
  );
}

export async function refuseReadOnlyToken(
  { forge, repository }: Connection,
  fork?: Connection["fork"],
): Promise<void> {
  if (await forge.mayPush(fork?.address)) return;
  throw new Refusal(
    `The token has no write access to ${fork?.repository ?? repository}.`,
    'Give Millwright the token of somebody who has. For pull requests, a fork under "land.fork" will do.',
  );
}

/** Asks the forge itself. Throws a refusal if it cannot be used. */
export async function describeForgeAccess(context: ProjectContext): Promise<string> {
  const connection = await connect(context);
  const { forge, fork, repository } = connection;
  await refuseReadOnlyToken(connection, fork);
  const route = fork ? `${fork.repository}, for pull requests to ${repository},` : repository;
  return `Writes to ${route} as ${await forge.me()}.`;
}
