// Judges each session that the engine starts, and what becomes of its worktree meanwhile.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { outputSchemas } from "../../../src/core/workflows/outputs";
import { filesIn, treeKey } from "../git-reader";
import type { Journal } from "../journal";
import { uphold } from "../promises";
import type { Scenario } from "../scenario";
import { agentWorkOf, isAgent, promptOf, type Session } from "../sessions/scripted-executor";
import {
  allLines,
  fileOfTask,
  INSTALLED_FILE,
  MARKER,
  MEDDLING,
  OFFLINE,
  SERVICE_DOWN,
  SPOILT,
  TIMED_OUT,
} from "../toy-project";
import { hasPassed } from "./branch";

const foldersOf = (sessions: Session[]) => new Set(sessions.map(({ spec }) => spec.cwd));

const SCHEMAS = {
  builder: outputSchemas.report,
  reviewer: outputSchemas.review,
  architect: outputSchemas.triage,
  planner: outputSchemas.plan,
};

function gaveResult({ kind, ending }: Session) {
  const schema = SCHEMAS[kind] ?? outputSchemas.conclusion;
  return ending?.outcome.kind === "finished" && schema.safeParse(ending.outcome.output).success;
}

export class SessionWatch {
  constructor(
    private readonly scenario: Scenario,
    private readonly journal: Journal,
    private readonly sessions: Session[],
    private readonly lentFolders: () => string[],
  ) {}

  inspectStart(session: Session) {
    const { id, spec } = session;
    const others = this.sessions.filter((other) => other !== session);
    const isAlone = !foldersOf(others.filter(({ ending }) => !ending)).has(spec.cwd);
    uphold("nothingTwice", !others.some((other) => other.id === id), `Session ${id} ran twice.`);
    uphold("nothingLost", isAlone, `Session ${id} started in a worktree that is in use.`);
    const isLent = this.lentFolders().includes(spec.cwd);
    uphold("nothingLost", !isLent, `Session ${id} started in the operator's worktree.`);
    // A pause does not hold up a worktree that the operator is waiting for.
    const isAskedFor = session.kind === "setup" && this.journal.takeOvers > 0;
    const obeysPause = !this.journal.paused || isAskedFor;
    uphold("operatorObeyed", obeysPause, `Session ${id} started during a pause.`);
    const isMeddled = allLines(session.files).includes(MEDDLING);
    uphold("engineApplies", !isMeddled, `Session ${id} was given the edit of a reader.`);
    this.#inspectPools(dirname(spec.cwd));
    if (isAgent(session)) this.#inspectAgent(session, others);
    if (session.kind === "builder") this.#inspectBlame(session);
    if (session.kind === "reviewer") this.#inspectReviewer(session);
    const installed = join(spec.cwd, INSTALLED_FILE);
    const isSpoilt = existsSync(installed) && readFileSync(installed, "utf8") === SPOILT;
    uphold("passedTree", !isSpoilt, `Session ${id} started on what an earlier check had left.`);
  }

  inspectEnd(session: Session) {
    const { id, spec, files, taskId, isStopped, interruptions } = session;
    const isUntouched = treeKey(filesIn(spec.cwd)) === treeKey(files);
    const promise = isAgent(session) ? "nothingLost" : "passedTree";
    uphold(promise, isUntouched, `The files changed under session ${id}.`);
    if (!isStopped || !isAgent(session)) return;
    const wasInterrupted = this.journal.task(taskId).interruptions > interruptions;
    uphold(
      "nothingLost",
      wasInterrupted,
      `Session ${id} was stopped, and nobody had asked for that.`,
    );
  }

  /** Bad luck can strike one tree twice, but a single failure must never reach a builder. */
  #inspectBlame(session: Session) {
    const { runs } = this.journal;
    const prompt = promptOf(session);
    uphold("notItsFault", !prompt.includes(OFFLINE), "A builder was blamed for the network.");
    if (![TIMED_OUT, SERVICE_DOWN].some((words) => prompt.includes(words))) return;
    const { submittedBranch, undoes } = this.journal.task(session.taskId);
    const isOwn = (tree: string) =>
      undoes
        ? this.journal.task(undoes).edits.some((edit) => !tree.includes(edit))
        : tree.includes(submittedBranch ?? fileOfTask(session.taskId));
    const isConfirmed = runs.some(({ tree, passed }, at) => {
      const failsAgain = runs.findLastIndex((run) => run.tree === tree && !run.passed);
      const trunkPasses = runs.findIndex(
        (run, later) => later > at && run.passed && !isOwn(run.tree),
      );
      return !passed && failsAgain > at && trunkPasses !== -1;
    });
    uphold("notItsFault", isConfirmed, `#${session.taskId} was blamed for a single failure.`);
  }

  /** Each project has its own, in one folder. */
  #inspectPools(folder: string) {
    const { concurrency, checkConcurrency } = this.scenario;
    const running = this.sessions.filter((one) => isAgent(one) && !one.ending).length;
    uphold("bounded", running <= concurrency, `${running} agents run at once.`);
    const ofProject = this.sessions.filter(({ spec }) => dirname(spec.cwd) === folder);
    const ofAgents = foldersOf(ofProject.filter(isAgent));
    const ofChecks = foldersOf(ofProject.filter((one) => !isAgent(one) && one.kind !== "setup"));
    const areApart = [...ofChecks].every((folder) => !ofAgents.has(folder));
    uphold("passedTree", areApart, "An agent and a check have used the same worktree.");
    // A worktree that is lent to the operator leaves the pool.
    const most = concurrency + this.journal.takeOvers;
    uphold("bounded", ofAgents.size <= most, `Agents have ${ofAgents.size} worktrees.`);
    uphold("bounded", ofChecks.size <= checkConcurrency, `Checks have ${ofChecks.size} worktrees.`);
  }

  #inspectAgent(session: Session, others: Session[]) {
    const { kind, taskId, files, spec, interruptions } = session;
    const name = `The ${kind} of #${taskId}`;
    const earlier = others.filter((other) => other.taskId === taskId);
    // An interruption may throw away a result that the engine had not read yet.
    const didThisWork = (other: Session) =>
      other.kind === kind &&
      other.spec.env.MILLWRIGHT_ROUND === spec.env.MILLWRIGHT_ROUND &&
      other.interruptions === interruptions &&
      gaveResult(other);
    const isAlone = earlier.every(({ ending }) => ending);
    uphold("nothingTwice", isAlone, `${name} started beside another of its agents.`);
    uphold("nothingTwice", !earlier.some(didThisWork), `${name} ran again in a finished round.`);

    const task = this.journal.task(taskId);
    const lines = allLines(files);
    const missing = task.edits.filter((edit) => !lines.includes(edit));
    const seesDependencies = task.after.every((id) => {
      const { landedLines, projectId, branch, isUndone, edits } = this.journal.task(id);
      const isElsewhere = projectId !== task.projectId || branch !== task.branch;
      return landedLines && (isElsewhere || isUndone || edits.every((one) => lines.includes(one)));
    });
    uphold("nothingLost", missing.length === 0, `${name} did not find "${missing.join()}".`);
    uphold("operatorObeyed", seesDependencies, `${name} started before its dependencies landed.`);
  }

  #inspectReviewer(session: Session) {
    const { files, taskId } = session;
    const name = `The reviewer of #${taskId}`;
    const isGreen = hasPassed(files, this.scenario, this.journal);
    const hasMarkers = allLines(files).some((line) => MARKER.test(line));
    uphold("cheapFirst", isGreen, `${name} was given files that had not passed the checks.`);
    uphold("cheapFirst", !hasMarkers, `${name} was given markers.`);

    const { model, access } = agentWorkOf(session)!;
    const builders = this.sessions.filter((one) => one.taskId === taskId && one.kind === "builder");
    const isKin = builders.some((builder) => agentWorkOf(builder)!.model === model);
    uphold("otherJudge", !isKin, `${name} shares its builder's lineage, and another was free.`);
    uphold("otherJudge", access !== "edit", `${name} may edit what it judges.`);
  }
}
