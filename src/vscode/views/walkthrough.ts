// Ticks the walkthrough's steps. The editor ticks only what comes true after it has loaded them.
// In package.json they wait for an event that never comes, lest a click on a button tick them.
import * as vscode from "vscode";
import { lastLookMs } from "../../engine/api/views/scorecard";
import type { Workspace } from "../state/workspace";

const WALKTHROUGH = "millwright.millwright#start";

/** A landed change shows that the machine has all that the doctor would look for. */
function stepsDone({ projects, tasks }: Workspace): string[] {
  const hasLanded = tasks.some(({ task }) => task.commit !== null);
  const steps = {
    "set-up": projects.some(({ view }) => view.config.isSetUp),
    doctor: hasLanded,
    add: tasks.length > 0,
    land: hasLanded,
    scorecard: projects.some(({ context, id }) => lastLookMs(context.store, id) !== null),
  };
  return Object.entries(steps).flatMap(([step, isDone]) => (isDone ? step : []));
}

export class Walkthrough implements vscode.Disposable {
  readonly #ticked = new Set<string>();
  readonly #subscription: vscode.Disposable;

  constructor(private readonly workspace: Workspace) {
    this.#subscription = vscode.Disposable.from(
      workspace.onDidChange(() => this.#tick()),
      vscode.window.tabGroups.onDidChangeTabs(() => this.#tick()),
    );
  }

  /** Opens it twice: the first call makes the editor load walkthroughs, and may show its own. */
  async show(): Promise<void> {
    await vscode.commands.executeCommand("workbench.action.openWalkthrough", WALKTHROUGH);
    await vscode.commands.executeCommand("workbench.action.openWalkthrough", WALKTHROUGH);
    this.#ticked.clear();
    this.#tick();
  }

  dispose(): void {
    this.#subscription.dispose();
  }

  /** The editor refuses a step that it has not loaded yet, which is then tried at the next change. */
  #tick(): void {
    for (const step of stepsDone(this.workspace).filter((one) => !this.#ticked.has(one)))
      vscode.commands.executeCommand("welcome.markStepComplete", `${WALKTHROUGH}#${step}`).then(
        () => this.#ticked.add(step),
        () => undefined,
      );
  }
}
