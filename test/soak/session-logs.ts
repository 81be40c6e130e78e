// What scripted agents and checks printed. The sandbox lets a reviewer write no file that lasts, so
// they say what they did on their standard output.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { activitySchema } from "../../src/core/workflows/session";
import { sessionFiles } from "../../src/sessions/folder";
import { parseJson } from "../../src/sessions/read-json";

function outputOf(sessionFolder: string) {
  const { events } = sessionFiles(sessionFolder);
  const records = existsSync(events) ? readFileSync(events, "utf8").split("\n") : [];
  return records
    .flatMap((record) => parseJson(record, activitySchema) ?? [])
    .filter(({ kind }) => kind === "output");
}

export function hasPrinted(sessionFolder: string) {
  return outputOf(sessionFolder).length > 0;
}

/** The lines of every session, oldest first. */
export function printedLines(sessionsFolder: string) {
  return readdirSync(sessionsFolder)
    .flatMap((name) => outputOf(join(sessionsFolder, name)))
    .toSorted((a, b) => a.atMs - b.atMs)
    .flatMap(({ text }) => text.split("\n"));
}
