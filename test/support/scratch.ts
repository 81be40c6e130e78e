import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { type Files, Sandpit, writeFiles } from "./sandpit";

/** Gives a suite the function that makes a new folder of these files. */
export function scratchFolders() {
  let pit: Sandpit;
  before(() => (pit = new Sandpit()));
  after(() => pit.remove());
  return (files: Files) => {
    const folder = mkdtempSync(join(pit.root, "files-"));
    writeFiles(folder, files);
    return folder;
  };
}
