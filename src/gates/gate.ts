import type * as z from "zod";
import type { BrowserFiles, Plan } from "../core/browser/plan";
import type { Capture } from "../core/browser/report";
import type { FileDiff } from "../core/changes/diff";
import type { Loss } from "../core/changes/losses";
import type { OwnHooks } from "../core/changes/own-hooks";
import type { Tree } from "../core/changes/tree";
import type { Fact } from "../core/decisions/facts";
import type { Obstacle } from "../core/refusal";
import type { CheckFailure, CheckVerdict } from "../core/verdicts/checks";
import type { Notes } from "../core/verdicts/notes";
import type { Rules } from "../core/verdicts/rules";
import type { BuilderReport, Finding } from "../core/workflows/outputs";
import type { Assignment, Image } from "../core/workflows/prompt";
import type { Orders } from "./proof/orders";

type NonEmpty<T> = [T, ...T[]];

/** Commands by name. They run in order, confined, on a clean checkout, and stop at a failure. */
export type CommandsRequest = {
  kind: "commands";
  commands: Record<string, string>;
  /** A failure is rerun as a check's is, since the command may be flaky. */
  likeChecks?: true;
  /** A command that leaves a diff has failed. */
  mustLeaveNoDiff?: true;
  /** Paths or patterns. What the commands leave there comes back as `outputs`. */
  outputs?: string[];
};

export type AgentsRequest = {
  kind: "agents";
  role: string;
  prompt: string;
  /** That many different models each get the prompt, or as many as the route has. */
  models?: number;
  images?: Image[];
  /** The role gives a conclusion of this shape, and not a review. */
  conclusion?: z.ZodType;
  /** A `command` agent need not know the role. If it gives nothing of use, there is no reply. */
  mayBeUnknown?: boolean;
};

/** Starts the application as it is on trunk or with the change, and drives a browser through it. */
export type DriveRequest = { kind: "drive"; side: "before" | "after"; plan: Plan };

/** Runs the prover on the change. Its report is remembered under `key`. */
export type ProofRequest = { kind: "proof"; key: string; orders: Orders };

/** A gate runs nothing itself. It asks, and the engine calls it again with the results. */
export type RunRequest =
  { kind: "checks" } | CommandsRequest | ProofRequest | AgentsRequest | DriveRequest;

export type Reply = { output: unknown; model: string; sharesLineage: boolean };

export type RunResult =
  | ({ kind: "commands"; outputs?: Tree; wasUnconfined?: boolean } & CheckVerdict)
  | { kind: "agents"; replies: Reply[] }
  | ({ kind: "drive" } & ({ capture: Capture } | { failure: CheckFailure }));

export type Verdict = Notes &
  (
    | { kind: "passed"; examined: NonEmpty<string> }
    /** `next` goes to the builder: the findings, and what to do about them. */
    | { kind: "failed"; because: string; next: string }
    | { kind: "skipped"; because: string }
    /** The engine drops the facts that a permission or an earlier decision covers. */
    | { kind: "needsDecision"; facts: NonEmpty<Fact> }
  );

export type GateResult =
  | Verdict
  | { kind: "needsRuns"; requests: NonEmpty<RunRequest> }
  /** No builder could fix this. The task waits for the operator, or for trunk or the config to change. */
  | ({ kind: "cannotJudge"; detail: string; topic?: "trunk" } & Obstacle);

export type GateInput = {
  assignment: Assignment;
  report: BuilderReport | null;
  rules: Rules;
  /** Trunk, and trunk with the change. */
  before: Tree;
  after: Tree;
  /** The text files of `before` that match an extended regular expression, in any letter case. */
  filesWith: (pattern: string) => Promise<string[]>;
  /** From one to the other. A renamed file is a deletion and an addition. */
  diff: () => Promise<FileDiff[]>;
  /** The symbolic links of `after`, with their targets. A drill has none, and no hooks. */
  links?: () => Promise<Map<string, string>>;
  ownHooks?: () => Promise<OwnHooks>;
  /** What the builder did that `after` lacks, or holds though it is ignored. */
  losses?: () => Promise<Loss[]>;
  earlier: {
    /** The last review's findings, and whether the patch is still the one that it saw. */
    findings: Finding[];
    isUntouched: boolean;
    /** This gate has sent the task back before, or the task has no round left. */
    isLastChance?: boolean;
  };
  isBugFix?: boolean;
  /** What the gate `proof` has noted of this very change. */
  ofProof?: Pick<Notes, "proof" | "editedExpectations">;
  /** From the operator's checkout. It throws a refusal if one of them cannot be used. */
  browserFiles: () => BrowserFiles;
  /** The folder of Millwright's built files, for what is loaded only on first use. */
  dist: string;
  /** One for each request so far, in order. */
  results: RunResult[];
};

export type Gate<Name extends string = string> = {
  name: Name;
  /** It pays a model. Its pass is reused while the patch and the task's text stay the same. */
  isOpinion?: true;
  /** Under rules that fail this, the gate is not run, drilled or reported as skipped. */
  existsUnder?: (rules: Rules) => boolean;
  /** Why it would have nothing to do even if it were reached. That is no gap in the evidence. */
  idleBecause?: (input: Pick<GateInput, "rules" | "assignment">) => string | false;
  judge(input: GateInput): GateResult | Promise<GateResult>;
};
