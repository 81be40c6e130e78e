// What a terminal runs to serve the application of a task that is taken over.
import { join } from "node:path";
import { type StoredSpec, tempFolderFor } from "../folder";
import { SESSION_MARK } from "../cleanup";
import { afterServices } from "../services/prelude";
import type { SessionSpec, ShellWork } from "../spec";
import type { Program } from "../supervisor/child";

export type AppSpec = StoredSpec & { work: ShellWork };

/** The terminal stays open after the app ends, so that its last output can be read. */
const RUN_AND_STAY = 'trap : INT; "$@"; echo "It ended with code $?. Enter closes this."; read _';

/** A temporary folder is named by a token's end, which the app's token shares with Claude Code's. */
export const appTemp = (token: string): string => `${tempFolderFor(token)}-app`;

/** `env` holds the port. */
export function appProgram(runtime: string, spec: SessionSpec & { work: ShellWork }): Program {
  const { command } = spec.work;
  const env = { ...spec.env, [SESSION_MARK]: spec.token };
  const staying = (...words: string[]): string[] => ["-c", RUN_AND_STAY, "sh", ...words];
  if (spec.sandbox) {
    const whole: AppSpec = { ...spec, temp: appTemp(spec.token) };
    const args = staying(process.execPath, join(runtime, "bin", "app.js"), "outside");
    // The project's `env` could have Node load the worktree's code, so only the sandbox gets it.
    const own = { [SESSION_MARK]: spec.token, MILLWRIGHT_APP: JSON.stringify(whole) };
    return { file: "/bin/sh", args, env: { ...own, ELECTRON_RUN_AS_NODE: "1" } };
  }
  if (process.platform !== "win32") {
    const setting = { spec: { ...spec, temp: appTemp(spec.token) }, secretNames: [] };
    const shell = { file: "/bin/sh", args: ["-c", command], env };
    const { file, args } = afterServices(shell, setting, join(runtime, "bin"));
    return { file: "/bin/sh", args: staying(file, ...args), env };
  }
  const line = command.replaceAll("$PORT", spec.env.PORT ?? "");
  return { file: "cmd.exe", args: ["/d", "/k", line], env };
}
