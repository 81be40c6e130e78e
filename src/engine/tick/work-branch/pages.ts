// The text of the work branch's pages, made from the store.
import { decisionRecord } from "../../../core/decisions/ballot";
import { INDEX, indexText, shownText } from "../../../core/learning/memory";
import {
  bullets,
  fenced,
  inertMarkdown,
  quotedSection,
  section,
  sections,
} from "../../../core/markdown";
import { scorecardMarkdown } from "../../../core/scorecard/markdown";
import type { GateRecord } from "../../../core/verdicts/evidence";
import { findingWords } from "../../../core/workflows/findings";
import { ESCALATION } from "../../../core/workflows/prompt";
import type { DuePage } from "../../../store/due-pages";
import { discussionMarkdown, discussionOf } from "../../api/views/discussion";
import { dayFrom, scorecardOf } from "../../api/views/scorecard";
import type { HomeContext, StoreContext } from "../../state/context";
import { withoutSecrets } from "../../state/secrets";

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
    section("Debts", list(notes.flatMap(({ debts = [] }) => debts.map(({ text }) => text)))),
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

export function pagesOf(context: HomeContext, { kind, subject, projectId }: DuePage): Pages {
  return makers[kind](context, subject, projectId);
}
