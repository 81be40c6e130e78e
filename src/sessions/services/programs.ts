// The program that a service needs, and where this machine has it.
import { existsSync, readdirSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { calledPrograms } from "../../core/called-programs";
import type { Obstacle } from "../../core/refusal";
import { BUILT_IN } from "../../core/services/built-in";
import type { Service } from "../../core/services/service";
import { real } from "../../system/paths";
import { findProgram } from "../find-program";

export type ServiceProgram = { name: string } & ({ file: string } | { missing: Obstacle });

/** The newest version comes first. */
function versionsOf(pattern: string): string[] {
  const [before = "", after = ""] = pattern.split("*");
  const [folder, prefix] = [dirname(`${before}*`), basename(`${before}*`).slice(0, -1)];
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .map((name) => join(folder, name, after));
}

/** `path` is a value of PATH. Undefined if the `start` command only runs a script of the project's. */
export function serviceProgram(
  service: Pick<Service, "name" | "use"> & { start?: string },
  path: string,
): ServiceProgram | undefined {
  const builtIn = service.use && BUILT_IN[service.use];
  const names = builtIn?.programs ?? calledPrograms(service.start ?? "").slice(0, 1);
  const [name] = names;
  if (name === undefined) return undefined;

  const folders = [path, ...(builtIn?.folders.flatMap(versionsOf) ?? [])].join(delimiter);
  const file = names.map((one) => findProgram(one, folders)).find(Boolean);
  // PostgreSQL's other programs lie beside the real file. Redis goes by the name that it is started with.
  if (file) return { name, file: basename(real(file)) === basename(file) ? real(file) : file };
  const install = builtIn?.install[process.platform === "darwin" ? "darwin" : "linux"];
  const because = `The service "${service.name}" needs ${name}, which is not installed.`;
  const next = install
    ? `Run \`${install}\`, then retry.`
    : `Install ${name}, or correct the service's "start" in the config, then retry.`;
  return { name, missing: { because, next } };
}
