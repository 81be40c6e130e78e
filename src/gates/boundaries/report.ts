import type { ChangedFile } from "../../core/changes/diff";
import type { Tree } from "../../core/changes/tree";
import type { Fact } from "../../core/decisions/facts";
import type { Rules } from "../../core/verdicts/rules";

export type BoundaryRules = Pick<Rules, "boundaries" | "tests">;

export type Survey = {
  before: Tree;
  after: Tree;
  files: ChangedFile[];
  rules: BoundaryRules;
  dist: string;
  /** New imports from these folders are reported. */
  watchedFolders?: string[];
};

export type Counted = {
  of: "dependencies" | "surface";
  how: "added" | "removed" | "changed";
  name: string;
};

/** A file of the change has begun to import from a watched folder. */
export type FolderImport = { path: string; folder: string };

export type Report = {
  facts: Fact[];
  counted: Counted[];
  notVerified: string[];
  folderImports: FolderImport[];
};

export function emptyReport(): Report {
  return { facts: [], counted: [], notVerified: [], folderImports: [] };
}

export const floorOf = (isOneWay: boolean): Fact["floor"] => (isOneWay ? "red" : "yellow");
