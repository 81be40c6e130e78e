import type { Fact } from "../decisions/facts";
import { bullets, fenced, section, sections } from "../markdown";
import type { Contract } from "../contract";
import type { Service } from "../services/service";
import type { BuilderReport } from "./outputs";

/** Something said to a task: by its operator, or by a gate that sent it back. */
export type Message = { id: number; round: number; from: string; text: string };

/** A JPEG on this machine that goes with a prompt, and the name that the prompt calls it by. */
export type Image = { name: string; file: string };

export const OPERATOR = "operator";
/** What a ballot has settled. It binds the builder and the reviewer, as the operator's words do. */
export const DECISION = "decision";
export const ESCALATION = "your own escalation";

export type Assignment = Contract & {
  id: number;
  title: string;
  messages: Message[];
  fixesTrunk?: boolean;
  /** The facts about new folders that are open to a veto, or have had one. */
  unsettledFolders?: Fact[];
};

/** The task as the operator set it. The builder and the reviewer read the same words. */
export function taskText({ id, title, body, criteria, allow, messages }: Assignment): string {
  const saidBy = (author: string): string =>
    bullets(messages.filter(({ from }) => from === author).map(({ text }) => text));
  return sections(
    `# Task ${id}: ${title}`,
    body.trim(),
    section("Acceptance criteria", criteria.map((text, at) => `${at + 1}. ${text}`).join("\n")),
    section("The operator has allowed", bullets(allow)),
    section("Decided since", saidBy(DECISION)),
    section("Later notes from the operator, which override the above", saidBy(OPERATOR)),
  );
}

/** Older rounds matter little, and each may hold a check's output. */
const MAX_FEEDBACK = 4;

const TEMPLATE_ADVICE =
  'Fill it in under "template" in your report: in "sections", plain text for each heading that applies, and in "ticked", the label of each box that is true. The engine adds the results of the checks and the issues that it closes.';

export function builderPrompt(parts: {
  brief: string;
  checks: Record<string, string>;
  services?: Service[];
  assignment: Assignment;
  /** Sections on what other phases have concluded. */
  handed?: string;
  /** Sections on the code that the task concerns. */
  mapNotes?: string;
  /** What the project asks of a commit's subject. */
  subjectRules?: string;
  /** The repository's template, if the task lands through a pull request. */
  template?: string;
  lastReport?: BuilderReport | null;
  hasEarlierWork: boolean;
  wasInterrupted: boolean;
}): string {
  const checks = Object.entries(parts.checks).map(([name, command]) => `${name}: ${command}`);
  const services = (parts.services ?? []).map(({ name, env }) =>
    [name, ...Object.keys(env).map((variable) => `$${variable}`)].join(" "),
  );
  const feedback = parts.assignment.messages
    .filter(({ from }) => from !== OPERATOR && from !== DECISION)
    .slice(-MAX_FEEDBACK)
    .map(({ round, from, text }) => `### Round ${round}, from ${from}\n\n${fenced(text)}`);
  const { decisions = [], notVerified = [] } = parts.lastReport ?? {};
  const reported =
    decisions.length + notVerified.length > 0
      ? `Report again each of these that still holds, and a changed choice under its old question.\n\n${fenced(JSON.stringify({ decisions, notVerified }, null, 1))}`
      : "";
  const situation = [
    parts.assignment.fixesTrunk && "The checks fail on trunk today. This task must make them pass.",
    parts.hasEarlierWork && "The work so far is in the worktree; `git diff HEAD` shows it.",
    parts.wasInterrupted &&
      "The last session was cut short or stopped. Carry on from where it left off.",
    feedback.length > 0 && "Deal with every point in the latest feedback.",
  ];
  return sections(
    section("How to go about it", parts.brief),
    section("Checks that your change must pass", bullets(checks)),
    section(
      "Services of your own, which are up for each command and keep their data",
      bullets(services),
    ),
    section("The commit's subject in this project", parts.subjectRules ?? ""),
    section(
      "The pull request's template",
      parts.template ? sections(TEMPLATE_ADVICE, fenced(parts.template)) : "",
    ),
    taskText(parts.assignment),
    parts.handed ?? "",
    parts.mapNotes ?? "",
    section("From your last report", reported),
    section("Feedback on your earlier rounds", sections(...feedback)),
    section("Where things stand", situation.filter(Boolean).join(" ")),
  );
}
