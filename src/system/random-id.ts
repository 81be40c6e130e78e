import { randomBytes } from "node:crypto";

/** Names a thing outside the store, where another store's numbers would clash with ours. */
export function randomId(): string {
  return randomBytes(8).toString("hex");
}
