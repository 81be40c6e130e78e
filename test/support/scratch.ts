import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { type Files, TestMachine, writeFiles } from "./machine";

/** Gives a suite the function that makes a new folder of these files. */
export function scratchFolders() {
  let machine: TestMachine;
  before(() => (machine = new TestMachine()));
  after(() => machine.remove());
  return (files: Files) => {
    const folder = mkdtempSync(join(machine.root, "files-"));
    writeFiles(folder, files);
    return folder;
  };
}
