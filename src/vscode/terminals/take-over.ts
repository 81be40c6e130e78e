// The terminals that run something in a task that is taken over. They close when it is handed back.
import * as vscode from "vscode";
import type { Launchable } from "../../engine/work/take-over/programs";
import type { Program } from "../../engine/work/take-over/worktree";
import type { TaskRef } from "../state/project";
import type { Workspace } from "../state/workspace";

const looks: Record<Program, { name: string; icon: string }> = {
  claude: { name: "Claude Code", icon: "person" },
  app: { name: "App", icon: "play" },
};

type Run = { ref: TaskRef; program: Program };

function isHeld({ project, task }: TaskRef): boolean {
  return project.task(task.id)?.task.topic === "takenOver";
}

/** A generic hint, since the terminal closes with its program and the real error is lost. */
const FAILED =
  'Claude Code failed. If it has never been started by hand here, run "claude" once to set it up.';

async function offerHandBack(ref: TaskRef, { exitStatus }: vscode.Terminal): Promise<void> {
  const ending = exitStatus?.code ? FAILED : "Claude Code has ended.";
  const text = `${ending} #${ref.task.id} is still yours, and its edits are kept.`;
  const choices = [
    { title: "Hand Back", command: "millwright.handBack" },
    { title: "Open Again", command: "millwright.takeOver" },
  ];
  const choice = await vscode.window.showInformationMessage(text, ...choices);
  if (choice) await vscode.commands.executeCommand(choice.command, ref);
}

export class TakeOverTerminals implements vscode.Disposable {
  readonly #runs = new Map<vscode.Terminal, Run>();
  readonly #subscription: vscode.Disposable;

  constructor(workspace: Workspace) {
    this.#subscription = vscode.Disposable.from(
      workspace.onDidChange(() => {
        for (const [terminal, { ref }] of this.#runs) if (!isHeld(ref)) terminal.dispose();
      }),
      vscode.window.onDidCloseTerminal((terminal) => {
        const run = this.#runs.get(terminal);
        this.#runs.delete(terminal);
        if (run?.program === "claude" && isHeld(run.ref)) void offerHandBack(run.ref, terminal);
      }),
    );
  }

  find({ project, task }: TaskRef, program: Program): vscode.Terminal | undefined {
    const isIt = ({ ref, program: own }: Run): boolean =>
      ref.project === project && ref.task.id === task.id && own === program;
    return [...this.#runs].find(([, run]) => isIt(run))?.[0];
  }

  open(ref: TaskRef, program: Program, { file, args, env, cwd }: Launchable): void {
    const terminal = vscode.window.createTerminal({
      name: `#${ref.task.id} ${looks[program].name}`,
      iconPath: new vscode.ThemeIcon(looks[program].icon),
      shellPath: file,
      shellArgs: args,
      cwd,
      env,
      strictEnv: true,
      // The editor stores a persistent terminal's environment, which includes a channel's key.
      isTransient: true,
      // Extensions that type into each new terminal, to activate a venv, pass over a hidden one.
      hideFromUser: true,
    });
    this.#runs.set(terminal, { ref, program });
    terminal.show();
  }

  dispose(): void {
    this.#subscription.dispose();
    for (const terminal of this.#runs.keys()) terminal.dispose();
  }
}
