// The work branch: what Millwright did and why, kept in the repository but off trunk. Its pages are
// made from the store.
import { decisionRecord } from "../../core/decisions/ballot";
import { INDEX, indexText, shownText } from "../../core/learning/memory";
import {
  bullets,
  fenced,
  inertMarkdown,
  quotedSection,
  section,
  sections,
} from "../../core/markdown";
import { messageOf, unlessRefused } from "../../core/refusal";
import { scorecardMarkdown } from "../../core/scorecard/markdown";
import { predatesIds } from "../../core/tasks/task";
import { clip, listed, oneLine } from "../../core/text";
import type { GateRecord } from "../../core/verdicts/evidence";
import { findingWords } from "../../core/workflows/outputs";
import { ESCALATION } from "../../core/workflows/prompt";
import { importCommits } from "../../git/fast-import";
import { readTip, type Repository } from "../../git/repository";
import type { DuePage } from "../../store/due-pages";
import type { Project } from "../../store/projects";
import type { Store } from "../../store/store";
import { discussionMarkdown, discussionOf } from "../api/views/discussion";
import { dayFrom, scorecardOf } from "../api/views/scorecard";
import { resolveSources } from "../memory/writing";
import type { HomeContext, StoreContext } from "../state/context";
import { openProject, repositoryOf } from "../state/project-context";
import { withoutKnownSecrets, withoutSecrets } from "../state/secrets";
import { logProjectEvent } from "../state/transitions";
import { WORK_BRANCH } from "../state/work-branch";

type Pages = { subject: string; files: Record<string, string | null> };

const list = (texts: string[]): string => bullets(texts.map(inertMarkdown));

function contractPages({ store }: StoreContext, id: number): Pages {
  const { uid, title, workflow } = store.tasks.get(id);
  const files: Pages["files"] = {};
  for (const [at, { body, criteria, allow }] of store.tasks.contracts(id).entries()) {
    const numbered = criteria.map((text, n) => `${n + 1}. ${text}`);
    files[`tasks/${id}/contract-${at + 1}.md`] = sections(
      `# Task ${id}: ${inertMarkdown(title)}`,
      `Version ${at + 1}, for the workflow ${inertMarkdown(workflow)}. The task's id is ${uid}.`,
      quotedSection("Description", body),
      quotedSection("Acceptance criteria", numbered.join("\n")),
      quotedSection("Permissions", allow.join("\n")),
    );
  }
  return { subject: `the contract of #${id}`, files };
}

function verdictText(records: GateRecord[]): string {
  const notes = records.map((record) => record.notes);
  const criteria = notes
    .flatMap((one) => one.criteria ?? [])
    .map(({ id, met, evidence }) => `Number ${id} is ${met ? "met" : "not met"}. ${evidence}`);
  return sections(
    list(records.map(({ gate, outcome, summary }) => `${gate}, ${outcome}: ${summary}`)),
    section("Criteria", list(criteria)),
    section("Findings", list(notes.flatMap(({ findings = [] }) => findings.map(findingWords)))),
    section("Left to fix", list(notes.flatMap(({ debts = [] }) => debts.map(({ text }) => text)))),
    section("Not verified", list(notes.flatMap(({ notVerified = [] }) => notVerified))),
  );
}

function roundPages({ store }: StoreContext, id: number): Pages {
  const files: Pages["files"] = {};
  const records = store.gateResults.ofTask(id);
  for (const round of new Set(records.map((record) => record.round))) {
    const text = verdictText(records.filter((record) => record.round === round));
    files[`tasks/${id}/verdicts-${round}.md`] = sections(`# Task ${id}, round ${round}`, text);
  }
  const escalations = store.messages.ofTask(id).filter(({ from }) => from === ESCALATION);
  for (const [at, { round, text }] of escalations.entries()) {
    const heading = `# Task ${id} stopped to ask, in round ${round}`;
    files[`tasks/${id}/escalation-${at + 1}.md`] = sections(heading, fenced(text));
  }
  return { subject: `a round of #${id}`, files };
}

function reportPages(context: HomeContext, id: number): Pages {
  const task = context.store.tasks.get(id);
  const { report } = task.build;
  const summary = section("Its builder's summary", report ? fenced(report.summary) : "");
  const text = sections(discussionMarkdown(task, discussionOf(context.store, task)), summary);
  const files = { [`tasks/${id}/report.md`]: withoutSecrets(context, text) };
  return { subject: `the report of #${id}`, files };
}

function ballotPages({ store }: StoreContext, id: number): Pages {
  const files = { [`ledger/${id}.md`]: decisionRecord(store.ballots.get(id)) };
  return { subject: `decision ${id}`, files };
}

/** As the file is now, whichever of its versions made it due. */
function notePages({ store }: StoreContext, id: number, projectId: number): Pages {
  const { path } = store.notes.version(id);
  const note = store.notes.at(projectId, path);
  const index = sections("# Memory", indexText(store.notes.all(projectId), Infinity));
  const files = { [`memory/${path}`]: note ? shownText(note) : null, [`memory/${INDEX}`]: index };
  return { subject: `the note ${path}`, files };
}

function scorecardPages(context: HomeContext, startMs: number, projectId: number): Pages {
  const day = dayFrom(startMs);
  const text = scorecardMarkdown(scorecardOf(context, projectId, day));
  return {
    subject: `the scorecard of ${day.name}`,
    files: { [`scorecards/${day.name}.md`]: text },
  };
}

const makers: Record<
  DuePage["kind"],
  (context: HomeContext, subject: number, projectId: number) => Pages
> = {
  contract: contractPages,
  round: roundPages,
  report: reportPages,
  ballot: ballotPages,
  note: notePages,
  scorecard: scorecardPages,
};

function pagesOf(context: HomeContext, { kind, subject, projectId }: DuePage): Pages {
  return makers[kind](context, subject, projectId);
}

const MAX_PAGES_PER_COMMIT = 500;
const TRIES = 3;
/** Holds the id of the home whose pages lie at the top of the branch. */
const OWNER_FILE = "HOME";

/** Whether this home owns the branch's top folder. Only one can, as each numbers from 1. */
async function ownsTopFolder(
  store: Store,
  id: number,
  { git }: Repository,
  tip: string,
): Promise<boolean> {
  const owner = await git.attempt(["cat-file", "blob", `${tip}:${OWNER_FILE}`]);
  if (owner.code === 0) return owner.stdout.trim() === store.projects.homeUid();
  return store.tasks.ofProject(id).some(predatesIds);
}

async function pagesFolder(
  store: Store,
  id: number,
  repository: Repository,
  tip?: string,
): Promise<string> {
  const { projects } = store;
  const known = projects.get(id).pagesFolder;
  if (known !== null) return known;
  const isFirst = tip === undefined || (await ownsTopFolder(store, id, repository, tip));
  const folder = isFirst ? "" : `homes/${projects.homeUid()}/`;
  projects.update(id, { pagesFolder: folder });
  return folder;
}

async function commitPages(homeContext: HomeContext, project: Project): Promise<void> {
  const { store } = homeContext;
  const repository = repositoryOf(homeContext, project);
  const parent = (await readTip(repository, WORK_BRANCH))?.commit;
  const folder = await pagesFolder(store, project.id, repository, parent);
  const context =
    store.notes.unresolved(project.id).length > 0 &&
    unlessRefused(() => openProject(homeContext, project.id));
  if (context) await resolveSources(context);
  const { duePages, pages } = store.read(() => {
    const due = store.duePages.due(project.id, MAX_PAGES_PER_COMMIT);
    return { duePages: due, pages: due.map((duePage) => pagesOf(homeContext, duePage)) };
  });
  const written = pages.flatMap((one) => Object.entries(one.files));
  const texts = withoutKnownSecrets({ ...homeContext, project }, written);
  const files = Object.fromEntries(
    texts.map(([path, text]) => [folder + path, text === null ? null : `${text.trimEnd()}\n`]),
  );
  if (folder === "") files[OWNER_FILE] = `${store.projects.homeUid()}\n`;
  const subjects = pages.map(({ subject }) => subject);
  const message = `Record ${listed(subjects, 2)}\n`;
  await importCommits(repository.git, [
    { ref: `refs/heads/${WORK_BRANCH}`, parent, message, files },
  ]);
  store.transaction(() => store.duePages.clear(duePages));
}

/** A page says what the store says, so writing it twice after a crash changes nothing. */
export async function writePages(context: HomeContext, project: Project): Promise<void> {
  let failure: unknown;
  for (let tries = 0; tries < TRIES; tries++) {
    try {
      return await commitPages(context, project);
    } catch (error) {
      failure = error;
    }
  }
  const workBranchFault = `The branch ${WORK_BRANCH} cannot be written. ${clip(oneLine(messageOf(failure)), 300)}`;
  context.store.transaction(() => {
    context.store.projects.update(project.id, { workBranchFault });
    logProjectEvent(context, project.id, workBranchFault);
  });
}
