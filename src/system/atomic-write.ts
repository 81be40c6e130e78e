import { renameSync, writeFileSync } from "node:fs";

/** A reader sees all of the text or no file. */
export function writeAtomically(file: string, text: string | Buffer): void {
  const draft = `${file}.${process.pid}.draft`;
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, file);
}
