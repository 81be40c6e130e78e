import * as vscode from "vscode";
import { noteUri } from "../memory/notes";
import { applyCommand, askUntilValid } from "../state/apply-command";
import type { NoteRef, Project } from "../state/project";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { confirmed, pickRef } from "./pickers";

export function addNote(services: WindowContext, project: Project): Promise<void> {
  const box = {
    title: `Add a Note to the Inbox of ${inert(project.name)}`,
    placeHolder: "What should builders know?",
    prompt: "Put it any way you like. An agent files it in memory, and you can veto that.",
  };
  return askUntilValid(services, box, (text) =>
    applyCommand(services, project, "dropNote", { text }),
  );
}

async function pickNote(
  { workspace }: WindowContext,
  { project, note }: Partial<NoteRef>,
): Promise<NoteRef | undefined> {
  if (project && note) return { project, note };
  const all = workspace.projects.flatMap(({ notes }) => notes);
  return pickRef("note", all, (ref) => ref.note.title);
}

export async function openNote(services: WindowContext, given: Partial<NoteRef>): Promise<void> {
  const ref = await pickNote(services, given);
  if (ref) await vscode.window.showTextDocument(noteUri(ref.project, ref.note.path));
}

export async function forgetNote(services: WindowContext, given: Partial<NoteRef>): Promise<void> {
  const ref = await pickNote(services, given);
  if (!ref) return;
  const question = `Delete "${inert(ref.note.title, 120)}"?`;
  if (await confirmed(question, "The work branch's history keeps it.", "Delete"))
    applyCommand(services, ref.project, "forgetNote", { path: ref.note.path });
}
