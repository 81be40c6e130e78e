// Begins and ends each session, as the builder, the reader or the command that it is.
import type { Ending, Outcome } from "../../../src/core/workflows/session";
import type { Journal } from "../journal";
import type { Project } from "../project";
import type { Scenario } from "../scenario";
import { Builders } from "./builders";
import { Commands } from "./commands";
import { Readers } from "./readers";
import { agentWorkOf, isAgent, type Session } from "./scripted-executor";

const STOPPED: Outcome = { kind: "stopped" };

/** A supervisor holds an agent to its allowance. */
function costOf(session: Session) {
  const { costUsd } = session.fate;
  return costUsd && Math.min(costUsd, agentWorkOf(session)?.allowance.usd ?? Infinity);
}

export class SimulatedSessions {
  readonly #builders: Builders;
  readonly #readers: Readers;
  readonly #commands: Commands;

  constructor(
    scenario: Scenario,
    private readonly journal: Journal,
    projects: Project[],
    env: NodeJS.ProcessEnv,
  ) {
    this.#builders = new Builders(scenario, journal, env);
    this.#readers = new Readers(scenario, journal, projects);
    this.#commands = new Commands(scenario, journal);
  }

  begin(session: Session) {
    session.hasBegun = true;
    this.journal.tell(`session ${session.id} begins: ${session.kind} ${session.taskId || ""}`);
    if (session.kind === "builder") this.#builders.begin(session);
  }

  end(session: Session): Ending {
    const { id, kind, isStopped, notes, taskId } = session;
    const { conduct, actor } = this.#partOf(session);
    this.journal.count(`${kind} ${isStopped ? "stopped" : conduct}`, `(session ${id})`);

    const outcome = isStopped ? STOPPED : actor.end(session);
    if (outcome.kind === "lost") return { outcome, model: null, costUsd: null, heard: [] };
    for (const { text } of notes) this.journal.task(taskId).unheardMessages.delete(text);
    const heard = notes.map((note) => note.id);
    return { outcome, model: null, costUsd: costOf(session), heard };
  }

  #partOf(session: Session) {
    const { kind, fate } = session;
    if (kind === "builder") return { conduct: fate.builder, actor: this.#builders };
    if (isAgent(session)) return { conduct: fate.reader, actor: this.#readers };
    return { conduct: fate.check, actor: this.#commands };
  }
}
