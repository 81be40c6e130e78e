// The scorecard in one sentence.
import { plural } from "../text";
import { type Figures, isQuiet } from "./figures";

function inWords(parts: string[]): string {
  return parts.length < 2 ? parts.join("") : `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}`;
}

function outcome(figures: Figures): string {
  const { landed } = figures;
  const kept = landed.filter(({ fate }) => fate === "landed").length;
  const leaving = landed.filter(({ fate }) => fate === "reverting").length;
  const gone = new Set(
    landed.flatMap(({ id, fate, undoes }) => {
      if (fate === "reverted") return id;
      return fate === "revert" ? (undoes ?? []) : [];
    }),
  ).size;
  const parts = [
    { count: kept, one: "landed", many: "landed" },
    { count: gone, one: "was taken back", many: "were taken back" },
    { count: leaving, one: "is being taken back", many: "are being taken back" },
  ]
    .filter(({ count }) => count > 0)
    .map(({ count, one, many }, at) => {
      return `${at === 0 ? plural(count, "change") : count} ${count === 1 ? one : many}`;
    });
  return inWords(parts) || (isQuiet(figures) ? "Nothing new" : "Nothing landed");
}

function demand({ needsYou: { ballots, stopped, paused } }: Figures): string {
  const tasks = stopped.flatMap((one) => one.tasks).length;
  const parts = [
    ballots.length > 0 ? plural(ballots.length, "decision") : [],
    tasks > 0 ? plural(tasks, "stopped task") : [],
  ].flat();
  if (parts.length === 0) return paused ? "the queue is paused" : "nothing needs you";
  return `${inWords(parts)} ${ballots.length + tasks === 1 ? "needs" : "need"} you`;
}

export function verdictOf(figures: Figures): string {
  return `${outcome(figures)}; ${demand(figures)}.`;
}
