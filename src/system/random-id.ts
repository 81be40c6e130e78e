import { randomBytes } from "node:crypto";

/** An id for use outside the store, where another store's numbers would clash with ours. */
export function randomId(): string {
  return randomBytes(8).toString("hex");
}
