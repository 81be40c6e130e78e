import { existsSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import type { Denial } from "../../core/decisions/access";
import { messageOf, type Obstacle } from "../../core/refusal";
import { findProgram } from "../find-program";
import { missingForSandbox, sandboxRefused } from "../preflight";
import { servicesPrelude } from "../services/prelude";
import type { Confinement } from "../spec";
import type { Program } from "../supervisor/child";
import type { Session } from "../supervisor/session";
import { findDenials } from "./denials";
import type * as Library from "./library.main";
import { createWritableFolders, sandboxPolicy, sandboxPrelude, socketFilterFor } from "./policy";

export type Confined = {
  program: Program;
  /** After the run: why the sandbox failed before the program could begin, if it did. */
  obstacle(output: string): Obstacle | undefined;
  /** After the run: what it was denied. */
  denials(output: string): Denial[];
};

export function sandboxLibrary(): typeof Library {
  return require(join(__dirname, "sandbox.js"));
}

/** Wraps a program in the sandbox. A supervisor calls this once, since it takes over its process. */
export async function confine(
  program: Program,
  confinement: Confinement,
  {
    spec,
    secretNames,
    proxyLogins,
  }: Pick<Session, "secretNames" | "proxyLogins"> & Parameters<typeof servicesPrelude>[0],
): Promise<Confined | Obstacle> {
  const path = program.env.PATH ?? "";
  const obstacle = missingForSandbox(path);
  if (obstacle) return obstacle;

  createWritableFolders(confinement);
  adoptEnvironment(program.env, secretNames, spec.temp);
  const library = sandboxLibrary();
  const entered = join(spec.temp, ".entered");
  const { afterwards = [] } = confinement;
  const command = quote([program.file, ...program.args]);
  const services = servicesPrelude({ spec, secretNames });
  const script = [
    ...sandboxPrelude(confinement),
    `: > ${quote([entered])}`,
    ...services,
    // The shell stays to stop the services.
    ...(afterwards.length + services.length > 0
      ? [`${command} || exit`, ...afterwards, "exit 0"]
      : [`exec ${command}`]),
  ];

  const { network, ...policy } = sandboxPolicy(confinement, spec.temp);
  try {
    const commandLine = await library.confinedCommandLine(script.join("\n"), {
      ...policy,
      network: { ...network, parentProxy: { ...confinement.proxy, ...proxyLogins } },
      bwrapPath: findProgram("bwrap", path),
      socatPath: findProgram("socat", path),
      seccomp: { applyPath: socketFilterFor(confinement) },
      javaAgentJarPath: join(__dirname, "..", "srt-proxy-agent.jar"),
    });
    return {
      program: { file: "/bin/sh", args: ["-c", commandLine], env: program.env },
      obstacle: (output) => (existsSync(entered) ? undefined : sandboxRefused(output)),
      denials: (output) =>
        findDenials([...library.refusedConnections(), output].join("\n"), confinement),
    };
  } catch (error) {
    return sandboxRefused(messageOf(error));
  }
}

/** The library reads this process's environment and folder, and hands them to its relay. */
function adoptEnvironment(env: Record<string, string>, secretNames: string[], temp: string): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) {
    if (!secretNames.includes(name) && !/^(https?|all|no)_proxy$/i.test(name))
      process.env[name] = value;
  }
  process.env.CLAUDE_CODE_TMPDIR = temp;
  // It puts placeholders for .bashrc and the like in the current folder, which could break a check.
  process.chdir(__dirname);
}
