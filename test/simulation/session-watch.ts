// Judges each session that the engine starts, and what becomes of its worktree meanwhile.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { outputSchemas } from "../../src/core/workflows/outputs";
import { filesIn, treeKey } from "./git-reader";
import type { Journal } from "./journal";
import { uphold } from "./promises";
import type { Scenario } from "./scenario";
import { isAgent, promptOf, type Session } from "./scripted-executor";
import {
  allLines,
  fileOfTask,
  INSTALLED_FILE,
  MARKER,
  OFFLINE,
  SERVICE_DOWN,
  SPOILT,
  TIMED_OUT,
} from "./toy-project";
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
    if (session.kind === "builder") this.#inspectBlame(session);
    const installed = join(spec.cwd, INSTALLED_FILE);
    const isSpoilt = existsSync(installed) && readFileSync(installed, "utf8") === SPOILT;
    uphold("passedTree", !isSpoilt, `Session ${id} started on what an earlier check had left.`);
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

  /** Bad luck can strike one tree twice, but a single failure must never reach a builder. */
  #inspectBlame(session: Session) {
    const { runs } = this.journal;
    const prompt = promptOf(session);
    uphold("notItsFault", !prompt.includes(OFFLINE), "A builder was blamed for the network.");
    if (![TIMED_OUT, SERVICE_DOWN].some((words) => prompt.includes(words))) return;
    const isOwn = (tree: string) => tree.includes(fileOfTask(session.taskId));
    const isConfirmed = runs.some(({ tree, passed }, at) => {
      const failsAgain = runs.findLastIndex((run) => run.tree === tree && !run.passed);
      const trunkPasses = runs.findIndex(
        (run, later) => later > at && run.passed && !isOwn(run.tree),
      );
      return !passed && failsAgain > at && trunkPasses !== -1;
    });
    uphold("notItsFault", isConfirmed, `#${session.taskId} was blamed for a single failure.`);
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
