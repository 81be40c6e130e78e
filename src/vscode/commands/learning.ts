// Commands on a project's memory and its scheduled jobs.
import * as vscode from "vscode";
import { noteUri } from "../memory/files";
import type { JobRef, NoteRef, Project } from "../project";
import { inert } from "../text";
import { pickRef } from "./choices";
import type { Door } from "./door";
import { askUntilTaken, steer } from "./outcome";

export function dropNote(door: Door, project: Project): Promise<void> {
  const box = {
    title: `Add a Note to the Inbox of ${inert(project.name)}`,
    placeHolder: "What should builders know?",
    prompt: "Put it any way you like. The librarian files it, and you can veto that.",
  };
  return askUntilTaken(door, box, (text) => steer(door, project, "dropNote", { text }));
}

async function pickNote(
  { workspace }: Door,
  { project, note }: Partial<NoteRef>,
): Promise<NoteRef | undefined> {
  if (project && note) return { project, note };
  const all = workspace.projects.flatMap(({ notes }) => notes);
  return pickRef("note", all, (ref) => ref.note.title);
}

export async function openNote(door: Door, given: Partial<NoteRef>): Promise<void> {
  const ref = await pickNote(door, given);
  if (ref) await vscode.window.showTextDocument(noteUri(ref.project, ref.note.path));
}

export async function forgetNote(door: Door, given: Partial<NoteRef>): Promise<void> {
  const ref = await pickNote(door, given);
  if (!ref) return;
  const options = { modal: true, detail: "The work branch's history keeps it." };
  if (
    await vscode.window.showWarningMessage(
      `Delete "${inert(ref.note.title, 120)}"?`,
      options,
      "Delete",
    )
  )
    steer(door, ref.project, "forgetNote", { path: ref.note.path });
}

export async function runJob(door: Door, { project, job }: Partial<JobRef>): Promise<void> {
  const ref =
    project && job
      ? { project, job }
      : await pickRef("job", door.workspace.jobs, (one) => one.job.name);
  if (ref) steer(door, ref.project, "runJob", { name: ref.job.name });
}
