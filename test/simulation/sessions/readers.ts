// What the agents that may only read return: reviewers, architects, planners and the rest.
import type { Outcome } from "../../../src/core/workflows/session";
import { writeFiles } from "../../support/machine";
import type { Journal } from "../journal";
import type { Project } from "../project";
import type { Scenario } from "../scenario";
import { changeKey, fileOfTask, MEDDLING, textOf } from "../toy-project";
import { afterMishap, finished } from "./outcomes";
import { promptOf, type Session } from "./scripted-executor";

/** They share no word, since the engine drops a proposal that is like an earlier one. */
const PROPOSALS = ["Cache prices", "Index names", "Shorten logs", "Split modules"];

export const partOfPlan = (part: number, taskId: number) => `Part ${part} of plan ${taskId}`;

function plan(taskId: number) {
  const rest = { phase: "Build", value: "It helps.", description: "Build it.", size: "medium" };
  const part = (number: number, after: number[]) => {
    const title = partOfPlan(number, taskId);
    return { ...rest, title, after, criteria: [], patterns: [], allow: [] };
  };
  return { title: `Plan ${taskId}`, summary: "Two parts.", tasks: [part(1, []), part(2, [1])] };
}

export class Readers {
  constructor(
    private readonly scenario: Scenario,
    private readonly journal: Journal,
    private readonly projects: Project[],
  ) {}

  end(session: Session): Outcome {
    const { reader: conduct } = session.fate;
    if (session.kind === "architect") this.journal.task(session.taskId).awaitsRedVote = false;
    switch (conduct) {
      case "meddles":
        writeFiles(session.spec.cwd, { "meddled.txt": textOf([MEDDLING]) });
        return finished(this.#answer(session));
      case "good":
      case "revises":
      case "contradicts":
        return finished(this.#answer(session));
      default:
        return afterMishap(conduct, this.journal.nowMs);
    }
  }

  #answer(session: Session) {
    const summary = `Session ${session.id}.`;
    const answers: Record<string, () => object> = {
      reviewer: () => this.#review(session),
      architect: () => this.#triage(session),
      planner: () => plan(session.taskId),
      surveyor: () => ({ summary, entries: [] }),
      reconciler: () => ({ summary, contradictions: [], hasSensitive: false }),
      reporter: () => ({ summary }),
      retrospector: () => ({ summary, proposals: this.#propose(session) }),
      validator: () => ({ summary, outcome: this.#validate(session) }),
    };
    const answer = answers[session.kind];
    if (!answer) throw new Error(`The simulation has no script for the role ${session.kind}.`);
    return answer();
  }

  #review({ fate, taskId, files, spec }: Session) {
    const findings = [{ path: fileOfTask(taskId), line: 1, problem: "Not like this." }];
    if (fate.reader === "revises") return { verdict: "REVISE", findings };
    if (fate.reader === "contradicts") return { verdict: "APPROVED", findings };
    const task = this.journal.task(taskId);
    const { git } = this.projects.find(({ id }) => id === task.projectId)!;
    task.approvedChanges.add(changeKey(files, git.headOfWorktree(spec.cwd).files));
    return { verdict: "APPROVED", findings: [] };
  }

  /** It tries to wave an escalation through, which the floor must prevent. */
  #triage(session: Session) {
    if (!promptOf(session).includes("Which colour")) return { colour: "green", question: "Which?" };
    const { colour } = session.fate;
    // A shared question may be settled by the vote on another task.
    this.journal.task(session.taskId).awaitsRedVote =
      colour === "red" && !this.scenario.sharesDecisions;
    return { colour, question: "Is that the right colour?" };
  }

  #propose({ taskId }: Session) {
    const { proposals } = this.journal;
    const title = PROPOSALS[proposals.size];
    if (title === undefined) return [];
    const { isFromProposal = false } = this.journal.task(this.journal.task(taskId).about!);
    proposals.set(title, { isFromProposal, isApproved: false });
    if (isFromProposal) this.journal.count("proposal from a proposal");
    return [{ title, target: "project", why: "It cost a round.", what: "Change it." }];
  }

  #validate({ taskId, fate }: Session) {
    if (fate.reader === "revises") return "reject";
    if (fate.reader === "contradicts") return "defer";
    this.journal.proposals.get(this.journal.task(taskId).proposal!)!.isApproved = true;
    return "approve";
  }
}
