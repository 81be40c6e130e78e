import type { Task } from "./task";
import { isSamePerson } from "../commits/branch-words";
import { clip, oneLine, printable } from "../text";
import { proofLabel, type ProofVerdict } from "../verdicts/proof";

/** The task's number, for people. It is not unique across homes or stores. */
export const TASK_TRAILER = "Millwright-Task";
export const ID_TRAILER = "Millwright-Id";

/** The author of snapshots and candidates, which never reach trunk. */
export const ENGINE_AUTHOR = { name: "Millwright", email: "millwright@localhost" };

const MAX_BODY_CHARACTERS = 4000;
const MAX_OWN_TRAILERS = 10;
const INDENT = "  ";

/** The trailers that a builder may give. One that speaks for a person is not among them. */
const OWN_TRAILER = /^(BREAKING[ -]CHANGE|Refs?|References|Fixes|Closes|Resolves|See-also): +\S/i;

/** Lines that would pass for a trailer of the engine's or a person's, or cut the real ones off. */
const MISLEADING = /^(?=Millwright-|[\w-]+-by *:|. -+ >8|---)/gim;

/** Breaks lines at spaces only, so an address stays whole. */
function wrapped(text: string, width: number | undefined): string {
  if (width === undefined) return text;
  const room = Math.max(width - INDENT.length, 20);
  const pieces = new RegExp(`\\s*\\S.{0,${room - 1}}(?=\\s|$)|\\s*\\S+`, "g");
  const broken = (line: string): string =>
    (line.match(pieces) ?? []).map((piece) => piece.trim()).join("\n");
  return text.replaceAll(/^.+$/gm, (line) => (line.length > room ? broken(line) : line));
}

/** Git reads trailers only in a message's last paragraph, so those that end the summary move there. */
function splitSummary(summary: string): { prose: string; trailers: string[] } {
  const paragraphs = printable(summary)
    .trim()
    .split(/\n\s*\n/);
  const last = paragraphs.at(-1)?.split("\n") ?? [];
  const areTrailers = last.length <= MAX_OWN_TRAILERS && last.every((one) => OWN_TRAILER.test(one));
  if (paragraphs.length < 2 || !areTrailers) return { prose: summary, trailers: [] };
  const trailers = last.map((line) => clip(line.replace(/^BREAKING /i, "BREAKING-"), 500));
  return { prose: paragraphs.slice(0, -1).join("\n\n"), trailers };
}

type Trailers = {
  model?: string | null;
  /** Who signs it off, as `Name <address>`. A sign-off must match the commit's author. */
  author?: string;
  proof?: ProofVerdict | null;
  /** The commit's author, if that is one of a submitted branch's. */
  writer?: string;
};

/** A submitted branch's people keep their trailers. */
function credits({ submitted }: Task["origin"], signer?: string, writer = ""): string[] {
  const { authors = [], signers = [] } = submitted ?? {};
  const signed = signer && !signers.some((one) => isSamePerson(one, signer)) ? [signer] : [];
  return [
    ...authors.filter((one) => one !== writer).map((one) => `Co-authored-by: ${one}`),
    ...[...signers, ...signed].map((one) => `Signed-off-by: ${one}`),
  ];
}

export function commitMessage(
  task: Pick<Task, "id" | "uid" | "title" | "build" | "origin">,
  {
    model = task.build.builtBy?.model,
    author = `${ENGINE_AUTHOR.name} <${ENGINE_AUTHOR.email}>`,
    proof,
    writer,
  }: Trailers = {},
): string {
  const { report, message } = task.build;
  const width = message?.maxLineLength;
  const summary = splitSummary(report?.summary ?? "");
  const gaps = (report?.notVerified ?? []).map((gap) => `- ${oneLine(gap)}`);
  const prose = [
    message?.whole,
    summary.prose,
    gaps.length > 0 && `Not verified:\n${gaps.join("\n")}`,
  ];
  const text = clip(printable(prose.filter(Boolean).join("\n\n").trim()), MAX_BODY_CHARACTERS);
  const trailers = [
    ...summary.trailers.map((line) => wrapped(line, width).replaceAll("\n", `\n${INDENT}`)),
    ...(message?.closes ?? []).map((issue) => `Closes: ${issue}`),
    `${TASK_TRAILER}: ${task.id}`,
    `Millwright-Model: ${clip(oneLine(model ?? "unknown"), 100)}`,
    ...(proofLabel(proof) ? [`Millwright-Proof: ${proof}`] : []),
    `${ID_TRAILER}: ${task.uid}`,
    ...credits(task.origin, message?.isSignedOff ? author : undefined, writer),
  ];
  const body = wrapped(text, width).replaceAll(MISLEADING, INDENT);
  const paragraphs = [subjectOfTask(task), body, trailers.join("\n")];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

/** The title stands in until the task has first reached its gates. */
export function subjectOfTask({ title, build }: Pick<Task, "title" | "build">): string {
  return build.message?.subject ?? title;
}
