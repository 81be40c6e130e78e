import { Refusal } from "../core/refusal";
import { stateWords } from "../core/tasks/state-words";
import { spanText } from "../core/time";
import { operate } from "../engine/api/commands/table";
import { type BallotView, factText, openBallots, vetoEffect } from "../engine/api/views/ballots";
import { showTask } from "../engine/api/views/tasks";
import { type VetoImpact, vetoImpactOf } from "../engine/api/views/veto-impact";
import type { HomeContext } from "../engine/state/context";
import { withProject } from "./context";
import { mentionIdleEngine, warnOfNoEngine } from "./engine-notice";
import { print, printJson, printStyled, printWrapped, type Style, styled } from "./output";

const OPTION_MARGIN = 11;
const MAX_FACTS = 10;
const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };

function printVetoImpact(impact: readonly VetoImpact[], margin: string): void {
  for (const task of impact)
    printWrapped(`${margin}#${task.id} `, `"${task.title}" ${stateWords(task)}. ${task.because}`);
}

function printList(heading: string, items: readonly string[]): void {
  if (items.length > 0) printStyled(styled("dim", `  ${heading}`));
  for (const text of items) printWrapped("  - ", text);
}

/** A phase ballot's facts list everything that approval permits, so they are never cut short. */
function factLines({ facts: all, topic }: BallotView): string[] {
  const facts = all.filter(({ diff }) => diff === undefined);
  const lines = facts.slice(0, topic === "phase" ? undefined : MAX_FACTS).map(factText);
  const rest = facts.length - lines.length;
  return rest > 0 ? [...lines, `${rest} more, which --json lists.`] : lines;
}

/** Every diff line is prefixed, so that a file's content cannot imitate the ballot's own text. */
function printDiffs({ facts, question }: BallotView): void {
  for (const { text, diff } of facts) {
    if (diff === undefined) continue;
    if (text !== question) printWrapped("  ", text);
    for (const line of diff.split("\n"))
      printStyled(styled("dim", "  │ "), styled(DIFF_STYLES[line.charAt(0)] ?? "reset", line));
    print("");
  }
}

function printOptions({ colour, options }: BallotView): void {
  for (const [at, option] of options.entries()) {
    const traits = [
      colour === "yellow" && (at === 0 ? "went ahead" : "a veto"),
      option.isRecommended && "recommended",
      option.isReversible ? "reversible" : "hard to undo",
    ];
    printStyled(
      styled("bold", `  ${option.id} `.padEnd(OPTION_MARGIN)),
      styled("reset", option.label),
      styled("dim", `  (${traits.filter(Boolean).join(", ")})`),
    );
    printWrapped(" ".repeat(OPTION_MARGIN), option.consequence);
  }
}

function printVeto(ballot: BallotView): void {
  const { id, fallout } = ballot;
  const later = fallout.length > 0 ? " Later work depends on it:" : "";
  printWrapped("  ", `${vetoEffect(ballot)}${later}`);
  printVetoImpact(fallout, "    ");
  print(`  To keep it, do nothing. To veto: millwright veto ${id} --reason TEXT`);
}

export function printBallot(ballot: BallotView, nowMs: number): void {
  const { id, colour, question, closesAt, tasks } = ballot;
  const standing =
    closesAt === null
      ? "work waits for your answer"
      : `went ahead, ${spanText(Date.parse(closesAt) - nowMs)} left to veto`;
  printStyled(styled("bold", `Ballot ${id}  `), styled(colour, `${colour}: ${standing}`));
  printWrapped("  ", question);
  for (const task of tasks) printWrapped(`  #${task.id} `, `"${task.title}" ${stateWords(task)}.`);
  print("");
  printDiffs(ballot);
  printOptions(ballot);
  print("");
  printList("The architect's advice", ballot.advice);
  printList("Facts", factLines(ballot));
  if (colour === "yellow") printVeto(ballot);
  else print(`  To answer: millwright vote ${id} ${ballot.options.map((o) => o.id).join("|")}`);
}

export function ballots({ json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const open = openBallots(context, projectId);
    warnOfNoEngine(context, projectId, json);
    if (json) return printJson(open);
    if (open.length === 0) print("Nothing to decide.");
    for (const [at, ballot] of open.entries()) {
      if (at > 0) print("");
      printBallot(ballot, context.now());
    }
  });
}

type Flags = { reason?: string; rework: boolean; dryRun?: boolean };

const noReason = new Refusal(
  "An undo needs a reason.",
  "Add --reason TEXT, or look first with --dry-run.",
  "input",
);

export function undo(id: number, { reason, rework, dryRun }: Flags): Promise<void> {
  const work = (context: HomeContext, projectId: number): void => {
    const task = showTask(context, projectId, id);
    // Read before the undo, or the revert and rework tasks would be listed as dependent work.
    const impact = vetoImpactOf(context.store, [id]);
    if (dryRun) {
      if (task.state !== "done") print(`#${id} ${stateWords(task)}, so there is nothing to undo.`);
      if (task.undoneBy !== null) print(`#${id} is already undone by #${task.undoneBy}.`);
    } else {
      if (reason === undefined) throw noReason;
      print(operate(context, projectId, "undo", { id, reason, rework }).said);
    }
    print(impact.length > 0 ? `Later work depends on #${id}:` : `No later work depends on #${id}.`);
    printVetoImpact(impact, "  ");
    if (!dryRun) mentionIdleEngine(context);
  };
  return withProject(work, dryRun ? "reads" : "writes");
}
