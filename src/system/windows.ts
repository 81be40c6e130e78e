// Windows variants of commands and paths. None checks the platform, so they can be tested on any.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** The last line of a batch file that npm, pnpm or Yarn wrote, and the program that it passes on to. */
const SHIM_TARGET = /"%(?:dp0%|~dp0)\\([^"]+)"\s+%\*\s*$/m;

/**
 * Node will not start a `.cmd` file without a shell, and cmd.exe would mangle the quotes and line
 * breaks in an argument. So the program behind a package manager's shim is started in its place.
 */
export function resolveShim<Program extends { file: string; args: string[] }>(
  program: Program,
): Program {
  const { file, args } = program;
  if (!/\.cmd$/i.test(file)) return program;
  const script = readFileSync(file, "utf8");
  const [, behind] = SHIM_TARGET.exec(script) ?? [];
  if (behind === undefined) return program;
  const target = join(dirname(file), ...behind.split("\\"));
  if (/\.exe$/i.test(target)) return { ...program, file: target };
  return /\\node\.exe"/i.test(script)
    ? { ...program, file: "node", args: [target, ...args] }
    : program;
}

/** cmd.exe stops at the first line break, so a check would pass with its other lines never run. */
export function asOneCommand(script: string): string {
  const lines = script
    .replaceAll("^\n", "")
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => !/^($|::|@?rem(\s|$))/i.test(line));
  return lines.length > 1 ? lines.map((line) => `(${line})`).join(" && ") : (lines[0] ?? script);
}

/** `C:\Users\ada` as `/c/Users/ada`. A path with no drive stays as it is. */
export function inPosixForm(path: string): string {
  const [, drive, rest = ""] = /^([a-z]):([\\/].*)$/is.exec(path) ?? [];
  return drive === undefined ? path : `/${drive.toLowerCase()}${rest.replaceAll("\\", "/")}`;
}
