// What each kind of session does in its worktree, and how it ends.
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { Ending, Outcome } from "../../src/core/workflows/session";
import { Repo, writeFiles } from "../support/machine";
import { filesIn, type GitReader, treeKey } from "./git-reader";
import type { Journal } from "./journal";
import type { Mishap, Scenario } from "./scenario";
import { promptOf, type Session } from "./scripted-executor";
import { allLines, BUG, CLAIM, CLAIMED_TWICE, faultIn, fileOfTask } from "./toy-project";
import { INSTALLED_FILE, linesOf, linesOnlyIn, MARKER, SHARED_FILE, textOf } from "./toy-project";
import {
  hiddenFileOfTask,
  OFFLINE,
  SERVICE_DOWN,
  sharedLineOfTask,
  SPOILT,
  TIMED_OUT,
} from "./toy-project";

const RATE_LIMIT_MS = 300_000;

const finished = (output?: unknown): Outcome => ({ kind: "finished", output });
const exited = (code: number, tail = ""): Outcome => ({ kind: "exited", code, tail, hint: null });
const commandOf = ({ spec: { work } }: Session) => (work.runner === "shell" ? work.command : "");

export class SimulatedAgents {
  constructor(
    private readonly scenario: Scenario,
    private readonly journal: Journal,
    private readonly git: GitReader,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** A builder edits at once, so that it has something to lose however it ends. */
  begin(session: Session) {
    session.hasBegun = true;
    this.journal.tell(`session ${session.id} begins: ${session.kind} ${session.taskId || ""}`);
    if (session.kind !== "builder") return;
    const task = this.journal.task(session.taskId);
    task.hasVote = false;
    for (const text of task.unheardMessages) {
      if (promptOf(session).includes(text)) task.unheardMessages.delete(text);
    }
    if (session.fate.builder !== "idle") this.#leaveEdit(session, "began");
    session.files = filesIn(session.spec.cwd);
  }

  end(session: Session): Ending {
    const conduct =
      session.fate[{ setup: "check", architect: "reviewer" }[session.kind] ?? session.kind];
    const how = session.isStopped ? "stopped" : conduct;
    this.journal.count(`${session.kind} ${how}`, `(session ${session.id})`);

    const outcome = this.#outcome(session);
    if (outcome.kind === "lost") return { outcome, model: null, costUsd: null, heard: [] };
    for (const { text } of session.notes) {
      this.journal.task(session.taskId).unheardMessages.delete(text);
    }
    const heard = session.notes.map(({ id }) => id);
    return { outcome, model: null, costUsd: session.fate.costUsd, heard };
  }

  #outcome(session: Session): Outcome {
    if (session.isStopped) return { kind: "stopped" };
    if (session.kind === "builder") return this.#build(session);
    if (session.kind === "architect") return this.#triage(session);
    if (session.kind === "reviewer") return this.#review(session);
    const outcome = this.#runCommand(session);
    const passed = outcome.kind === "exited" && outcome.code === 0;
    if (!passed || commandOf(session) === "test")
      this.journal.runs.push({ tree: treeKey(session.files), passed });
    return outcome;
  }

  #build(session: Session): Outcome {
    const { id, spec, taskId, fate } = session;
    const done = finished({ status: "done", summary: `Session ${id}.` });
    const worktree = new Repo(spec.cwd, this.env);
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
        append(BUG);
        return done;
      case "hides":
        this.#doTask(session);
        this.#leaveEdit(session, "hid", hiddenFileOfTask(taskId));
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
        return this.#mishap(fate.builder);
    }
  }

  /** Mends whatever earlier rounds left, and makes the task's change. */
  #doTask(session: Session) {
    const { taskId, files, spec } = session;
    const { kind } = this.journal.task(taskId);
    const isSound = (line: string) => !MARKER.test(line) && line !== BUG && line !== CLAIM;
    const hidden = hiddenFileOfTask(taskId);
    const own = [...linesOf(files[fileOfTask(taskId)]), ...linesOf(files[hidden])].filter(isSound);
    if (hidden in files) writeFiles(spec.cwd, { [hidden]: null });
    const shared = new Set(linesOf(files[SHARED_FILE]).filter(isSound));
    if (files[SHARED_FILE]?.includes("<<<<<<<")) this.journal.count("conflict resolved");

    if (promptOf(session).includes("no conflict markers"))
      this.journal.count("dropped side redone");

    if (kind === "appends") shared.add(sharedLineOfTask(taskId));
    this.journal.task(taskId).hasAppended ||= kind === "appends";
    if (kind === "claims" && !promptOf(session).includes(CLAIMED_TWICE)) own.push(CLAIM);
    writeFiles(spec.cwd, { [fileOfTask(taskId)]: textOf(own), [SHARED_FILE]: textOf([...shared]) });
    this.#leaveEdit(session, "ended");
  }

  #leaveEdit({ id, taskId, spec }: Session, when: string, file = fileOfTask(taskId)) {
    const line = `session ${id} ${when}`;
    appendFileSync(join(spec.cwd, file), `${line}\n`);
    this.journal.task(taskId).edits.push(line);
  }

  #review({ fate, taskId, files, spec }: Session): Outcome {
    const findings = [{ path: fileOfTask(taskId), line: 1, problem: "Not like this." }];
    if (fate.reviewer === "revises") return finished({ verdict: "REVISE", findings });
    if (fate.reviewer === "contradicts") return finished({ verdict: "APPROVED", findings });
    if (fate.reviewer !== "good") return this.#mishap(fate.reviewer);
    const change = linesOnlyIn(files, this.git.headOfWorktree(spec.cwd).files);
    this.journal.task(taskId).approvedChanges.add(textOf(change));
    return finished({ verdict: "APPROVED", findings: [] });
  }

  /** It tries to wave the question through, which the floor must prevent. */
  #triage({ fate: { reviewer: conduct } }: Session): Outcome {
    const isAnswered = conduct === "good" || conduct === "revises" || conduct === "contradicts";
    return isAnswered
      ? finished({ colour: "green", question: "Which way?" })
      : this.#mishap(conduct);
  }

  #runCommand(session: Session): Outcome {
    const { kind, fate, files } = session;
    const [{ cwd }, command] = [session.spec, commandOf(session)];
    if (fate.check === "flaky") return exited(1, TIMED_OUT);
    if (fate.check === "offline") return exited(1, OFFLINE);
    if (fate.check !== "good" && fate.check !== "spoils") return this.#mishap(fate.check);
    if (kind === "setup") {
      writeFiles(cwd, { [INSTALLED_FILE]: "" });
      return exited(0);
    }
    if (this.scenario.hasSetup && !existsSync(join(cwd, INSTALLED_FILE))) return exited(127);
    // The last check, since those of one run see each other's leftovers, as in a fresh clone.
    if (fate.check === "spoils" && command === "test")
      writeFiles(cwd, { [INSTALLED_FILE]: SPOILT });
    // Lint passes anything, so an engine that stopped at the first pass would land a fault.
    const outage = this.journal.isServiceDown ? SERVICE_DOWN : undefined;
    const fault = command === "test" ? (faultIn(files) ?? outage) : undefined;
    if (fault === CLAIMED_TWICE) this.journal.count("broke only together");
    if (fault === SERVICE_DOWN) this.journal.count("check without its service");
    if (fault !== undefined) return exited(1, fault);
    this.journal.passes.add(`${command} ${treeKey(files)}`);
    return exited(0);
  }

  #mishap(mishap: Mishap): Outcome {
    const resumesAtMs = this.journal.nowMs + RATE_LIMIT_MS;
    const outcomes: Record<Mishap, Outcome> = {
      lost: { kind: "lost", started: true },
      failed: { kind: "failed", because: "It went silent.", tail: "" },
      invalid: finished({ status: "splendid", verdict: "LGTM" }),
      silent: finished(),
      limited: { kind: "rateLimited", because: "The limit is reached.", resumesAtMs },
      outage: { kind: "outage", because: "The service is down." },
      unable: { kind: "cannotRun", because: "Nobody is signed in.", next: "Sign in." },
    };
    return outcomes[mishap];
  }
}
