// Judges each session that the engine starts, and what becomes of its worktree meanwhile.
import { outputSchemas } from "../../src/core/workflows/outputs";
import { filesIn, treeKey } from "./git-reader";
import type { Journal } from "./journal";
import { uphold } from "./promises";
import type { Scenario } from "./scenario";
import { isAgent, type Session } from "./scripted-executor";
import { allLines, fileOfTask, MARKER } from "./toy-project";
import { hasPassed } from "./trunk-watch";

const foldersOf = (sessions: Session[]) => new Set(sessions.map(({ spec }) => spec.cwd));

function gaveResult({ kind, ending }: Session) {
  const schema =
    outputSchemas[{ builder: "report", reviewer: "review", architect: "triage" }[kind]];
  return ending?.outcome.kind === "finished" && schema.safeParse(ending.outcome.output).success;
}

export class SessionWatch {
  constructor(
    private readonly scenario: Scenario,
    private readonly journal: Journal,
    private readonly sessions: Session[],
  ) {}

  inspectStart(session: Session) {
    const { id, spec } = session;
    const others = this.sessions.filter((other) => other !== session);
    const isAlone = !foldersOf(others.filter(({ ending }) => !ending)).has(spec.cwd);
    uphold("nothingTwice", !others.some((other) => other.id === id), `Session ${id} ran twice.`);
    uphold("nothingLost", isAlone, `Session ${id} started in a worktree that is in use.`);
    uphold("operatorObeyed", !this.journal.paused, `Session ${id} started during a pause.`);
    this.#inspectPools();
    if (isAgent(session)) this.#inspectAgent(session, others);
  }

  inspectEnd(session: Session) {
    const { id, spec, files, taskId, isStopped, cancellations } = session;
    const isUntouched = treeKey(filesIn(spec.cwd)) === treeKey(files);
    const promise = session.kind === "check" ? "passedTree" : "nothingLost";
    uphold(promise, isUntouched, `The files changed under session ${id}.`);
    if (!isStopped || !isAgent(session)) return;
    const wasCancelled = this.journal.task(taskId).cancellations > cancellations;
    uphold("nothingLost", wasCancelled, `Session ${id} was stopped, and nobody had cancelled it.`);
  }

  #inspectPools() {
    const { concurrency, checkConcurrency } = this.scenario;
    const agents = this.sessions.filter(isAgent);
    const ofAgents = foldersOf(agents);
    const ofChecks = foldersOf(this.sessions.filter(({ kind }) => kind === "check"));
    const areApart = [...ofChecks].every((folder) => !ofAgents.has(folder));
    uphold("passedTree", areApart, "An agent and a check have used the same worktree.");
    // No two live sessions share a worktree, so these bound the sessions as well.
    uphold("bounded", ofAgents.size <= concurrency, `Agents have ${ofAgents.size} worktrees.`);
    uphold("bounded", ofChecks.size <= checkConcurrency, `Checks have ${ofChecks.size} worktrees.`);
  }

  #inspectAgent(session: Session, others: Session[]) {
    const { kind, taskId, files, spec, cancellations } = session;
    const name = `The ${kind} of #${taskId}`;
    const earlier = others.filter((other) => other.taskId === taskId);
    // A cancel may throw away a result that the engine had not read yet.
    const didThisWork = (other: Session) =>
      other.kind === kind &&
      other.spec.env.MILLWRIGHT_ROUND === spec.env.MILLWRIGHT_ROUND &&
      other.cancellations === cancellations &&
      gaveResult(other);
    const isAlone = earlier.every(({ ending }) => ending);
    uphold("nothingTwice", isAlone, `${name} started beside another of its agents.`);
    uphold("nothingTwice", !earlier.some(didThisWork), `${name} ran again in a finished round.`);

    const task = this.journal.task(taskId);
    const lines = allLines(files);
    const missing = task.edits.filter((edit) => !lines.includes(edit));
    const seesDependencies = task.after.every((other) => fileOfTask(other) in files);
    uphold("nothingLost", missing.length === 0, `${name} did not find "${missing.join()}".`);
    uphold("operatorObeyed", seesDependencies, `${name} started before its dependencies landed.`);
    if (kind !== "reviewer") return;

    const isGreen = hasPassed(files, this.scenario, this.journal);
    uphold("cheapFirst", isGreen, `${name} was given files that had not passed the checks.`);
    uphold("cheapFirst", !lines.some((line) => MARKER.test(line)), `${name} was given markers.`);
  }
}
