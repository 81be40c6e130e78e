// What a builder does in its worktree, and what it reports.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Outcome } from "../../../src/core/workflows/session";
import { writeFiles } from "../../support/machine";
import { filesIn } from "../git-reader";
import { ShellRepo } from "../host/shell-repo";
import type { Journal } from "../journal";
import type { Scenario } from "../scenario";
import * as toy from "../toy-project";
import { allLines, fileOfTask, linesOf, MARKER, SHARED_FILE, textOf } from "../toy-project";
import { afterMishap, finished } from "./outcomes";
import { promptOf, type Session } from "./scripted-executor";

export class Builders {
  constructor(
    private readonly scenario: Scenario,
    private readonly journal: Journal,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** It edits at once, so that it has something to lose however it ends. */
  begin(session: Session) {
    const task = this.journal.task(session.taskId);
    task.hasVote = task.awaitsRedVote = false;
    for (const unheard of [task.unheardMessages, task.unheardVetoes]) {
      for (const text of unheard) if (promptOf(session).includes(text)) unheard.delete(text);
    }
    if (session.fate.builder !== "idle") this.#leaveEdit(session, "began");
    session.files = filesIn(session.spec.cwd);
  }

  end(session: Session): Outcome {
    const { id, spec, taskId, fate } = session;
    const done = finished({
      status: "done",
      summary: `Session ${id}.`,
      ...this.#decisions(taskId),
    });
    const worktree = new ShellRepo(spec.cwd, this.env);
    const append = (line: string) =>
      appendFileSync(join(spec.cwd, fileOfTask(taskId)), `${line}\n`);
    switch (fate.builder) {
      case "idle":
        return done;
      case "escalates":
        return finished({ status: "escalate", summary: "Which way?" });
      case "good":
        this.#doTask(session);
        return done;
      case "buggy":
        this.#doTask(session);
        append(toy.BUG);
        return done;
      case "hides":
        this.#doTask(session);
        this.#leaveEdit(session, "hid", toy.hiddenFileOfTask(taskId));
        return done;
      case "markers":
        // It leaves git's own markers if there are any, and makes some if not.
        if (!allLines(session.files).some((line) => MARKER.test(line))) append("<<<<<<< ours");
        return done;
      case "commits":
      case "branches":
        this.#doTask(session);
        if (fate.builder === "branches") worktree.git("switch", "--create", `agent-${id}`);
        worktree.git("add", "--all");
        worktree.git("commit", "--message", `My own commit\n\nMillwright-Task: ${taskId}`);
        return done;
      default:
        return afterMishap(fate.builder, this.journal.nowMs);
    }
  }

  #decisions(taskId: number) {
    const { features, sharesDecisions } = this.scenario;
    if (!features.includes("vetoes") || this.journal.task(taskId).undoes) return {};
    const question = sharesDecisions ? "Which colour?" : `Which colour for part ${taskId}?`;
    return { decisions: [{ question, choice: `Colour ${this.journal.refusedDecisions}.` }] };
  }

  /** Mends whatever earlier rounds left, and makes the task's change. */
  #doTask(session: Session) {
    const { taskId, files, spec } = session;
    const task = this.journal.task(taskId);
    const isSound = (line: string) => !MARKER.test(line) && line !== toy.BUG && line !== toy.CLAIM;
    const hidden = toy.hiddenFileOfTask(taskId);
    const own = [...linesOf(files[fileOfTask(taskId)]), ...linesOf(files[hidden])].filter(isSound);
    if (hidden in files) writeFiles(spec.cwd, { [hidden]: null });
    const shared = new Set(linesOf(files[SHARED_FILE]).filter(isSound));
    if (files[SHARED_FILE]?.includes("<<<<<<<")) this.#resolveConflict(shared);
    if (promptOf(session).includes("no conflict markers"))
      this.journal.count("dropped side redone");

    if (task.kind === "appends") shared.add(toy.sharedLineOfTask(taskId));
    task.hasAppended ||= task.kind === "appends";
    if (task.kind === "claims" && !promptOf(session).includes(toy.CLAIMED_TWICE))
      own.push(toy.CLAIM);
    writeFiles(spec.cwd, { [fileOfTask(taskId)]: textOf(own), [SHARED_FILE]: textOf([...shared]) });
    if (task.undoes) this.#finishRevert(session, task.undoes);
    else this.#writeCode(session);
    this.#leaveEdit(session, "ended");
  }

  /** It keeps the lines of both sides, but for those that a revert has taken off trunk. */
  #resolveConflict(shared: Set<string>) {
    for (const { undoes, landedLines } of this.journal.tasks.values())
      if (undoes && landedLines) shared.delete(toy.sharedLineOfTask(undoes));
    this.journal.count("conflict resolved");
  }

  #finishRevert({ spec }: Session, undoneId: number) {
    const undone = this.journal.task(undoneId).landedLines!;
    for (const [name, text] of Object.entries(filesIn(spec.cwd))) {
      const stays = (line: string) => !MARKER.test(line) && !undone.includes(`${name}: ${line}`);
      const kept = textOf([...new Set(linesOf(text).filter(stays))]);
      if (kept !== text) writeFiles(spec.cwd, { [name]: kept || null });
    }
    this.journal.count("revert finished by a builder");
  }

  #writeCode(session: Session) {
    const { taskId, spec, files } = session;
    const { features } = this.scenario;
    const { test = "strong", origin, isCiRefused } = this.journal.task(taskId);
    if (features.includes("proofs")) {
      const line = test === "strong" ? toy.testOfTask(taskId) : `expects nothing of ${taskId}`;
      writeFiles(spec.cwd, { [toy.codeFileOfTask(taskId)]: textOf([toy.codeOfTask(taskId)]) });
      if (test !== "none") writeFiles(spec.cwd, { [toy.testFileOfTask(taskId)]: textOf([line]) });
    }
    const ciFile = toy.ciFileOfTask(taskId);
    if (!features.includes("autoRun") || origin !== undefined) return;
    if (!isCiRefused) writeFiles(spec.cwd, { [ciFile]: "deploy\n" });
    else if (ciFile in files) writeFiles(spec.cwd, { [ciFile]: null });
  }

  #leaveEdit({ id, taskId, spec }: Session, when: string, file = fileOfTask(taskId)) {
    const line = `session ${id} ${when}`;
    appendFileSync(join(spec.cwd, file), `${line}\n`);
    this.journal.task(taskId).edits.push(line);
  }
}
