// The shell lines that start a session's services, in the same sandbox as the command that follows.
import { join } from "node:path";
import { quote } from "shell-quote";
import type { Program } from "../supervisor/child";
import type { ServicePlan } from "./plan";

/** What `start.main.ts` is given. `stateFolder` lasts for one session. */
export type StartOrder = ServicePlan & { dataFolder: string; stateFolder: string };

type Setting = { spec: { temp: string; services?: ServicePlan }; secretNames: string[] };

export function exporting(variables: Record<string, string>): string[] {
  return Object.entries(variables).map(
    ([name, value]) => `export ${name}='${value.replaceAll("'", `'\\''`)}'`,
  );
}

/** They suit sh, bash and zsh. `bin` is the folder of Millwright's programs. */
export function servicesPrelude({ spec, secretNames }: Setting, bin = __dirname): string[] {
  const { services: plan, temp } = spec;
  if (!plan) return [];
  const stateFolder = join(temp, "services");
  const order: StartOrder = { ...plan, dataFolder: plan.dataFolder ?? stateFolder, stateFolder };
  // Claude Code quotes these lines again, and this spelling gives no shell anything to read.
  const encoded = Buffer.from(JSON.stringify(order)).toString("base64url");
  const start = quote([process.execPath, join(bin, "services.js"), "start", encoded]);
  const hide = secretNames.filter((name) => /^\w+$/.test(name)).map((name) => `unset ${name}; `);
  // Two commands of one agent may run at once. Each would start a server on the same data.
  const lock = `mkdir -p ${quote([stateFolder])}; exec 9>>${quote([join(stateFolder, ".lock")])}; flock 9 2>/dev/null`;
  return [
    ...(plan.hasOwnLoopback ? [lock] : []),
    `eval "$(${hide.join("")}${plan.hasOwnLoopback ? "" : `${lock}; `}ELECTRON_RUN_AS_NODE=1 ${start} </dev/null${plan.isRequired ? ' || echo "exit $?"' : ""})"`,
  ];
}

/** For a program that runs in no sandbox. */
export function afterServices(program: Program, setting: Setting, bin?: string): Program {
  const lines = servicesPrelude(setting, bin);
  if (lines.length === 0) return program;
  const script = [...lines, 'exec "$0" "$@"'].join("\n");
  return { file: "/bin/sh", args: ["-c", script, program.file, ...program.args], env: program.env };
}
