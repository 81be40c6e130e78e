import type { Files } from "../../test/support/machine";

const FILES = 20_000;
const FILES_PER_FOLDER = 20;
const FOLDERS_PER_PACKAGE = 25;
const LINES_PER_FILE = 30;

/** 20,000 different source files of about 1 KB, in 1,000 folders. */
export function largeRepository(): Files {
  const files: Files = {};
  for (let file = 0; file < FILES; file++) {
    const folder = Math.floor(file / FILES_PER_FOLDER);
    const path = `package-${Math.floor(folder / FOLDERS_PER_PACKAGE)}/part-${folder}/${file}.js`;
    const lineAt = (line: number): string => `export const value${line} = ${file * line};\n`;
    files[path] = Array.from({ length: LINES_PER_FILE }, (_, line) => lineAt(line)).join("");
  }
  return files;
}
