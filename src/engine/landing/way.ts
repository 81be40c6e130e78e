import type { Batch } from "../../core/tasks/batch";
import type { Task } from "../../core/tasks/task";
import type { GateRecord } from "../../core/verdicts/evidence";
import type { Trial } from "../phases/trial";
import type { Site } from "../site";
import type { Halt, Step } from "../step";

/** What differs between moving the local trunk and landing through a pull request. */
export type Way = {
  mostPerBatch: number;
  /** Gates that an agent's change must pass whatever its workflow says. */
  gates: string[];
  /** Before a round that changes code. */
  beforeRound(site: Site): Promise<Halt | undefined>;
  /** After the free gates of a phase that lands. `save` keeps their records. */
  beforeReview(trial: Trial, save: () => void): Step<GateRecord[]>;
  /** True if it has taken the task off the merge queue as it is. */
  takeAsIs(site: Site, task: Task): boolean;
  /** Before checks are paid for. It parks the tasks that could not land. */
  mayLand(site: Site, batch: Batch): Promise<boolean>;
  land(site: Site, batch: Batch): Promise<Halt>;
};
