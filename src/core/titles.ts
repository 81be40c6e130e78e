// What shipped roles, workflows and choices are called on screen. Their names stay in files, JSON and commands.
import { fieldLabel } from "./text";

const ROLES = new Map([
  ["librarian", "note filer"],
  ["retrospector", "lesson writer"],
  ["validator", "idea checker"],
]);

const WORKFLOWS = new Map([
  ["errand", "report"],
  ["board", "the case against"],
  ["library", "filing notes"],
]);

const CHOICES = new Map([["specify", "Make a Plan"]]);

/** Completes "the …". A session of set-up or checks has no role. */
export function roleTitle(name: string | null): string {
  return name === null ? "session" : (ROLES.get(name) ?? name);
}

export function workflowTitle(name: string): string {
  return WORKFLOWS.get(name) ?? name;
}

/** For the arrow of a workflow's branch. */
export function choiceLabel(name: string): string {
  return CHOICES.get(name)?.toLowerCase() ?? name;
}

/** The label of the button that takes a workflow's branch. */
export function choiceTitle(name: string): string {
  return CHOICES.get(name) ?? fieldLabel(name);
}

/** For a sentence that must match both the button and what `millwright choose` takes. */
export function choiceWords(name: string): string {
  return CHOICES.has(name) ? `"${choiceTitle(name)}" (${name})` : name;
}
