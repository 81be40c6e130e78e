import * as vscode from "vscode";
import { cliFile } from "../../system/installation";
import { type AgentAtWork, sessionsOf, TERMINAL_MARK } from "../../engine/api/views/activity";
import type { Project } from "../state/project";
import { inert } from "../state/text";
import type { Workspace } from "../state/workspace";

const MAX_REMEMBERED = 100;
const DISMISSED = "dismissedSessions";

type Watch = {
  terminal: vscode.Terminal;
  project: Project;
  taskId: number;
  sessionId: number;
  wasAskedFor: boolean;
  hasStarted: boolean;
};

function keyOf(project: Project, session: AgentAtWork): string {
  return `${project.key}:${session.id}`;
}

function isAtWork({ project, taskId, sessionId }: Watch): boolean {
  return sessionsOf(project.context, taskId).some(({ id, isOpen }) => id === sessionId && isOpen);
}

function markOf({ creationOptions }: vscode.Terminal): string | undefined {
  return ("env" in creationOptions && creationOptions.env?.[TERMINAL_MARK]) || undefined;
}

function iconOf({ role, isOnWorker }: AgentAtWork): string {
  if (isOnWorker) return "remote";
  if (role === null) return "terminal";
  return role === "builder" ? "tools" : "eye";
}

function createTerminal(project: Project, session: AgentAtWork): vscode.Terminal {
  const { installation, home } = project.context;
  const cli = cliFile(installation);
  return vscode.window.createTerminal({
    name: inert(`#${session.taskId} ${session.activity}`),
    iconPath: new vscode.ThemeIcon(iconOf(session)),
    // The editor's own Node, so that the operator needs none installed.
    shellPath: process.execPath,
    shellArgs: [cli, "attach", String(session.taskId), "--session", String(session.id)],
    cwd: session.folder ?? project.root,
    env: {
      ...process.env,
      ELECTRON_RUN_AS_NODE: "1",
      MILLWRIGHT_HOME: home.root,
      [TERMINAL_MARK]: keyOf(project, session),
    },
    // Another extension's variables, such as a debugger's NODE_OPTIONS, are not meant for `attach`.
    strictEnv: true,
    isTransient: true,
  });
}

/** A terminal for each agent at work, and for any session that is asked for. Closing one only detaches. */
export class Terminals implements vscode.Disposable {
  /** By session, oldest first. */
  readonly #watches = new Map<string, Watch>();
  readonly #dismissed: Set<string>;
  readonly #subscription: vscode.Disposable;
  #hasRevealed = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly memory: vscode.Memento,
  ) {
    this.#dismissed = new Set(memory.get<string[]>(DISMISSED, []));
    this.#subscription = vscode.Disposable.from(
      workspace.onDidChange(() => this.#update()),
      vscode.window.onDidCloseTerminal((terminal) => this.#onClosed(terminal)),
    );
  }

  show(project: Project, session: AgentAtWork, preserveFocus: boolean): void {
    const watch = this.#watch(project, session);
    watch.wasAskedFor = true;
    watch.terminal.show(preserveFocus);
  }

  dispose(): void {
    this.#subscription.dispose();
    for (const { terminal } of this.#watches.values()) terminal.dispose();
  }

  #watch(project: Project, session: AgentAtWork): Watch {
    const key = keyOf(project, session);
    const known = this.#watches.get(key);
    if (known) return known;
    const terminal =
      vscode.window.terminals.find((open) => markOf(open) === key) ??
      createTerminal(project, session);
    const { taskId, id: sessionId } = session;
    const watch = { terminal, project, taskId, sessionId, wasAskedFor: false, hasStarted: false };
    this.#watches.set(key, watch);
    void terminal.processId.then(() => {
      watch.hasStarted = true;
      this.#update();
    });
    return watch;
  }

  #update(): void {
    const live = this.workspace.projects.flatMap((project) =>
      project.view.agents.map((session) => ({ project, session, key: keyOf(project, session) })),
    );
    const opensUnasked = vscode.workspace.getConfiguration("millwright").get("terminals.autoOpen");
    for (const { project, session, key } of opensUnasked ? live : []) {
      if (this.#watches.has(key) || this.#dismissed.has(key)) continue;
      // Revealing would hide a terminal in use, or reopen a panel that the operator has closed.
      const reveals = !this.#hasRevealed && vscode.window.terminals.length === 0;
      const { terminal } = this.#watch(project, session);
      if (reveals) terminal.show(true);
      this.#hasRevealed = true;
    }
    this.#closeEnded();
  }

  /**
   * Closes an ended terminal once another is there to take its place, so that the panel follows the
   * work without being revealed. Not sooner, because the panel hides itself if it has no terminal.
   */
  #closeEnded(): void {
    const started = [...this.#watches].filter(([, { hasStarted }]) => hasStarted);
    const ended = started.filter(([, watch]) => !isAtWork(watch));
    const replaced = ended.length < started.length ? ended : ended.slice(0, -1);
    for (const [key, { terminal, wasAskedFor }] of replaced) {
      const isInUse =
        terminal === vscode.window.activeTerminal &&
        (wasAskedFor || terminal.state.isInteractedWith);
      if (isInUse) continue;
      this.#watches.delete(key);
      terminal.dispose();
    }
  }

  #onClosed(terminal: vscode.Terminal): void {
    const key = markOf(terminal);
    if (key === undefined || this.#watches.get(key)?.terminal !== terminal) return;
    this.#watches.delete(key);
    this.#dismissed.add(key);
    // A reload closes terminals too, and those must come back.
    if (terminal.exitStatus?.reason !== vscode.TerminalExitReason.User) return;
    const earlier = this.memory.get<string[]>(DISMISSED, []).slice(-MAX_REMEMBERED);
    void this.memory.update(DISMISSED, [...earlier, key]);
  }
}
