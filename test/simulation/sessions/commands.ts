// Set-up, the checks and the prover. Each judges the files that are really in its worktree.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Outcome } from "../../../src/core/workflows/session";
import { type Orders, PROVER_FILE, type Report } from "../../../src/gates/proof/orders";
import { writeFiles } from "../../support/machine";
import { treeKey } from "../git-reader";
import type { Journal } from "../journal";
import type { Scenario } from "../scenario";
import * as toy from "../toy-project";
import { afterMishap, exited } from "./outcomes";
import type { Session } from "./scripted-executor";

const commandOf = ({ spec: { work } }: Session) => (work.runner === "shell" ? work.command : "");

export class Commands {
  constructor(
    private readonly scenario: Scenario,
    private readonly journal: Journal,
  ) {}

  end(session: Session): Outcome {
    const outcome = this.#run(session);
    const passed = outcome.kind === "exited" && outcome.code === 0;
    if (!passed || commandOf(session) === "test")
      this.journal.runs.push({ tree: treeKey(session.files), passed });
    return outcome;
  }

  #run(session: Session): Outcome {
    const { kind, fate, files } = session;
    const [{ cwd }, command] = [session.spec, commandOf(session)];
    if (fate.check === "flaky") return exited(1, toy.TIMED_OUT);
    if (fate.check === "offline") return exited(1, toy.OFFLINE);
    if (fate.check === "lost" || fate.check === "failed")
      return afterMishap(fate.check, this.journal.nowMs);
    if (kind === "setup") {
      writeFiles(cwd, { [toy.INSTALLED_FILE]: "" });
      if (this.scenario.setup === "builds") writeFiles(cwd, { [toy.BUILT_FILE]: "" });
      return exited(0);
    }
    if (this.scenario.setup !== "none" && !existsSync(join(cwd, toy.INSTALLED_FILE)))
      return exited(127);
    if (kind === "prover") return exited(0, JSON.stringify(this.#prove(session)));
    // The last check, since those of one run see each other's leftovers, as in a fresh clone.
    if (fate.check === "spoils" && command === "test")
      writeFiles(cwd, { [toy.INSTALLED_FILE]: toy.SPOILT });
    // Lint passes anything, so an engine that stopped at the first pass would land a fault.
    const outage = this.journal.isServiceDown ? toy.SERVICE_DOWN : undefined;
    const fault = command === "test" ? (toy.faultIn(files) ?? outage) : undefined;
    if (fault === toy.CLAIMED_TWICE) this.journal.count("broke only together");
    if (fault === toy.SERVICE_DOWN) this.journal.count("check without its service");
    if (fault !== undefined) return exited(1, fault);
    this.journal.passes.add(`${command} ${treeKey(files)}`);
    return exited(0);
  }

  /** Runs the tests on the old code that the engine's orders hold. */
  #prove({ spec, files }: Session): Report {
    if (toy.failingTest(files)) return { obstacle: "A test fails.", failsOnChange: true };
    const ordersFile = join(spec.cwd, dirname(PROVER_FILE), "orders.json");
    const { oldCode = {} }: Orders = JSON.parse(readFileSync(ordersFile, "utf8"));
    const old = Object.entries({ ...files, ...oldCode }).map(([name, text]) => [name, text ?? ""]);
    const test = toy.failingTest(Object.fromEntries(old));
    if (test === undefined) return { passed: 1, onOldCode: { outcome: "passed" }, faults: [] };
    for (const [id, task] of this.journal.tasks)
      task.hasFailedWithoutCode ||= test === toy.testOfTask(id);
    const onOldCode = { outcome: "failed", cause: "assertion", test, isEvidence: true } as const;
    return { passed: 1, onOldCode, faults: [] };
  }
}
