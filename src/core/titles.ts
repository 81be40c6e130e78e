// What shipped roles and choices are called on screen. Their names stay in files, JSON and commands.
import { fieldLabel } from "./text";

const ROLES = new Map([
  ["librarian", "note filer"],
  ["retrospector", "lesson writer"],
  ["validator", "idea checker"],
]);

const CHOICES = new Map([["specify", "Make a Plan"]]);

/** Completes "the …". A session of set-up or checks has no role. */
export function roleTitle(name: string | null): string {
  return name === null ? "session" : (ROLES.get(name) ?? name);
}

/** The label of the button that takes a workflow's branch. */
export function choiceTitle(name: string): string {
  return CHOICES.get(name) ?? fieldLabel(name);
}

/** For a sentence that must match both the button and what `millwright choose` takes. */
export function choiceWords(name: string): string {
  return CHOICES.has(name) ? `"${choiceTitle(name)}" (${name})` : name;
}
