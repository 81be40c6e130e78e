// The cards on the ballots page. A closed card stays in place, to show its outcome.
import { NO_REASON } from "../../core/decisions/ballot";
import { operate } from "../../engine/api/commands/table";
import {
  type BallotView,
  isPlain,
  openBallots,
  outcomeOf,
  urgencyOf,
} from "../../engine/api/views/ballots";
import { errorText } from "../panels/panel";
import type { Project } from "../state/project";
import { cardOf } from "./cards";
import type { Card } from "./messages";

type Entry = { project: Project; ballot: BallotView; card: Card };

/** `shown` and `reply` go with a vote on a red ballot. */
export type Answer = { option: string | null; reason: string; shown?: string; reply?: string };

/** Votes or vetoes, and returns the result's text. A veto includes the chosen option in its reason. */
function cast({ project, ballot }: Entry, answer: Answer): string {
  const { option: optionId, shown, reply } = answer;
  const reason = answer.reason.trim();
  const { context, id } = project;
  const option = ballot.options.find((one) => one.id === optionId);
  const isVeto = ballot.colour === "yellow" && option !== ballot.options[0];
  const instead = option && !isPlain(option) ? option : undefined;
  if (optionId !== null && (!isVeto || (instead && reason === "")))
    return operate(context, id, "vote", { ballot: ballot.id, option: optionId, shown, reply }).said;
  const why = [reason || NO_REASON, instead && `Instead: ${instead.label}. ${instead.consequence}`];
  const veto = { ballot: ballot.id, reason: why.filter(Boolean).join("\n") };
  return operate(context, id, "veto", veto).said;
}

export class OpenCards {
  readonly #entries = new Map<string, Entry>();

  /** Brings every card up to date, and returns them with the most urgent first. */
  update(projects: readonly Project[]): Card[] {
    const open = new Set<string>();
    for (const project of projects) {
      for (const ballot of openBallots(project.context, project.id)) {
        const card = cardOf(project, ballot, projects.length > 1);
        card.refusal = this.#entries.get(card.key)?.card.refusal ?? null;
        this.#entries.set(card.key, { project, ballot, card });
        open.add(card.key);
      }
    }
    for (const [key, { project, ballot, card }] of this.#entries) {
      if (!projects.includes(project)) this.#entries.delete(key);
      else if (!open.has(key))
        card.outcome ??= { text: outcomeOf(project.context.store, ballot.id), isOwn: false };
    }
    return [...this.#entries.values()]
      .toSorted((a, b) => urgencyOf(a.ballot) - urgencyOf(b.ballot))
      .map(({ card }) => card);
  }

  find(key: string): Pick<Entry, "project" | "ballot"> | undefined {
    return this.#entries.get(key);
  }

  /** Throws the engine's refusal if the ballot has closed meanwhile. */
  answer(key: string, answer: Answer): void {
    const entry = this.#entries.get(key);
    if (!entry || entry.card.outcome?.isOwn) return;
    entry.card.outcome = { text: cast(entry, answer), isOwn: true };
    entry.card.refusal = null;
  }

  noteRefusal(key: string, error: unknown): void {
    const entry = this.#entries.get(key);
    if (entry) entry.card.refusal = errorText(error);
  }
}
