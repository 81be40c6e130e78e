import type { Task } from "./task";

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");

/**
 * Whether a release without ids added it, so that its commit and its folders may bear only its
 * number. The migration made the id of such a task from its time and its number.
 */
export function predatesIds({ id, uid, createdAtMs }: Task): boolean {
  return uid === hex(createdAtMs, 12) + hex(id, 4);
}
