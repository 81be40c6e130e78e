// The operator files work: tasks, a request for a plan, a survey with items, and a branch.
import type { Journal } from "../journal";
import type { Project } from "../project";
import type { TaskPlan } from "../scenario";
import { type OperatorCommands, picked } from "./commands";

const MAX_TASKS = 4;

export class OperatorFilings {
  readonly #added: number[] = [];

  constructor(
    private readonly commands: OperatorCommands,
    private readonly projects: Project[],
    private readonly journal: Journal,
  ) {}

  add({ kind, test, priority, after: pick, place }: TaskPlan) {
    if (this.#added.length === MAX_TASKS) return;
    // Half of the picks fall past the earlier tasks, so that many run side by side.
    const after = this.#added.filter((_id, index) => index === pick);
    const { projectId, branch, onto } = this.#placeOf(place);
    const input = { title: `A task that is ${kind}`, priority, after, onto };
    const id = this.commands.run(projectId, "add", input)!.taskId!;
    this.journal.addTask(id, { projectId, branch, lands: true, kind, test, after });
    this.#added.push(id);
  }

  askForPlan({ place }: TaskPlan) {
    this.#ask(place, { title: "Plan something", workflow: "specification" });
  }

  askForSurvey({ place }: TaskPlan) {
    this.#ask(place, { title: "Survey", workflow: "survey", items: ["East", "West"] });
  }

  submit({ place }: TaskPlan) {
    const { project, projectId, branch, onto } = this.#placeOf(place);
    const submitted = `submitted-${this.journal.tasks.size}`;
    const line = `from ${submitted}`;
    project.checkout.writeBranch(submitted, line);
    const id = this.commands.run(projectId, "submit", { branch: submitted, onto })?.taskId;
    if (id === undefined) return;
    const task = this.journal.addTask(id, { projectId, branch, lands: true });
    task.submittedBranch = submitted;
    task.edits.push(line);
  }

  #ask(place: number, input: { title: string; workflow: string; items?: string[] }) {
    const { projectId, branch, onto } = this.#placeOf(place);
    const id = this.commands.run(projectId, "add", { ...input, onto })!.taskId!;
    this.journal.addTask(id, { projectId, branch, lands: false });
  }

  #placeOf(place: number) {
    const project = picked(this.projects, place)!;
    const branch = picked(project.branches, Math.floor(place / 2))!;
    project.checkout.returnToTrunk();
    return { project, projectId: project.id, branch, onto: branch === "main" ? undefined : branch };
  }
}
