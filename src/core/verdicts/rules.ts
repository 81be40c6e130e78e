import type { BrowserRules } from "../browser/plan";
import type { Secret } from "../secrets/secret";

/** Text that the project keeps out of its files. */
export type Forbidden = {
  pattern: RegExp;
  reason: string;
  /** Text that the pattern matches, for a drill. */
  example: string | null;
};

/** The part of a project's config that its gates judge by. */
export type Rules = {
  checks: Record<string, string>;
  /** These never block. A failure is a debt. */
  softChecks: Record<string, string>;
  generators: Record<string, string>;
  protect: { frozen: string[]; appendOnly: string[] };
  leaks: {
    forbid: Forbidden[];
    /** Paths that are not scanned. */
    ignore: string[];
    build?: { run: string; output: string[] };
  };
  /** The engine adds this to the config. It is a function so that no copy or digest holds a value. */
  knownSecrets?: () => Secret[];
  tests: { paths: string[]; run?: string; unproven?: "land" | "ask" };
  /** An empty list is inferred from trunk and its manifests. */
  boundaries: { folders: string[]; public: string[]; entryPoints: string[] };
  browser?: BrowserRules;
  review: { jury: boolean; strict: boolean; unresolved: "ask" | "merge-with-concerns" };
};
