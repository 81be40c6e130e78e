// The project that the killed engines work on, and what must be true of it at the end.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import type { TaskSummary } from "../../src/engine/api/views/tasks";
import { type Repo, type TestMachine, writeFiles } from "../support/machine";
import { AGENT, CHECK, WHOLE_FILE } from "./scripts";

const UNCOMMITTED = {
  "staged.txt": "staged by the operator\n",
  "edited.txt": "edited by the operator\n",
  "untracked.txt": "only the operator has this\n",
};

export class Workplace {
  readonly repo: Repo;
  readonly #ledger: string;
  readonly #status: string;

  constructor(machine: TestMachine) {
    this.#ledger = join(machine.root, "ledger");
    writeFiles(machine.root, { "agent.sh": AGENT, ledger: "" });
    const command = ["sh", join(machine.root, "agent.sh"), this.#ledger];
    machine.settings({
      sandbox: { mode: "off" },
      channels: { script: { runner: "command", command } },
      models: { script: { channel: "script", id: "script" } },
    });
    this.repo = machine.repo("project", { "check.sh": CHECK, "staged.txt": "", "edited.txt": "" });
    this.repo.configure({ checks: { test: quote(["sh", "check.sh", this.#ledger]) } });
    this.repo.write(UNCOMMITTED);
    this.repo.git("add", "staged.txt");
    this.#status = this.repo.git("status", "--porcelain");
  }

  verify(tasks: TaskSummary[]) {
    const ledger = readFileSync(this.#ledger, "utf8").split("\n");
    this.#verifyLandings(tasks);
    this.#verifyAgents(tasks, ledger);
    this.#verifyTrunk(ledger);
    this.#verifyCheckout();
  }

  #verifyLandings(tasks: TaskSummary[]) {
    for (const { id, state, reason } of tasks) assert.equal(state, "done", `#${id}: ${reason}`);
    const format = "--format=%(trailers:key=Millwright-Task,valueonly)";
    const trailers = this.repo.git("log", format, "main").split("\n").filter(Boolean);
    const landed = trailers.map(Number).toSorted((a, b) => a - b);
    const added = tasks.map(({ id }) => id);
    assert.deepEqual(landed, added, "Every task lands exactly once.");
    for (const id of added) assert.equal(this.repo.read(`task-${id}.txt`), WHOLE_FILE);
  }

  #verifyAgents(tasks: TaskSummary[], ledger: string[]) {
    for (const { id } of tasks) {
      const noted = ledger.filter((entry) => entry.endsWith(` ${id}`));
      const once = ["start builder", "end builder", "start reviewer", "end reviewer"];
      const expected = once.map((entry) => `${entry} ${id}`);
      assert.deepEqual(noted, expected, `An agent of #${id} ran twice or was cut short.`);
    }
  }

  /** The reflog has every tree that trunk has ever been at. */
  #verifyTrunk(ledger: string[]) {
    const trees = this.repo.git("log", "--walk-reflogs", "--format=%T", "main").split("\n");
    const unchecked = trees.filter((tree) => !ledger.includes(`passed ${tree}`));
    assert.deepEqual(unchecked, [], "Trunk moves only to a tree that passed.");
    this.repo.git("fsck", "--no-dangling");
  }

  #verifyCheckout() {
    for (const [name, text] of Object.entries(UNCOMMITTED)) {
      assert.equal(this.repo.read(name), text);
    }
    assert.equal(this.repo.git("status", "--porcelain"), this.#status);
    assert.equal(
      this.repo.git("branch", "--format=%(HEAD) %(refname:short)"),
      "* main\n  millwright/work",
    );
    assert.equal(this.repo.git("stash", "list"), "");
  }
}
