import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { quote } from "shell-quote";
import { OWN_SOCKETS, TRUSTD } from "../../core/decisions/access";
import type { Bridge, Confinement } from "../spec";
import { placesOfOtherSockets } from "./sockets";

/** Claude Code's sandbox is built on the same library as ours, and takes the same two sections. */
type Policy = Pick<SandboxRuntimeConfig, "filesystem" | "network" | "enableWeakerNetworkIsolation">;

/** Millwright's own programs that run inside, such as the socket filter. */
const RUNTIME = join(__dirname, "..");

/** The library lets every sandbox write to the first. The second has the operator's own sessions' output. */
const CLAUDE_TEMPS = ["/tmp/claude", `/tmp/claude-${process.getuid?.()}`];

function bridgesOf({ ports, bridges = [] }: Confinement): Bridge[] {
  return [...ports.map((port) => ({ inside: port, outside: port })), ...bridges];
}

export function sandboxPolicy(confinement: Confinement, temp: string): Policy {
  const { closed, readable, writable, readOnly, unreadable, hosts } = confinement;
  const sockets = confinement.sockets.filter(
    (socket) => socket !== OWN_SOCKETS && socket !== TRUSTD,
  );
  const isUnfiltered =
    process.platform === "linux" && (confinement.sockets.length > 0 || !existsSync(SOCKET_FILTER));
  const shared = CLAUDE_TEMPS.filter(existsSync);
  return {
    ...(confinement.sockets.includes(TRUSTD) && { enableWeakerNetworkIsolation: true }),
    filesystem: {
      denyRead: [
        ...closed,
        ...unreadable,
        ...shared,
        dirname(temp),
        ...(isUnfiltered ? placesOfOtherSockets(sockets, writable) : []),
      ],
      allowRead: [...readable, ...sockets, RUNTIME],
      allowWrite: [...writable, temp],
      denyWrite: [...readOnly, ...shared],
    },
    network: {
      allowedDomains: [
        ...hosts,
        ...bridgesOf(confinement).map(({ outside }) => `127.0.0.1:${outside}`),
      ],
      deniedDomains: [],
      // macOS has no private loopback, so this lets a test serve on the shared one.
      allowLocalBinding: true,
      allowUnixSockets: [...sockets, temp],
      // Linux filters the system call and cannot see which socket is meant, so the others are hidden.
      allowAllUnixSockets: isUnfiltered,
    },
  };
}

/** Takes Unix sockets away from the program that it starts. */
const SOCKET_FILTER = join(RUNTIME, "seccomp", process.arch, "apply-seccomp");
/** Names the filter to a browser's driver. */
export const SOCKET_FILTER_VARIABLE = "MILLWRIGHT_SOCKET_FILTER";

/**
 * A browser's driver starts unfiltered, and filters the application itself. With no filter named
 * at all, the library would take from root the capability that the filter needs.
 */
export function socketFilterFor({ hasBrowser }: Confinement): string {
  return hasBrowser ? "/usr/bin/env" : SOCKET_FILTER;
}

/** Only what exists can be mounted, and a tool's cache does not until the tool has run once. */
export function createWritableFolders({ writable }: Confinement): void {
  for (const path of writable.filter((granted) => !existsSync(granted))) {
    try {
      mkdirSync(path, { recursive: true });
    } catch {
      // Then no program of this user could have written there either.
    }
  }
}

/** Shell lines that run inside the sandbox before each command. They suit bash and zsh. */
export function sandboxPrelude(confinement: Confinement): string[] {
  const { sockets, hasBrowser, prelude } = confinement;
  if (process.platform !== "linux") return prelude;
  const preloadShim = quote([`--require ${JSON.stringify(join(__dirname, "tsx-shim.js"))}`]);
  const filtersLater = hasBrowser && sockets.length === 0 && existsSync(SOCKET_FILTER);
  return [
    ...prelude,
    ...(filtersLater ? [`export ${SOCKET_FILTER_VARIABLE}=${quote([SOCKET_FILTER])}`] : []),
    ...(sockets.length > 0 ? [] : [`export NODE_OPTIONS=${preloadShim}" $NODE_OPTIONS"`]),
    // The library also lists the private ranges, to which only the proxy has a route.
    "export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1",
    // The library starts its relay to the proxy in the background, and does not wait for it.
    awaitListener('"${HTTP_PROXY##*:}"'),
    ...bridgesOf(confinement).flatMap((one) => [bridge(one), awaitListener(String(one.inside))]),
  ];
}

/** The sandbox has a loopback of its own. The only way out of it is through the proxy. */
function bridge(ports: Bridge): string {
  const readLogin = 'login="${HTTP_PROXY#*//}"; login="${login%@*}"';
  // The proxy checks only the password. The user name would need its URL escapes undone.
  const proxy = 'proxyport="${HTTP_PROXY##*:}",proxyauth="srt:${login##*:}"';
  const inside = `TCP4-LISTEN:${ports.inside},bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=128`;
  const outside = `PROXY:127.0.0.1:127.0.0.1:${ports.outside},${proxy},nodelay`;
  // In a subshell, so that a `wait` in the command does not wait for the bridge.
  return `(${readLogin}; socat ${inside} ${outside} </dev/null >/dev/null 2>&1 &)`;
}

/** Waits up to two seconds, and connects to nothing. 0A is the kernel's code for listening. */
function awaitListener(port: string): string {
  const isListening = `grep -qs "$(printf ':%04X 0*:0000 0A' ${port})" /proc/net/tcp /proc/net/tcp6`;
  return `(for try in $(seq 200); do ${isListening} && break; sleep 0.01; done)`;
}
