// The operator takes a task over, edits its worktree and hands it back.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Journal } from "../journal";
import type { Queues } from "../queues";
import { fileOfTask } from "../toy-project";
import type { OperatorCommands } from "./commands";

export class OperatorTakeOvers {
  constructor(
    private readonly commands: OperatorCommands,
    private readonly queues: Queues,
    private readonly journal: Journal,
  ) {}

  takeOver(pick: number) {
    const id = this.commands.pickAtWork("takeOver", pick);
    if (id === undefined || !this.commands.runOn("takeOver", { id })) return;
    this.journal.interrupt(id);
    this.journal.takeOvers++;
  }

  edit() {
    for (const { id, path } of this.queues.lent()) {
      const task = this.journal.task(id);
      const line = `by hand, ${this.journal.story.length}`;
      appendFileSync(join(path, fileOfTask(id)), `${line}\n`);
      task.edits.push(line);
      task.lentFolder = path;
      task.hasVote = false;
      this.journal.count("operator edits by hand", `#${id}`);
    }
  }

  handBack() {
    for (const id of this.queues.offering("handBack")) this.commands.runOn("handBack", { id });
  }
}
