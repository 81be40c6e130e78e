// What Claude Code keeps of a session in its own folder, among the operator's own transcripts.
import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { unlessBroken } from "../../../core/refusal";
import { remove } from "../../../system/remove";

/** Beside those under `projects`, these hold files and folders that are named after a session. */
const SIDE_FOLDERS = [
  "debug",
  "file-history",
  "image-cache",
  "session-env",
  "tasks",
  "telemetry",
  "todos",
];

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    // It is missing, or is a file.
    return [];
  }
}

function filedUnder(folder: string): string[] {
  const sides = SIDE_FOLDERS.map((name) => join(folder, name));
  return [...entriesOf(join(folder, "projects")), ...sides].flatMap(entriesOf);
}

export function hasTranscript(folder: string, threadId: string): boolean {
  const projects = entriesOf(join(folder, "projects"));
  return projects.some((project) => existsSync(join(project, `${threadId}.jsonl`)));
}

/** Goes by the random ids that we gave, and never by folder: the operator may have worked there too. */
export async function removeTranscripts(folders: string[], threadIds: string[]): Promise<void> {
  if (threadIds.length === 0) return;
  const ours = new Set(threadIds);
  for (const path of [...new Set(folders)].flatMap(filedUnder)) {
    const id = UUID.exec(basename(path))?.[0];
    if (id === undefined || !ours.has(id)) continue;
    await remove(path);
    // A worktree's folder goes with its last transcript.
    if (basename(join(path, "../..")) === "projects") unlessBroken(() => rmdirSync(dirname(path)));
  }
}
