// The `millwright` command for people who have only the extension. It runs on the editor's own Node.
import { chmodSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Refusal, unlessBroken } from "../core/refusal";
import type { HomeContext } from "../engine/state/context";
import { userHome } from "../sessions/access/host";
import { writeAtomically } from "../system/atomic-write";
import type { Home } from "../system/home";
import { cliFile } from "../system/installation";
import { commandLine } from "../system/processes";

type Host = Pick<HomeContext, "env" | "home" | "installation">;

/** Only a file that says this is ever replaced or removed. */
export const WRITTEN_BY_US = "Written by Millwright";

const isWindows = process.platform === "win32";
const NAME = isWindows ? "millwright.cmd" : "millwright";

export function isOurs(file: string): boolean {
  return unlessBroken(() => readFileSync(file, "utf8"))?.includes(WRITTEN_BY_US) === true;
}

/** Throws a refusal if something else is there. */
export function writeOwnFile(file: string, text: string, mode = 0o644): void {
  if (existsSync(file) && !isOurs(file))
    throw new Refusal(`${file} exists, and is not Millwright's.`, "Remove it, then try again.");
  mkdirSync(dirname(file), { recursive: true });
  writeAtomically(file, text);
  chmodSync(file, mode);
}

function writeScript(file: string, ...words: string[]): void {
  const line = commandLine(...words);
  const text = isWindows
    ? `@rem ${WRITTEN_BY_US}\r\n@setlocal\r\n@set ELECTRON_RUN_AS_NODE=1\r\n@${line} %*\r\n`
    : `#!/bin/sh\n# ${WRITTEN_BY_US}\nELECTRON_RUN_AS_NODE=1 exec ${line} "$@"\n`;
  writeOwnFile(file, text, 0o755);
}

const launcherFile = (home: Home): string => join(home.root, "bin", NAME);

/** The one file that names the installed version. The command and the service both start it. */
export function writeLauncher({ home, installation }: Host): string {
  writeScript(launcherFile(home), process.execPath, cliFile(installation));
  return launcherFile(home);
}

/** An update puts the extension in a new folder, and later deletes the old one. */
export function refreshLauncher(host: Host): void {
  if (existsSync(launcherFile(host.home))) writeLauncher(host);
}

export function commandFile(env: NodeJS.ProcessEnv): string {
  return isWindows
    ? join(env.LOCALAPPDATA ?? "", "Microsoft", "WindowsApps", NAME)
    : join(userHome(env), ".local", "bin", NAME);
}

/** Says what it did. Throws a refusal. */
export function installCommand(host: Host): string {
  const file = commandFile(host.env);
  writeScript(file, writeLauncher(host));
  const isFound = host.env.PATH?.split(delimiter).includes(dirname(file));
  const next = isFound ? 'Try "millwright status".' : `Add ${dirname(file)} to your PATH.`;
  return `Installed ${file}. ${next}`;
}
