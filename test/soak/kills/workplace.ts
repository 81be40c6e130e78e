// The project that the killed engines work on, and what must be true of it at the end.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { TaskSummary } from "../../../src/engine/api/views/tasks";
import { type Repo, type TestMachine, writeFiles } from "../../support/machine";
import { AGENT, CHECK, WHOLE_FILE } from "./scripts";

const UNCOMMITTED = {
  "staged.txt": "staged by the operator\n",
  "edited.txt": "edited by the operator\n",
  "untracked.txt": "only the operator has this\n",
};

export class Workplace {
  readonly repo: Repo;
  readonly #status: string;

  constructor(machine: TestMachine) {
    writeFiles(machine.root, { "agent.sh": AGENT });
    this.repo = machine.repo("project", { "check.sh": CHECK, "staged.txt": "", "edited.txt": "" });
    const command = ["sh", join(machine.root, "agent.sh")];
    machine.settings({
      channels: { script: { runner: "command", command } },
      models: { script: { channel: "script", id: "script" } },
    });
    this.repo.configure({ checks: { test: "sh check.sh" } });
    this.repo.write(UNCOMMITTED);
    this.repo.git("add", "staged.txt");
    this.#status = this.repo.git("status", "--porcelain");
  }

  /** `printed` has the lines of every agent and check. */
  verify(tasks: TaskSummary[], printed: string[]) {
    this.#verifyLandings(tasks);
    this.#verifyAgents(tasks, printed);
    this.#verifyTrunk(printed);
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

  #verifyAgents(tasks: TaskSummary[], printed: string[]) {
    for (const { id } of tasks) {
      const noted = printed.filter((entry) => entry.endsWith(` ${id}`));
      const once = ["start builder", "end builder", "start reviewer", "end reviewer"];
      const expected = once.map((entry) => `${entry} ${id}`);
      assert.deepEqual(noted, expected, `An agent of #${id} ran twice or was cut short.`);
    }
  }

  /** The reflog has every tree that trunk has ever been at. */
  #verifyTrunk(printed: string[]) {
    const trees = this.repo.git("log", "--walk-reflogs", "--format=%T", "main").split("\n");
    const unchecked = trees.filter((tree) => !printed.includes(`passed ${tree}`));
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
