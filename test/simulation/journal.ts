// What really happened, as the operator and the sessions saw it. The engine is judged against it.
import { DAY_MS } from "../../src/core/time";
import type { TaskPlan } from "./scenario";

/** What is known of a task when it is filed. */
export type Filing = Partial<Pick<TaskPlan, "kind" | "test">> & {
  projectId: number;
  branch: string;
  /** It ends with a commit, and not with a report or a plan. */
  lands: boolean;
  after?: number[];
  /** Such as "a revert", if the engine filed it. */
  origin?: string;
  /** The task that it reverts. */
  undoes?: number;
  /** The task that it is an item of. */
  parent?: number;
  /** The task that it looks back on. */
  about?: number;
  /** The title of the proposal that it checks. */
  proposal?: string;
  /** It follows from a proposal, and not from anything that the operator asked for. */
  isFromProposal?: boolean;
  /** What the operator lets it spend, in place of the settings. */
  budgetUsd?: number;
};

function freshFacts() {
  return {
    after: [] as number[],
    /** Lines that its builders or the operator wrote and never took back. */
    edits: [] as string[],
    /** A builder has put its line in the shared file. A merge may since have dropped it. */
    hasAppended: false,
    /** Each change that a reviewer approved. */
    approvedChanges: new Set<string>(),
    /** What the operator voted for: its landing or its plan. Any later edit needs another vote. */
    hasVote: false,
    /** How the operator voted on its file that CI runs. */
    isCiAllowed: false,
    isCiRefused: false,
    /** The architect found its builder's decision red, and the operator has not allowed it. */
    awaitsRedVote: false,
    /** The prover saw its test fail on the old code. */
    hasFailedWithoutCode: false,
    landedAsUnproven: false,
    unheardMessages: new Set<string>(),
    /** The reasons of vetoes that came before it landed. */
    unheardVetoes: new Set<string>(),
    /** How often the operator has cancelled it, vetoed it or taken it over. */
    interruptions: 0,
    /** The lines that its commit added, each with its file's name. */
    landedLines: undefined as string[] | undefined,
    /** The operator has taken it back after it landed. */
    isUndone: false,
    /** The operator has edited it here, and no snapshot may have been taken yet. */
    lentFolder: undefined as string | undefined,
    /** The branch that it came from, which holds its first edit. */
    submittedBranch: undefined as string | undefined,
  };
}

export type TaskFacts = Filing & ReturnType<typeof freshFacts>;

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
  /** What retrospectives have proposed, by title. */
  readonly proposals = new Map<string, { isFromProposal: boolean; isApproved: boolean }>();
  /** After each, builders choose another way. */
  refusedDecisions = 0;
  takeOvers = 0;
  clockSetBacks = 0;
  paused = false;
  isServiceDown = false;
  isDiskFull = false;
  turn = 0;
  nowMs = Date.UTC(2030, 0, 1);

  addTask(id: number, filing: Filing) {
    this.tasks.set(id, { ...freshFacts(), ...filing });
    return this.task(id);
  }

  /** It changes at midnight, and when the clock is set back, as the engine then moves its stored times. */
  get day() {
    return `day ${Math.floor(this.nowMs / DAY_MS)} after ${this.clockSetBacks} set-backs`;
  }

  task(id: number) {
    return this.tasks.get(id)!;
  }

  /** Its items are interrupted with it. */
  interrupt(id: number) {
    for (const [own, task] of this.tasks)
      if (own === id || task.parent === id) task.interruptions++;
  }

  tell(text: string) {
    this.story.push(`${String(this.turn).padStart(4)} ${text}`);
  }

  count(kind: string, detail = "") {
    this.tally[kind] = (this.tally[kind] ?? 0) + 1;
    this.tell(`${kind} ${detail}`);
  }
}
