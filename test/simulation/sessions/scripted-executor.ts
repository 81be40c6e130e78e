// Sessions that live in this process. Like real ones, they outlive the engine that started them.
import { EMPTY_METER } from "../../../src/core/capacity/meter";
import type { Ending } from "../../../src/core/workflows/session";
import { PROVER_FILE } from "../../../src/gates/proof/orders";
import type { Executor } from "../../../src/sessions/executors/executor";
import type { SessionSpec } from "../../../src/sessions/spec";
import { filesIn, type Tree } from "../git-reader";
import type { Journal } from "../journal";
import type { Fate } from "../scenario";

export type Session = {
  id: number;
  spec: SessionSpec;
  /** An agent's role, or else "setup", "check" or "prover". */
  kind: string;
  /** Zero unless it is an agent. */
  taskId: number;
  fate: Fate;
  /** How often the operator had interrupted its task when it started. */
  interruptions: number;
  /** The day on which it started. */
  day: string;
  endsAtTurn: number;
  hasBegun: boolean;
  isStopped: boolean;
  /** Its worktree, as it last saw it. */
  files: Tree;
  notes: { id: number; text: string }[];
  ending?: Ending;
};

const TURNS_TO_STOP = 6;

export const isAgent = ({ spec }: Session) => spec.work.runner !== "shell";

/** Undefined for a command. */
export const agentWorkOf = ({ spec: { work } }: Session) =>
  work.runner === "shell" ? undefined : work;

export const promptOf = (session: Session) => agentWorkOf(session)?.prompt ?? "";

function kindOf({ work, env }: SessionSpec) {
  if (work.runner !== "shell") return env.MILLWRIGHT_ROLE!;
  if (work.command.includes(PROVER_FILE)) return "prover";
  return work.command === "setup" ? "setup" : "check";
}

/** It only keeps the books. The simulation plays the sessions between the engine's turns. */
export class ScriptedExecutor implements Executor {
  readonly sessions: Session[] = [];

  constructor(
    private readonly journal: Journal,
    private readonly fateOf: (id: number) => Fate,
  ) {}

  live() {
    return this.sessions.filter(({ ending }) => !ending);
  }

  async start(id: number, spec: SessionSpec) {
    const fate = this.fateOf(id);
    const taskId = Number(spec.env.MILLWRIGHT_TASK ?? 0);
    this.sessions.push({
      id,
      spec,
      kind: kindOf(spec),
      taskId,
      fate,
      interruptions: this.journal.tasks.get(taskId)?.interruptions ?? 0,
      day: this.journal.day,
      endsAtTurn: this.journal.turn + 1 + fate.turns,
      hasBegun: false,
      isStopped: false,
      files: filesIn(spec.cwd),
      notes: [],
    });
  }

  async poll(id: number): Promise<Ending | undefined> {
    const session = this.#find(id);
    if (session) return session.ending;
    this.journal.count("session never started", String(id));
    return { outcome: { kind: "lost", started: false }, model: null, costUsd: 0, heard: [] };
  }

  meter() {
    return EMPTY_METER;
  }

  stop(id: number) {
    const session = this.#find(id);
    if (!session || session.ending) return;
    session.isStopped = true;
    session.endsAtTurn = Math.min(session.endsAtTurn, this.journal.turn + TURNS_TO_STOP);
  }

  say(id: number, note: { id: number; text: string }) {
    const session = this.#find(id);
    if (session?.fate.takesMessages) session.notes.push(note);
  }

  async discard() {}

  #find(id: number) {
    return this.sessions.find((session) => session.id === id);
  }
}
