import { clip } from "../../core/text";
import type { Confinement } from "../spec";

/** Something the sandbox refused, named by the grant that would allow it. */
export type Denial = { grant: "write" | "hosts" | "ports" | "sockets" | "git"; subject?: string };

const LOOPBACK = String.raw`(?:127\.0\.0\.1|localhost|\[?::1\]?)`;
const REFUSED_BY_PROXY = /deny network-outbound (\S+):(\d+)/;
const REFUSED_CONNECTION = /ECONNREFUSED|connection refused|(?:failed to|couldn't) connect/i;
const LOOPBACK_PORT = new RegExp(String.raw`${LOOPBACK}(?::|.{0,24}?\bport[ =])(\d+)`);
const READ_ONLY = /EROFS|read-only file system/i;
/** What a refused socket gives, and on macOS a refused write too. */
const NOT_PERMITTED = /EPERM|operation not permitted/i;
const SOCKET_WORDS = /socket|\.sock\b|\b(?:listen|connect) EPERM/i;
const PATH = /['"‘`](\/[^'"’`]+)['"’`]|(?:^|[\s(])(\/[^:'"]*[^\s:'",.)])/g;
const LONGEST_LINE = 1000;
const MOST_DENIALS = 4;

/**
 * Reads denials out of a program's output and the proxy's log. Only the proxy's are certain: the
 * kernel tells nobody but the program, which reports them in its own words.
 */
export function findDenials(output: string, confinement: Confinement): Denial[] {
  const denials = new Map<string, Denial>();
  for (const line of output.split("\n")) {
    const denial = denialIn(clip(line, LONGEST_LINE));
    if (denial && !isGranted(denial, confinement)) denials.set(JSON.stringify(denial), denial);
  }
  const all = [...denials.values()];
  const isNamed = (grant: string): boolean => all.some((d) => d.grant === grant && d.subject);
  return all.filter(({ grant, subject }) => subject || !isNamed(grant)).slice(0, MOST_DENIALS);
}

function denialIn(line: string): Denial | undefined {
  const [, host, port] = REFUSED_BY_PROXY.exec(line) ?? [];
  if (host) {
    const isLoopback = new RegExp(`^${LOOPBACK}$`).test(host);
    return isLoopback ? { grant: "ports", subject: port } : { grant: "hosts", subject: host };
  }
  if (REFUSED_CONNECTION.test(line)) {
    const subject = LOOPBACK_PORT.exec(line)?.[1];
    if (subject && process.platform === "linux") return { grant: "ports", subject };
  }
  const isForbidden = NOT_PERMITTED.test(line);
  if (isForbidden && SOCKET_WORDS.test(line)) return { grant: "sockets", subject: pathIn(line) };
  if (READ_ONLY.test(line) || (isForbidden && process.platform === "darwin")) {
    const subject = pathIn(line);
    return /[/ ']\.git\b(?![\w-])/.test(line) ? { grant: "git" } : { grant: "write", subject };
  }
  return undefined;
}

/** The last one, since a message often opens with the path of the program that prints it. */
function pathIn(line: string): string | undefined {
  // GNU tools spell a name in escaped pieces when the locale lacks its letters.
  if (line.includes("$'")) return undefined;
  const last = [...line.replace(/^\S+: /, "").matchAll(PATH)].at(-1);
  return last?.[1] ?? last?.[2];
}

function isGranted({ grant, subject }: Denial, { ports, sockets }: Confinement): boolean {
  if (grant === "ports") return ports.includes(Number(subject));
  return grant === "sockets" && process.platform === "linux" && sockets.length > 0;
}

/** What the operator can do about the denials. */
export function grantHint(denials: Denial[]): string | null {
  return denials.length === 0 ? null : denials.map(hintFor).join(" ");
}

function hintFor({ grant, subject }: Denial): string {
  const add = (what: string): string =>
    `add ${subject ?? what} to ${grant} under this project's sandbox.grants in Millwright's settings.yaml.`;
  switch (grant) {
    case "hosts":
      return `The sandbox refused a host. To allow it, ${add("the host")}`;
    case "ports":
      return `The sandbox hides this machine's local ports. If a server is meant, ${add("its port")}`;
    case "sockets":
      return `The sandbox refused a Unix socket. To allow it, ${add("its path")}`;
    case "write":
      return `The sandbox refused a write. To allow it, ${add("the folder")}`;
    case "git":
      return "The sandbox keeps git's own files read-only, and no grant opens them. Leave that step out of the command.";
  }
}
