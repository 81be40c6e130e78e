// What Millwright writes on a forge. A forge acts on some text, so outside text is escaped first.
import { bullets, fenced, inertMarkdown, section, sections } from "../markdown";
import { NO_BUILDER, type Task } from "../tasks/task";
import { clip, listed, printable } from "../text";
import { gapsOf, gapWords, type GateRecord, latestRound } from "../verdicts/evidence";
import { gateTitle } from "../verdicts/gate-titles";
import { filledTemplate } from "./template";

const WORD_JOINER = "\u2060";
const MAX_SUMMARY_CHARACTERS = 8000;
const MAX_LINE_CHARACTERS = 400;
/** Gitea's limit is 255. */
const MAX_TITLE_LENGTH = 200;
const MAX_GAPS = 30;
const MAX_ANSWERS = 10;
const MAX_ANSWER_CHARACTERS = 2000;

/** References, mentions, a bot's commands and the marks that skip CI. */
const ACTED_ON =
  /[#!](?=\d)|&(?=#|num;|commat;)|\bGH-(?=\d)|\/(?:issues|pulls?)\/(?=\d)|(?<!\w)@(?=\w)|^[ \t]*\/(?=[a-z])|\[(?=(?:skip|no|ci|actions)[ _-])|^(?=\[?WIP\b)|^skip-(?=checks)/gim;

/** Text that looks the same, but closes no issue, mentions nobody and skips no check. */
export function inertText(text: string): string {
  return printable(text).replaceAll(ACTED_ON, `$&${WORD_JOINER}`);
}

export const forgeTitle = (text: string): string => inertText(clip(text, MAX_TITLE_LENGTH));

/** Markdown undoes escapes before a forge looks for references, so those are made inert too. */
export const forgeLine = (text: string): string =>
  inertText(inertMarkdown(clip(text, MAX_LINE_CHARACTERS)));

export const forgeBlock = (text: string, max = MAX_SUMMARY_CHARACTERS): string =>
  text.trim() === "" ? "" : fenced(inertText(clip(text, max)), "text");

/** The first line of what Millwright posts, by which it is found again after a lost reply. */
export const marker = (key: string): string => `<!-- millwright ${key} -->`;

export const isMarked = (text: string): boolean => text.startsWith("<!-- millwright ");

export type PullBodyInput = {
  task: Task;
  criteria: string[];
  records: GateRecord[];
  /** References to the task's own issue, and to those that the operator said it closes. */
  closes: string[];
  template: string;
};

function criteriaTable({ criteria, records }: PullBodyInput): string {
  const judged = latestRound(records).flatMap(({ notes }) => notes.criteria ?? []);
  const rows = criteria.map((text, at) => {
    const result = judged.find(({ id }) => id === at + 1);
    const verdict = result ? (result.met ? "Met" : "Not met") : "Not judged yet";
    return `| ${verdict} | ${forgeLine(text)} | ${forgeLine(result?.evidence ?? "")} |`;
  });
  const heading = ["| Result | Criterion | Evidence |", "| --- | --- | --- |"];
  return rows.length > 0 ? [...heading, ...rows].join("\n") : "";
}

function gapList({ task, records }: PullBodyInput): string {
  const gaps = gapsOf(task.build.report, records);
  const idle = gaps.flatMap(({ gate, didRun }) => (didRun ? [] : (gate ?? [])));
  const lines = [
    task.progress.stage !== "land" && "Millwright's review comes after CI.",
    ...gaps.filter(({ didRun }) => didRun).map(gapWords),
    idle.length > 0 && `These gates did not run: ${listed(idle.map(gateTitle), idle.length)}.`,
  ].filter((line) => line !== false);
  const rest = lines.length > MAX_GAPS ? [`${lines.length - MAX_GAPS} more.`] : [];
  return bullets([...lines.slice(0, MAX_GAPS), ...rest].map(forgeLine)) || "Nothing was reported.";
}

export function pullBody(input: PullBodyInput): string {
  const { task, records, closes, template } = input;
  const { report, builtBy } = task.build;
  const { rounds } = task.progress;
  const evidence = latestRound(records)
    .filter(({ outcome }) => outcome !== "skipped")
    .map(
      ({ gate, outcome, summary }) => `**${gateTitle(gate)}** ${outcome}: ${forgeLine(summary)}`,
    );
  const builder =
    builtBy?.model === NO_BUILDER.model ? "no model" : forgeLine(builtBy?.model ?? "unknown");
  const answers = {
    summary: forgeBlock(report?.summary ?? ""),
    closes: closes.map((issue) => `Closes ${issue}`).join("\n"),
    testing: bullets(evidence),
  };
  const { sections: given = [], ticked = [] } = report?.template ?? {};
  const own = given.slice(0, MAX_ANSWERS).map(({ heading, text }) => {
    return { heading, text: forgeBlock(text, MAX_ANSWER_CHARACTERS) };
  });
  const { text, left } = filledTemplate(template, answers, { sections: own, ticked });
  return sections(
    left.summary,
    left.closes,
    text,
    section("Acceptance criteria", criteriaTable(input)),
    section("Not verified", gapList(input)),
    section("Evidence", left.testing),
    `---\nMillwright's task ${task.id}, round ${rounds}, built by ${builder}. Review comments from people with write access go to its builder, and so does a comment that starts with \`/millwright\`.`,
  );
}

/** The words of a plain comment that is meant for the builder. */
export function addressedToBuilder(comment: string): string | undefined {
  return /^\s*[/@]millwright\b[\s:,]*(\S[^]*)$/i.exec(comment)?.[1];
}
