import { mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Where everything lies in `MILLWRIGHT_HOME`. */
export type Home = {
  root: string;
  settingsFile: string;
  /** Holds the store and the engine's lock. No agent or check may read it. */
  state: string;
  /** Copies of the store, outside its folder so that they outlast it. No agent or check may read them. */
  backups: string;
  /** One folder per session, named by its id. No agent or check may read it. */
  sessions: string;
  signals: string;
  runtimes: string;
  worktrees: string;
};

export function defaultHomeRoot(env: NodeJS.ProcessEnv = process.env): string {
  return env.MILLWRIGHT_HOME || join(platformStateFolder(env), "millwright");
}

function platformStateFolder(env: NodeJS.ProcessEnv): string {
  if (process.platform === "win32") return env.LOCALAPPDATA || join(homedir(), "AppData", "Local");
  // Not "Application Support": the space in that path breaks many projects' own build scripts.
  return env.XDG_STATE_HOME || join(homedir(), ".local", "state");
}

export function openHome(path: string): Home {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const root = realpathSync(path);
  const folder = (name: string): string => {
    mkdirSync(join(root, name), { recursive: true, mode: 0o700 });
    return join(root, name);
  };
  return {
    root,
    settingsFile: join(root, "settings.yaml"),
    state: folder("state"),
    backups: join(root, "backups"),
    sessions: folder("sessions"),
    signals: folder("signals"),
    runtimes: folder("runtimes"),
    worktrees: folder("worktrees"),
  };
}
