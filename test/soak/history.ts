// The tasks' commits on trunk, as git alone tells them.
import type { Repo } from "../support/machine";

export type Landing = {
  task: number;
  commit: string;
  proof: string | null;
  fate: "landed" | "reverted" | "revert";
  files: string[];
  linesAdded: number;
  linesRemoved: number;
};

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Newest first, without the user's own commits. */
export function landingsIn(repo: Repo): Landing[] {
  const log = repo.git("log", "--numstat", "--no-renames", "--format=%x01%H%n%B%x02", "main");
  return log.split("\x01").flatMap((entry) => {
    const [message = "", numstat = ""] = entry.split("\x02");
    const trailer = (name: string) =>
      new RegExp(`^Millwright-${name}: (.+)$`, "m").exec(message)?.[1];
    const task = trailer("Task");
    if (task === undefined) return [];
    const commit = message.slice(0, message.indexOf("\n"));
    const changes = [...numstat.matchAll(/^(\d+)\t(\d+)\t(.+)$/gm)];
    const isRevert = message.includes("This reverts commit");
    const isReverted = new RegExp(`This reverts commit\\s+${commit}`).test(log);
    return {
      task: Number(task),
      commit,
      proof: trailer("Proof") ?? null,
      fate: isRevert ? "revert" : isReverted ? "reverted" : "landed",
      files: changes.map(([, , , path = ""]) => path),
      linesAdded: sum(changes.map(([, added]) => Number(added))),
      linesRemoved: sum(changes.map(([, , removed]) => Number(removed))),
    };
  });
}
