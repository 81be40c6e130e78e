// The keeper's chores among issues: filing those that wait in the store, and watching a label.
import type { Issue } from "../../core/forge";
import { generationLabel } from "../../core/forge";
import { defused, forgeBlock, forgeLine, marker } from "../../core/forge-text";
import { bullets, section, sections } from "../../core/prompt";
import { Refusal } from "../../core/refusal";
import { clip } from "../../core/text";
import type { IssueLink } from "../../store/issues";
import { withoutSecrets } from "../memory/writing";
import type { Site } from "../site";
import { logEvent } from "../transitions";
import type { Connection } from "./connection";
import { isOutage } from "./holds";
import { importIssue } from "./importing";

/** A forge takes about 65,000 characters, and Gitea 255 in a title. */
const MOST_BODY_CHARACTERS = 30_000;
const MOST_TITLE_CHARACTERS = 200;
/** The forge's clock may be behind ours. */
const CLOCK_SLACK_MS = 3_600_000;
/** Filing is slow by the forge's rules, and must not keep the pull requests waiting. */
const MOST_FILED_A_LOOK = 10;

type Draft = { title: string; body: string; generation: number; kind: string };

function draftOf({ store }: Site, { taskId, ideaId }: IssueLink): Draft {
  const idea = ideaId === null ? undefined : store.backlog.find(ideaId);
  if (idea) {
    const body = forgeBlock(idea.detail, MOST_BODY_CHARACTERS);
    return { title: idea.text, body, generation: idea.generation, kind: "proposal" };
  }
  const { id, title, generation } = store.tasks.get(taskId ?? 0);
  const { body, criteria } = store.tasks.contract(id);
  const text = sections(
    forgeBlock(body, MOST_BODY_CHARACTERS),
    section("Acceptance criteria", bullets(criteria.map(forgeLine))),
  );
  return { title, body: text, generation, kind: "plan" };
}

async function lostIssue({ forge }: Connection, link: IssueLink): Promise<Issue | undefined> {
  if (link.triedAtMs === null) return undefined;
  const recent = await forge.issuesChangedSince(link.triedAtMs - CLOCK_SLACK_MS);
  return recent.find(({ body }) => body.startsWith(marker(link.marker ?? "")));
}

async function file(site: Site, connection: Connection, link: IssueLink): Promise<void> {
  const { issues } = site.store;
  const { title, body, generation, kind } = draftOf(site, link);
  const lost = await lostIssue(connection, link);
  // The time is the forge's concern, so it is the real one.
  if (link.triedAtMs === null) issues.update(link.id, { triedAtMs: Date.now() });
  const { number, url } =
    lost ??
    (await connection.forge.openIssue({
      title: defused(clip(withoutSecrets(site, title), MOST_TITLE_CHARACTERS)),
      body: `${marker(link.marker ?? "")}\n${withoutSecrets(site, body)}`,
      labels: [kind, generationLabel(generation)],
    }));
  site.store.transaction(() => {
    issues.update(link.id, { repository: connection.repository, number, url });
    logEvent(site, link, `Filed as issue ${number}: ${url}`);
  });
}

async function importLabelled(site: Site, connection: Connection, label: string): Promise<void> {
  const { forgeWatches } = site.store;
  const projectId = site.project.id;
  const turnedDown = forgeWatches.find(projectId)?.turnedDown ?? [];
  const labelled = await connection.forge.labelled(label);
  // Taking the label off and putting it on again gets an issue a second hearing.
  const still = turnedDown.filter((number) => labelled.some((issue) => issue.number === number));
  for (const issue of labelled.filter(({ number }) => !still.includes(number))) {
    const { task, said } = await importIssue(site, connection, issue, { label });
    if (task !== null) continue;
    still.push(issue.number);
    logEvent(site, { projectId, taskId: null }, said);
  }
  forgeWatches.update(projectId, { turnedDown: still });
}

/** A refusal is kept for the operator, and does not stop the pull requests. */
export async function tendIssues(site: Site, connection: Connection): Promise<void> {
  const { forgeWatches, issues } = site.store;
  const projectId = site.project.id;
  const { label = null, fault: before = null } = forgeWatches.find(projectId) ?? {};
  try {
    const waiting = issues.toFile(projectId);
    for (const link of waiting.slice(0, MOST_FILED_A_LOOK)) await file(site, connection, link);
    if (label !== null) await importLabelled(site, connection, label);
    if (before) forgeWatches.update(projectId, { fault: null });
  } catch (error) {
    if (!(error instanceof Refusal) || isOutage(error)) throw error;
    const { because, next } = error;
    if (because !== before?.because) logEvent(site, { projectId, taskId: null }, because);
    forgeWatches.update(projectId, { fault: { because, next } });
  }
}
