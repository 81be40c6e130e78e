// Reads what the sandbox denied out of a program's output and the proxy's log.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, normalize } from "node:path";
import { type Denial, JVM_ATTACH_FAILED, OWN_SOCKETS, TRUSTD } from "../../core/decisions/access";
import { coversHost } from "../../core/decisions/grants";
import { serverIn } from "../../core/services/wanted";
import { clip } from "../../core/text";
import { isWithin, real } from "../../system/paths";
import type { Confinement } from "../spec";

const LOOPBACK = String.raw`(?:127\.0\.0\.1|localhost|\[?::1\]?)`;
const REFUSED_BY_PROXY = /deny network-outbound ([\w.-]+|\[?::1\]?):(\d+)/;
const REFUSED_CONNECTION = /ECONNREFUSED|connection refused|(?:failed to|couldn't) connect/i;
const LOOPBACK_PORT = new RegExp(String.raw`${LOOPBACK}(?::|.{0,24}?\bport[ =])(\d+)`);
const READ_ONLY = /EROFS|read-only file system/i;
/** What a refused socket gives, and on macOS a refused read or write too. */
const NOT_PERMITTED = /EPERM|operation not permitted/i;
const MISSING = /ENOENT|no such file|cannot find|not found|does not exist|can't (?:open|cd)/i;
const SOCKET_WORDS = /socket|\.sock\b|\b(?:listen|connect) EPERM/i;
const PATH = /['"‘`](\/[^'"’`]+)['"’`]|(?:^|[\s(])(\/[^:'"]*[^\s:'",.)])/g;
/** Characters that the sandbox would read as a pattern, or a terminal as a command. */
const UNGRANTABLE = /[*?[\]\p{C}]/u;
const MAX_LINE_LENGTH = 1000;
export const MAX_DENIALS = 8;

/**
 * Only the proxy's denials are certain: the kernel's are known only from the program's own error messages. So
 * this runs outside the sandbox, and checks that the denied thing exists.
 */
export function findDenials(output: string, confinement: Confinement): Denial[] {
  const denials = new Map<string, Denial>();
  // Python names the call on the line above its error.
  const lines = output.replaceAll(/\n(?: *[~^]+\n)?(?=PermissionError)/g, " ").split("\n");
  const databases = new Set<string>();
  for (const line of lines.map((whole) => clip(whole, MAX_LINE_LENGTH))) {
    const denial = denialIn(line, confinement);
    if (!denial || UNGRANTABLE.test(denial.subject)) continue;
    denials.set(JSON.stringify(denial), denial);
    if (["ports", "sockets"].includes(denial.grant) && serverIn(line))
      databases.add(JSON.stringify(denial));
  }
  // The operator's own database is never offered: a change that is later rejected could migrate it.
  for (const key of databases) denials.delete(key);
  return byFolder([...denials.values()], confinement).slice(0, MAX_DENIALS);
}

/** Several files of one folder are one question. */
function byFolder(denials: Denial[], { closed }: Confinement): Denial[] {
  const folderOf = ({ grant, subject }: Denial): string | undefined =>
    grant === "read" && !closed.includes(dirname(subject)) ? dirname(subject) : undefined;
  return denials.flatMap((denial) => {
    const subject = folderOf(denial);
    const [first, second] = denials.filter((other) => folderOf(other) === subject);
    if (subject === undefined || !second) return denial;
    return denial === first ? { ...denial, subject } : [];
  });
}

/** Where a write was refused, whether or not a grant could allow it. */
export function refusedWrite(output: string): "git" | "elsewhere" | undefined {
  const lines = output
    .split("\n")
    .filter((line) => READ_ONLY.test(line) || NOT_PERMITTED.test(line));
  if (lines.some((line) => /[/ ']\.git\b(?![\w-])/.test(line))) return "git";
  return lines.some((line) => READ_ONLY.test(line)) ? "elsewhere" : undefined;
}

function denialIn(line: string, confinement: Confinement): Denial | undefined {
  if (process.platform === "darwin" && line.includes("OSStatus -26276"))
    return confinement.sockets.includes(TRUSTD) ? undefined : { grant: "sockets", subject: TRUSTD };
  const ownSockets =
    confinement.sockets.length > 0
      ? undefined
      : ({ grant: "sockets", subject: OWN_SOCKETS } as const);
  if (JVM_ATTACH_FAILED.test(line)) return ownSockets;
  const [, host, hostPort] = REFUSED_BY_PROXY.exec(line) ?? [];
  if (host && !new RegExp(`^${LOOPBACK}$`).test(host))
    return coversHost(confinement.hosts, host) ? undefined : { grant: "hosts", subject: host };
  const port = hostPort ?? (REFUSED_CONNECTION.test(line) && LOOPBACK_PORT.exec(line)?.[1]);
  if (port) {
    const isHidden = isListening(Number(port)) && !confinement.ports.includes(Number(port));
    return isHidden ? { grant: "ports", subject: String(Number(port)) } : undefined;
  }
  const isForbidden = NOT_PERMITTED.test(line);
  const isReadOnly = READ_ONLY.test(line);
  if (!(isForbidden || isReadOnly || MISSING.test(line) || REFUSED_CONNECTION.test(line)))
    return undefined;

  const path = pathIn(line);
  if (path !== undefined && isSocket(path) && !isWithin(real(path), confinement.writable))
    return isWithin(path, confinement.sockets) ? undefined : { grant: "sockets", subject: path };
  if (isForbidden && SOCKET_WORDS.test(line)) return ownSockets;
  if (path === undefined) return undefined;
  const isWrite = isReadOnly || (isForbidden && process.platform === "darwin");
  const read = isReadOnly ? undefined : readDenial(path, confinement);
  return read ?? (isWrite ? writeDenial(path, line, confinement) : undefined);
}

function readDenial(named: string, confinement: Confinement): Denial | undefined {
  const { closed, readable, writable, unreadable, neverAsked } = confinement;
  // A link in the worktree may lead into a closed folder.
  const path = real(named);
  const isSettled = isWithin(path, [...readable, ...writable, ...unreadable, ...neverAsked]);
  const isClosed = existsSync(path) && isWithin(path, closed) && !closed.includes(path);
  return isClosed && !isSettled ? { grant: "read", subject: path } : undefined;
}

/** A grant makes a folder where there is nothing, so for a new file it names the folder above. */
function writeDenial(path: string, line: string, confinement: Confinement): Denial | undefined {
  const { closed, readable, writable, readOnly, unreadable, neverAsked } = confinement;
  // A generated name would be different next time.
  const isNewFolder = /mkdir|directory/i.test(line) && !/\d{3}|XXX/.test(basename(path));
  const isItself = existsSync(path) || (isNewFolder && !isTempFolder(dirname(path)));
  const subject = real(isItself ? path : dirname(path));
  const isSettled = isWithin(
    subject,
    [readable, writable, readOnly, unreadable, neverAsked].flat(),
  );
  const isTooWide = subject === dirname(subject) || closed.includes(subject);
  return isSettled || isTooWide ? undefined : { grant: "write", subject };
}

/** Anyone may make files in a folder with the sticky bit. */
function isTempFolder(path: string): boolean {
  return existsSync(path) && (statSync(path).mode & 0o1000) !== 0;
}

function isSocket(path: string): boolean {
  return existsSync(path) && statSync(path).isSocket();
}

/** 0A is the kernel's code for listening. Only Linux hides ports. */
function isListening(port: number): boolean {
  const row = new RegExp(`:${port.toString(16).padStart(4, "0")} 0+:0000 0A`, "i");
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].filter(existsSync);
  return tables.some((table) => row.test(readFileSync(table, "utf8")));
}

/** GNU tools spell a name in escaped pieces when the locale lacks its letters. */
function unescaped(line: string): string {
  return line.replaceAll(/'\$'((?:\\[0-7]{3})+)'(')?/g, (_, escapes: string, reopened?: string) => {
    const bytes = escapes
      .split("\\")
      .slice(1)
      .map((octal) => Number.parseInt(octal, 8));
    return Buffer.from(bytes).toString() + (reopened ? "" : "'");
  });
}

/** The last one, since a message often opens with the path of the program that prints it. */
function pathIn(line: string): string | undefined {
  const last = [
    ...unescaped(line)
      .replace(/^\S+: /, "")
      .matchAll(PATH),
  ].at(-1);
  const path = last?.[1] ?? last?.[2];
  return path && normalize(path);
}
