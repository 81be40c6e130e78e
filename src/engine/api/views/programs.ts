// Whether the programs that a project's commands call are installed, in the versions that it pins.
import { spawnSync } from "node:child_process";
import type { Obstacle } from "../../../core/refusal";
import { listed } from "../../../core/text";
import { findProgram } from "../../../sessions/find-program";
import { missingPrograms } from "../../../sessions/missing-programs";
import { meetsPin, type Pin, pinnedVersions } from "../../../sessions/pinned-versions";
import { serviceProgram } from "../../../sessions/services/programs";
import { environment } from "../../../sessions/session-environment";
import type { ProjectContext } from "../../state/project-context";

/** A sentence for each pinned version of Node that sessions do not get. Other tools find their own. */
export function unmetPins(context: ProjectContext): string[] {
  const env = environment(context);
  const versionOf = ({ tool }: Pin): string | undefined => {
    const program = findProgram(tool, env.PATH);
    // Away from the checkout, a version manager's shim reads nothing of the repository's.
    const options = { env, cwd: "/", encoding: "utf8", timeout: 10_000 } as const;
    return program && /\d+\.[\d.]+/.exec(spawnSync(program, ["--version"], options).stdout)?.[0];
  };
  return pinnedVersions(context)
    .filter(({ tool, folder, version }) => !folder && tool === "node" && /^v?\d/.test(version))
    .flatMap((pin) => {
      const found = versionOf(pin);
      if (!found || meetsPin(found, pin.version)) return [];
      return `${pin.file} pins ${pin.tool} ${pin.version}, which is not installed, so sessions use ${found}.`;
    });
}

export function programsAnswer(context: ProjectContext): string | Obstacle {
  const { setup, install, checks, softChecks } = context.config;
  const commands = [setup ?? "", install ?? "", ...Object.values({ ...checks, ...softChecks })];
  const missing = missingPrograms(context, commands);
  if (missing.length > 0) {
    return {
      because: `Set-up or a check calls ${listed(missing)}, which sessions do not find on the PATH.`,
      next: "Install it outside the checkout, or correct the command in .millwright/config.yaml.",
    };
  }
  for (const service of context.config.services) {
    const program = serviceProgram(service, environment(context).PATH ?? "");
    if (program && "missing" in program) return program.missing;
  }
  const used = pinnedVersions(context).flatMap(({ tool, version, file, folder }) =>
    folder ? `Sessions use ${tool} ${version}, as ${file} says.` : [],
  );
  return ["Set-up and the checks find their programs.", ...used, ...unmetPins(context)].join(" ");
}
