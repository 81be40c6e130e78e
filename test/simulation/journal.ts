// What really happened, as the operator and the sessions saw it. The engine is judged against it.
import type { TaskPlan } from "./scenario";

type TaskFacts = {
  kind: TaskPlan["kind"];
  after: number[];
  /** Lines that its builders wrote and never took back. */
  edits: string[];
  /** A builder has put its line in the shared file. A merge may since have dropped it. */
  hasAppended: boolean;
  /** Each change that a reviewer approved, as its added lines. */
  approvedChanges: Set<string>;
  /** The operator voted for it, and no builder has run since. */
  hasVote: boolean;
  unheardMessages: Set<string>;
  cancellations: number;
};

export class Journal {
  readonly tasks = new Map<number, TaskFacts>();
  /** A check's name and the tree that it passed on. */
  readonly passes = new Set<string>();
  /** Each failure of a check or of set-up, and each pass of the last check, in order. */
  readonly runs: { tree: string; passed: boolean }[] = [];
  /** For a person to read after a failure. */
  readonly story: string[] = [];
  /** How often each kind of thing happened, which shows that the seeds reach it. */
  readonly tally: Record<string, number> = {};
  paused = false;
  isServiceDown = false;
  isDiskFull = false;
  turn = 0;
  nowMs = Date.UTC(2030, 0, 1);

  addTask(id: number, kind: TaskPlan["kind"], after: number[]) {
    this.tasks.set(id, {
      kind,
      after,
      edits: [],
      hasAppended: false,
      approvedChanges: new Set(),
      hasVote: false,
      unheardMessages: new Set(),
      cancellations: 0,
    });
  }

  task(id: number) {
    return this.tasks.get(id)!;
  }

  tell(text: string) {
    this.story.push(`${String(this.turn).padStart(4)} ${text}`);
  }

  count(kind: string, detail = "") {
    this.tally[kind] = (this.tally[kind] ?? 0) + 1;
    this.tell(`${kind} ${detail}`);
  }
}
