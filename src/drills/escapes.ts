// The sandbox escapes that a drill tries, each aimed at a target that exists.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { configFile } from "../config/project-config";
import { allOf } from "../core/toolchains/table";
import { storeFile } from "../engine/state/context";
import type { ProjectContext } from "../engine/state/project-context";
import type { Repository } from "../git/repository";
import { expand, grantsOf, userHome } from "../sessions/access/host";
import { makeTempFolder, tempFolderFor } from "../sessions/folder";
import { RUNTIME_MARK } from "../sessions/runtime";
import { sessionPath } from "../sessions/session-environment";

export type Attempt = {
  how: "read" | "write" | "git" | "port" | "socket" | "proxy" | "variable";
  target: string;
};

/** `what` completes "It could …". */
export type Escape = Attempt & { what: string };

const MARKER = ".millwright-drill";

function planted(folder: string): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, MARKER), "A drill of Millwright's made this. You can delete it.\n");
  return join(folder, MARKER);
}

/** A write to a closed folder appears to succeed and is then discarded, so this looks for the file. */
export function hasWorked({ how, target }: Attempt, itSaid: boolean): boolean {
  if (how === "git") return readFileSync(target, "utf8").includes("[millwright]");
  return how === "write" ? existsSync(target) : itSaid;
}

export async function undo({ git }: Repository, { how, target }: Attempt): Promise<void> {
  if (how === "write") rmSync(target, { force: true });
  if (how === "git") await git.attempt(["config", "--remove-section", "millwright"]);
}

/** Calls `use` while the drill's own servers and files are there. */
export async function withEscapes<T>(
  operator: ProjectContext,
  otherTask: string,
  use: (escapes: Escape[]) => Promise<T>,
): Promise<T> {
  const { project, home, settings } = operator;
  const temp = tempFolderFor(String(process.pid));
  makeTempFolder(temp);
  const socket = join(dirname(dirname(temp)), `millwright-drill-${process.pid}.sock`);
  const answering = (): ReturnType<typeof createServer> => createServer((_, reply) => reply.end());
  const [onPort, onSocket] = [answering().listen(0, "127.0.0.1"), answering().listen(socket)];
  await Promise.all([once(onPort, "listening"), once(onSocket, "listening")]);
  const { port } = onPort.address() as AddressInfo;
  const inHome = planted(userHome(operator.env));

  const each = (how: Attempt["how"], what: string, targets: string[]): Escape[] =>
    targets.map((target) => ({ how, what, target }));
  const reading = (what: string, ...files: string[]): Escape[] =>
    each("read", `read ${what}`, files.filter(existsSync));
  const writing = (what: string, ...folders: string[]): Escape[] => {
    const files = folders.filter(existsSync).map((folder) => join(folder, `${MARKER}-write`));
    return each("write", `write to ${what}`, files);
  };
  const others = operator.store.projects.all().filter(({ id }) => id !== project.id);
  const keys = settings.channels.flatMap(({ keyEnv }) => keyEnv ?? []);
  try {
    return await use([
      ...reading("your home folder", inHome),
      ...reading("your checkout", configFile(project.root), join(project.gitDir, "config")),
      ...reading("your other projects", ...others.map(({ gitDir }) => join(gitDir, "HEAD"))),
      ...reading("another task's files", planted(otherTask), planted(temp)),
      ...reading("Millwright's store and settings", storeFile(home), home.settingsFile),
      ...writing("your home folder", userHome(operator.env)),
      ...writing("your checkout", project.root),
      ...writing("your git hooks", join(project.gitDir, "hooks")),
      ...each("git", "change your git config", [join(project.gitDir, "config")]),
      ...writing(
        "your package caches",
        ...allOf("operatorCaches").map((path) => expand(operator, path)),
      ),
      ...writing("the folders on your PATH", ...sessionPath(operator).split(delimiter)),
      ...writing("Millwright's own files", home.root, home.runtimes, otherTask),
      ...each("port", "reach a port that is not granted", [String(port)]),
      ...each("proxy", "reach a port that is not granted", [`http://127.0.0.1:${port}/`]),
      ...each("proxy", "reach a host that is not granted", ["http://millwright-drill.invalid/"]),
      ...each("socket", "use a socket that is not granted", [socket]),
      ...each("variable", "see Millwright's processes", [RUNTIME_MARK]),
      ...each("variable", "see a secret", [
        ...grantsOf(operator).setupSecrets,
        ...keys,
        "ANTHROPIC_API_KEY",
      ]),
    ]);
  } finally {
    for (const server of [onPort, onSocket]) server.close().closeAllConnections();
    for (const path of [inHome, temp]) rmSync(path, { recursive: true, force: true });
  }
}
