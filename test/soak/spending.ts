// What the agents say that they spent, from their own output.
import type { Cost } from "../../src/core/capacity/cost";
import { sum } from "./history";
import { printedLines } from "./session-logs";

/** `usd` and `tokens` are null in the line that an agent prints as it begins. */
type Line = { task: number; usd: number | null; tokens: number | null };

const rounded = (usd: number) => usd.toFixed(6);

/** The parts of a cost that can be held against `Spending.costOf`. */
export function comparable({ usd, unknownSessions }: Cost) {
  return { usd: rounded(usd), unknownSessions };
}

export class Spending {
  readonly #lines: Line[];

  constructor(sessionsFolder: string) {
    this.#lines = printedLines(sessionsFolder).flatMap((line): Line[] => {
      const [word, task, usd, tokens] = line.split(" ");
      if (word === "began") return [{ task: Number(task), usd: null, tokens: null }];
      if (word !== "spent") return [];
      return [{ task: Number(task), usd: Number(usd), tokens: Number(tokens) }];
    });
  }

  /** An agent that began and was stopped before it reported has an unknown cost. */
  costOf(tasks: number[]) {
    const lines = this.#linesOf(tasks);
    const reported = lines.flatMap(({ usd }) => usd ?? []);
    const began = lines.length - reported.length;
    return { usd: rounded(sum(reported)), unknownSessions: began - reported.length };
  }

  tokensOf(tasks: number[]) {
    return sum(this.#linesOf(tasks).flatMap(({ tokens }) => tokens ?? []));
  }

  #linesOf(tasks: number[]) {
    return this.#lines.filter(({ task }) => tasks.includes(task));
  }
}
