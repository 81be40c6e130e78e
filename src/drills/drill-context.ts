import { join } from "node:path";
import { grantHint } from "../core/decisions/access";
import { Refusal } from "../core/refusal";
import type { Tip } from "../core/tasks/task";
import { openProject, type ProjectContext } from "../engine/state/project-context";
import type { Step } from "../engine/state/step";
import type { Installation } from "../system/installation";
import type * as Bundle from "./samples.main";
import type { Scratch } from "./scratch";

export type DrillContext = {
  /** The operator's own project. A drill writes nothing there but the ledger's entries. */
  operator: ProjectContext;
  /** Trunk, as the drill began. */
  tip: Tip;
  scratch: Scratch;
  signal: AbortSignal;
  /** Reports progress to the operator. */
  say: (activity: string) => void;
};

/** The operator's project in the drill's own store, where a sandbox denial opens no ballot. */
export function scratchContext({
  operator,
  scratch: { homeContext },
}: Pick<DrillContext, "operator" | "scratch">): ProjectContext {
  const { gitDir, root, path, defaultTrunk } = operator.project;
  const { projects } = homeContext.store;
  const { id } = projects.withGitDir(gitDir) ?? projects.add({ gitDir, root, path, defaultTrunk });
  return {
    ...openProject(homeContext, id),
    mayAsk: false,
    projectFolders: operator.projectFolders,
  };
}

/** A drill neither waits nor tries again. */
export function readyOrRefused<T>(step: Step<T>): T {
  if (step.kind === "ready") return step.value;
  if (step.kind === "wait") throw new Refusal(step.wait.because, step.wait.next);
  if (step.kind === "pending") throw new Error("A drill's step is still under way.");
  const because = step.kind === "denied" ? grantHint(step.denial) : step.because;
  throw new Refusal(because, "Remove the cause, then try again.");
}

export type Samples = typeof Bundle.samples;

export function loadSamples({ dist }: Installation): Samples {
  const bundle: typeof Bundle = require(join(dist, "bin", "drills.js"));
  return bundle.samples;
}
