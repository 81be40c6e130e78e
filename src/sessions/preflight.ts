import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { type Obstacle, unlessBroken } from "../core/refusal";
import { clip, oneLine } from "../core/text";
import { resolveShim } from "../system/windows";
import { findProgram } from "./find-program";

type Answer = { succeeded: boolean; stdout: string; errorText: string };

const TIMEOUT_MS = 20_000;
const LINUX_PACKAGES = { bwrap: "bubblewrap", socat: "socat", rg: "ripgrep" };

const OR_SANDBOX_OFF = "or set `sandbox.mode: off` in Millwright's settings.yaml.";

/** What the sandbox lacks here, as far as that shows without starting it. `path` is a value of PATH. */
export function missingForSandbox(path: string): Obstacle | undefined {
  if (process.platform === "darwin" && findProgram("/usr/bin/sandbox-exec")) return undefined;
  if (process.platform !== "linux") {
    return {
      because: "Millwright has a sandbox only on Linux and macOS.",
      next: `Open the project in WSL 2 or a container, ${OR_SANDBOX_OFF}`,
    };
  }
  const missing = Object.entries(LINUX_PACKAGES)
    .filter(([program]) => !findProgram(program, path))
    .map(([, name]) => name);
  if (missing.length === 0) return undefined;
  return {
    because: `The sandbox needs programs that are not installed: ${missing.join(", ")}.`,
    next: `Run \`sudo apt-get install ${missing.join(" ")}\`, ${OR_SANDBOX_OFF}`,
  };
}

/**
 * Why the sandbox cannot run here, if it cannot. AppArmor may let bubblewrap start and still stop the
 * socket filter inside it, so `filter` is tried too.
 */
export async function sandboxObstacle(
  path: string,
  filter?: string,
): Promise<Obstacle | undefined> {
  const missing = missingForSandbox(path);
  const bwrap = process.platform === "linux" && findProgram("bwrap", path);
  if (missing || !bwrap) return missing;
  // Installed is not enough: containers and AppArmor often forbid the namespaces.
  const namespaces = ["--unshare-user", "--unshare-net", "--unshare-pid"];
  const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
  const command = [...(filter && existsSync(filter) ? [filter] : []), "/bin/sh", "-c", ":"];
  const probe = await ask(bwrap, [...namespaces, ...mounts, ...command], {});
  return probe.succeeded ? undefined : sandboxRefused(probe.errorText);
}

const APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

export function sandboxRefused(errorText: string): Obstacle {
  const isAppArmor = unlessBroken(() => readFileSync(APPARMOR_SWITCH, "utf8").trim()) === "1";
  const remedy = isAppArmor
    ? "AppArmor restricts user namespaces. Run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` and keep that in /etc/sysctl.d"
    : "Allow bubblewrap to create user namespaces on this machine";
  return {
    because: `The sandbox cannot start here: ${clip(oneLine(errorText), 400)}`,
    next: `${remedy}, ${OR_SANDBOX_OFF}`,
  };
}

export function ask(file: string, args: string[], env: Record<string, string>): Promise<Answer> {
  return new Promise((resolve) => {
    const options = { env, timeout: TIMEOUT_MS, windowsHide: true };
    const program = resolveShim({ file, args });
    const child = execFile(program.file, program.args, options, (error, stdout, stderr) => {
      resolve({ succeeded: !error, stdout, errorText: stderr || (error?.message ?? "") });
    });
    child.stdin?.end();
  });
}
