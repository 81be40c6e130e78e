// What the forge sync does with issues: filing those that wait in the store, and watching a label.
import { bullets, section, sections } from "../../../core/markdown";
import { generationLabel, type Issue } from "../../../core/pull-requests/forge";
import { forgeBlock, forgeLine, forgeTitle, marker } from "../../../core/pull-requests/forge-text";
import { type Obstacle, Refusal } from "../../../core/refusal";
import { statusOf } from "../../../forge/errors";
import type { IssueLink } from "../../../store/issues";
import type { Store } from "../../../store/store";
import type { Connection } from "../../forge/connection";
import { isOutage } from "../../forge/holds";
import { importIssue } from "../../learning/issue-import";
import type { ProjectContext } from "../../state/project-context";
import { withoutSecrets } from "../../state/secrets";
import { logEvent } from "../../state/transitions";

/** A forge takes about 65,000 characters. */
const MAX_BODY_CHARACTERS = 30_000;
/** The forge's clock may be behind ours. */
const CLOCK_SLACK_MS = 3_600_000;
/** Filing is slow by the forge's rules, and must not keep the pull requests waiting. */
const MAX_FILED_PER_SYNC = 10;

type Draft = { title: string; body: string; generation: number; kind: string };

function draftOf(store: Store, { taskId, ideaId }: IssueLink): Draft {
  const idea = ideaId === null ? undefined : store.backlog.find(ideaId);
  if (idea) {
    const body = forgeBlock(idea.detail, MAX_BODY_CHARACTERS);
    return { title: idea.text, body, generation: idea.generation, kind: "proposal" };
  }
  const { id, title, generation } = store.tasks.get(taskId ?? 0);
  const { body, criteria } = store.tasks.contract(id);
  const text = sections(
    forgeBlock(body, MAX_BODY_CHARACTERS),
    section("Acceptance criteria", bullets(criteria.map(forgeLine))),
  );
  return { title, body: text, generation, kind: "plan" };
}

async function alreadyFiled({ forge }: Connection, link: IssueLink): Promise<Issue | undefined> {
  if (link.triedAtMs === null) return undefined;
  const recent = await forge.issuesChangedSince(link.triedAtMs - CLOCK_SLACK_MS);
  return recent.find(({ body }) => body.startsWith(marker(link.marker ?? "")));
}

async function file(
  context: ProjectContext,
  connection: Connection,
  link: IssueLink,
): Promise<void> {
  const { issues } = context.store;
  const { title, body, generation, kind } = draftOf(context.store, link);
  const lost = await alreadyFiled(connection, link);
  // The real clock, since this is compared with the forge's times.
  if (link.triedAtMs === null) issues.update(link.id, { triedAtMs: Date.now() });
  const { number, url } =
    lost ??
    (await connection.forge.openIssue({
      title: forgeTitle(withoutSecrets(context, title)),
      body: `${marker(link.marker ?? "")}\n${withoutSecrets(context, body)}`,
      labels: [kind, generationLabel(generation)],
    }));
  context.store.transaction(() => {
    issues.update(link.id, { repository: connection.repository, number, url });
    logEvent(context, link, `Filed as issue ${number}: ${url}`);
  });
}

async function importLabelled(
  context: ProjectContext,
  connection: Connection,
  label: string,
): Promise<void> {
  const { forgeWatches } = context.store;
  const projectId = context.project.id;
  const turnedDown = forgeWatches.find(projectId)?.turnedDown ?? [];
  const labelled = await connection.forge.labelled(label);
  // A rejected issue is considered again if its label is removed and added back.
  const still = turnedDown.filter((number) => labelled.some((issue) => issue.number === number));
  for (const issue of labelled.filter(({ number }) => !still.includes(number))) {
    const { task, said } = await importIssue(context, connection, issue, { label });
    if (task !== null) continue;
    still.push(issue.number);
    logEvent(context, { projectId, taskId: null }, said);
  }
  forgeWatches.update(projectId, { turnedDown: still });
}

/** One that the forge finds invalid is set aside until a retry, so that it holds up no other. */
async function fileWaiting(context: ProjectContext, connection: Connection): Promise<void> {
  const { forgeWatches, issues } = context.store;
  const projectId = context.project.id;
  const setAside = (): number[] => forgeWatches.find(projectId)?.setAside ?? [];
  const skipped = setAside();
  const waiting = issues.toFile(projectId).filter(({ id }) => !skipped.includes(id));
  for (const link of waiting.slice(0, MAX_FILED_PER_SYNC)) {
    await file(context, connection, link).catch((error: unknown) => {
      if (![413, 422].includes(statusOf(error) ?? 0)) throw error;
      forgeWatches.update(projectId, { setAside: [...setAside(), link.id] });
      logEvent(context, link, `It was not filed as an issue. ${faultFrom(error).because}`);
    });
  }
}

function faultFrom(error: unknown): Obstacle {
  if (!(error instanceof Refusal) || isOutage(error)) throw error;
  return { because: error.because, next: error.next };
}

/** Files and imports issues. A refusal is stored for the operator, and blocks nothing else. */
export async function syncIssues(context: ProjectContext, connection: Connection): Promise<void> {
  const { forgeWatches } = context.store;
  const projectId = context.project.id;
  const { label = null, fault: before = null } = forgeWatches.find(projectId) ?? {};
  const inFiling = await fileWaiting(context, connection).catch(faultFrom);
  const inImport = label && (await importLabelled(context, connection, label).catch(faultFrom));
  const fault = inFiling || inImport || null;
  if (fault?.because === before?.because) return;
  if (fault) logEvent(context, { projectId, taskId: null }, fault.because);
  forgeWatches.update(projectId, { fault });
}
