import { resolve } from "node:path";
import which from "which";

/** The absolute path of a program, given as a name on `path` or as a path from `cwd`. */
export function findProgram(program: string, path = "", cwd = "."): string | undefined {
  const wanted = /[/\\]/.test(program) ? resolve(cwd, program) : program;
  const found = which.sync(wanted, { path, nothrow: true });
  return found === null ? undefined : resolve(found);
}
