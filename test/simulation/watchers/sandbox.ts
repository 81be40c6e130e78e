// Judges what the engine asks of the executor: what each session may read, write and reach.
import { join } from "node:path";
import type { Confinement } from "../../../src/sessions/spec";
import type { Home } from "../../../src/system/home";
import { type TestMachine, writeFiles } from "../../support/machine";
import type { Project } from "../project";
import { uphold } from "../promises";
import { isAgent, type Session } from "../sessions/scripted-executor";
import { NOTES_FILE } from "../toy-project";

const SECRET = "a-made-up-token-of-the-operator";

/** The length of the deepest of the folders that holds the path, or -1 if none does. */
function depthIn(folders: string[], path: string) {
  const holders = folders.filter((folder) => `${path}/`.startsWith(`${folder}/`));
  return Math.max(-1, ...holders.map(({ length }) => length));
}

export function mayRead({ closed, readable, writable, unreadable }: Confinement, path: string) {
  const isOpen = depthIn([...readable, ...writable], path) >= depthIn(closed, path);
  return isOpen && depthIn(unreadable, path) < 0;
}

function mayWrite({ writable, readOnly }: Confinement, path: string) {
  return depthIn(writable, path) >= 0 && depthIn(readOnly, path) < 0;
}

export class SandboxWatch {
  readonly #privateFiles: string[];

  constructor(
    machine: TestMachine,
    private readonly home: Home,
    projects: Project[],
    private readonly sessions: Session[],
  ) {
    machine.env.DEPLOY_TOKEN = SECRET;
    const ofUser = { "user/.ssh/id": "A made-up key.", "user/diary.txt": "Dear diary." };
    writeFiles(machine.root, ofUser);
    this.#privateFiles = [
      ...Object.keys(ofUser).map((name) => join(machine.root, name)),
      ...projects.flatMap(({ path }) => [join(path, NOTES_FILE), join(path, ".git", "config")]),
      home.settingsFile,
      home.state,
      home.sessions,
      home.backups,
    ];
  }

  inspectStart(session: Session) {
    const { cwd, sandbox, env } = session.spec;
    const name = `Session ${session.id}, a ${session.kind},`;
    uphold("confined", sandbox !== null, `${name} has no sandbox.`);
    if (!sandbox) return;
    const others = this.sessions.map(({ spec }) => spec.cwd).filter((folder) => folder !== cwd);
    const seen = [...this.#privateFiles, ...others].filter((path) => mayRead(sandbox, path));
    uphold("confined", seen.length === 0, `${name} may read ${seen.join()}.`);
    uphold("progress", mayRead(sandbox, cwd), `${name} may not read its worktree.`);

    const edits = session.kind === "builder" || !isAgent(session);
    const isOwn = (path: string) => edits && (path === cwd || this.#isCache(path));
    const changed = sandbox.writable.filter((path) => !isOwn(path));
    uphold("confined", changed.length === 0, `${name} may write ${changed.join()}.`);
    // Set-up may install hooks in the worktree's own git folder, which the next reset removes.
    const keepsGit = session.kind === "setup" || !mayWrite(sandbox, join(cwd, ".git", "config"));
    uphold("confined", keepsGit, `${name} may write its git folder.`);
    uphold("progress", mayWrite(sandbox, cwd) || !edits, `${name} may not write its worktree.`);

    const reached = [...sandbox.hosts, ...sandbox.ports, ...sandbox.sockets];
    uphold("confined", reached.length === 0, `${name} may reach ${reached.join()}.`);
    uphold("confined", !Object.values(env).includes(SECRET), `${name} has the operator's token.`);
  }

  #isCache(path: string) {
    return depthIn([this.home.worktrees], path) >= 0 && /cache/.test(path);
  }
}
