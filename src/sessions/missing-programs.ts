// Finds the programs that a command calls and that a session would not find.
import { calledPrograms } from "../core/called-programs";
import type { Host } from "./access/host";
import { findProgram } from "./find-program";
import { environment } from "./session-environment";

export function missingPrograms(host: Host, commands: string[]): string[] {
  const { PATH } = environment(host);
  return [...new Set(commands.flatMap(calledPrograms))].filter((name) => !findProgram(name, PATH));
}
