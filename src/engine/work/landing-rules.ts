// What a task's rounds must do because of how it will land.
import type { GateRecord } from "../../core/verdicts/evidence";
import type { ProjectContext } from "../state/project-context";
import { type Halt, ready, type Step } from "../state/step";
import { fetchBeforeRound, clearGuards } from "./pull-request";
import type { Submission } from "./submission";

type LandingRules = {
  /** Gates that an agent's change must pass whatever its workflow says. */
  gates: string[];
  /** Before a round that changes code. */
  beforeRound(context: ProjectContext): Promise<Halt | undefined>;
  /** After the free gates of a phase that lands. `save` keeps their records. */
  beforeReview(submission: Submission, save: () => void): Step<GateRecord[]>;
};

const rules: Record<ProjectContext["config"]["land"]["via"], LandingRules> = {
  local: { gates: [], beforeRound: async () => undefined, beforeReview: () => ready([]) },
  // What has been pushed cannot be taken back, so it is searched for leaks first.
  "pull-request": { gates: ["leaks"], beforeRound: fetchBeforeRound, beforeReview: clearGuards },
};

export function landingRulesOf({ config }: Pick<ProjectContext, "config">): LandingRules {
  return rules[config.land.via];
}
