// What the detectors are given, and what they find.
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
};

export type Counted = {
  of: "dependencies" | "surface";
  how: "added" | "removed" | "changed";
  name: string;
};

export type Report = { facts: Fact[]; counted: Counted[]; notVerified: string[] };

export const emptyReport = (): Report => ({ facts: [], counted: [], notVerified: [] });

export const floorOf = (isOneWay: boolean): Fact["floor"] => (isOneWay ? "red" : "yellow");
