// Linux can only refuse Unix sockets all together. To allow some, the sandbox hides the rest.
import { existsSync, readFileSync } from "node:fs";
import { isWithin, real } from "../../system/paths";

/** Closed whole, since a server that starts later makes its socket in one of these. */
export function socketFolders(): string[] {
  const usual = process.platform === "linux" ? ["/run", "/var/run", "/tmp", "/var/tmp"] : [];
  return [...new Set(usual.filter(existsSync).map(real))];
}

/** Abstract sockets need no hiding: the sandbox's network is its own. */
export function placesOfOtherSockets(granted: string[], writable: string[]): string[] {
  const folders = socketFolders();
  const table = readFileSync("/proc/net/unix", "utf8");
  const bound = [...table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(([, path = ""]) => real(path));
  const others = bound.filter(
    (path) =>
      (!isWithin(path, folders) || isWithin(path, writable)) && !isWithin(path, granted.map(real)),
  );
  return [...folders, ...new Set(others)];
}
