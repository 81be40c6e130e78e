// Reads a checkout's manifests, CI and hooks to propose a set-up command, checks and hosts.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isLockFile } from "../core/changes/dependency-files";
import { unlessBroken } from "../core/refusal";
import { proposeServices } from "../core/services/propose";
import { BUILT_IN_NAMES, type ProposedService } from "../core/services/service";
import type { DevServer } from "../core/toolchains/dev-servers";
import { TOOLCHAINS } from "../core/toolchains/table";
import type { Checkout } from "../core/toolchains/toolchain";
import { serviceProgram } from "../sessions/services/programs";
import {
  chooseChecks,
  inFolder,
  type LeftOut,
  type ProposedCheck,
  type Tool,
} from "./choose-checks";
import { projectCommands } from "./project-commands";
import { detectTaskRunners } from "./task-runners";

export type Detection = {
  setup: string | undefined;
  checks: ProposedCheck[];
  leftOut: LeftOut[];
  server: DevServer | undefined;
  /** Those that its files name and this machine can start. */
  services: Record<string, ProposedService>;
  /** Where its installs fetch from. */
  hosts: string[];
};

export function checkoutAt(root: string, env: NodeJS.ProcessEnv): Checkout {
  const options = { cwd: root, env, shell: true, encoding: "utf8", timeout: 10_000 } as const;
  const text = (name: string): string => new TextDecoder().decode(readFileSync(join(root, name)));
  return {
    has: (name) => existsSync(join(root, name)),
    read: (name) => unlessBroken(() => text(name).replaceAll("\r\n", "\n")) ?? "",
    list: (folder) => unlessBroken(() => readdirSync(join(root, folder)).toSorted()) ?? [],
    ask: (command) => spawnSync(command, options).stdout ?? "",
  };
}

const NO_PROJECTS = /^(\.|node_modules$|vendor$|examples?$|docs?$)/;

/** One that is not installed is asked about if the checks turn out to need it. */
function startableServices(checkout: Checkout, path: string): Detection["services"] {
  const proposed = proposeServices(checkout);
  const entries = BUILT_IN_NAMES.flatMap((use) => {
    const isInstalled = "file" in (serviceProgram({ name: use, use }, path) ?? {});
    return proposed[use] && isInstalled ? [[use, proposed[use]] as const] : [];
  });
  return Object.fromEntries(entries);
}

export function detectProject(root: string, env: NodeJS.ProcessEnv): Detection {
  const checkout = checkoutAt(root, env);
  const commands = projectCommands(checkout);
  const toolsIn = (folder: string): Tool[] => {
    const there = checkoutAt(join(root, folder), env);
    return TOOLCHAINS.flatMap((one) => one.detect?.(there) ?? []).map((one) => ({
      ...one,
      folder,
    }));
  };
  const atTop = toolsIn(".");
  // A folder is a project of its own if CI works there, or if the top holds none.
  const folders =
    atTop.length > 0
      ? commands.map(({ folder }) => folder).filter((folder) => !folder.startsWith("."))
      : checkout.list(".").filter((name) => !NO_PROJECTS.test(name));
  const isMember = ({ language, folder }: Tool): boolean =>
    atTop.some((top) => top.language === language) && !checkout.list(folder).some(isLockFile);
  const below = [...new Set(folders)].flatMap(toolsIn).filter((tool) => !isMember(tool));
  const runners = detectTaskRunners(checkout).map((runner) => ({ ...runner, folder: "." }));
  const tools = [...atTop, ...below, ...runners];

  const steps = tools.flatMap(({ setup, folder }) => {
    if (setup === undefined) return [];
    return folder === "." ? setup : `(${inFolder(folder, setup)})`;
  });
  return {
    setup: steps.join(" && ") || undefined,
    ...chooseChecks(tools, commands),
    server: atTop.find(({ server }) => server)?.server,
    services: startableServices(checkout, env.PATH ?? ""),
    hosts: [...new Set(tools.flatMap(({ hosts }) => hosts))],
  };
}
