// Reads a checkout's manifests, CI and hooks to propose a set-up command, checks and hosts.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isLockFile } from "../core/changes/dependency-files";
import { unlessBroken } from "../core/refusal";
import { proposeServices } from "../core/services/propose";
import { BUILT_IN_NAMES, type BuiltInName, type ProposedService } from "../core/services/service";
import type { DevServer } from "../core/toolchains/dev-servers";
import { TOOLCHAINS } from "../core/toolchains/table";
import { type Checkout, inFolder, type LeftOut } from "../core/toolchains/toolchain";
import { serviceProgram } from "../sessions/services/programs";
import { chooseChecks, isTest, type ProposedCheck, type Tool } from "./choose-checks";
import { projectCommands } from "./project-commands";
import { detectTaskRunners } from "./task-runners";
import { testVariables, type Variables } from "./variables";

type Services = Record<BuiltInName, ProposedService & { prepare?: string }>;

export type Detection = {
  setup: string | undefined;
  checks: ProposedCheck[];
  leftOut: LeftOut[];
  /** What CI sets for its tests, which they get only if they fail without. */
  testVariables: Variables;
  server: DevServer | undefined;
  /** Those that its files name and this machine can start. */
  services: Partial<Services>;
  /** What each would be, if the checks turn out to need it. */
  possibleServices: Services;
  /** Where its installs fetch from. */
  hosts: string[];
};

function checkoutAt(root: string, env: NodeJS.ProcessEnv): Checkout {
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
const HOLDS_PROJECTS = /^(apps?|packages|services|libs?|crates|modules|projects|tools|src)$/i;

function servicesOf(
  checkout: Checkout,
  tools: Tool[],
  path: string,
): Pick<Detection, "services" | "possibleServices"> {
  const named = proposeServices(checkout);
  const [prepare] = tools.flatMap(({ migrate, folder }) =>
    migrate ? inFolder(folder, migrate) : [],
  );
  const possibleServices = {
    postgres: { ...named.postgres, ...(prepare && { prepare }) },
    redis: { ...named.redis },
  };
  const startable = BUILT_IN_NAMES.filter(
    (use) => use in named && "file" in (serviceProgram({ name: use, use }, path) ?? {}),
  );
  const services = Object.fromEntries(startable.map((use) => [use, possibleServices[use]]));
  return { services, possibleServices };
}

/**
 * Migrations are proposed only where sessions have a loopback of their own, since one with a fixed
 * address would otherwise reach the operator's database.
 */
export function detectProject(
  root: string,
  env: NodeJS.ProcessEnv,
  hasOwnLoopback = false,
): Detection {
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
  const isMember = ({ language, folder }: Tool): boolean =>
    atTop.some((top) => top.language === language) &&
    // Go's commands never enter another module, unless a workspace lists it.
    (language === "go" ? checkout.has("go.work") : !checkout.list(folder).some(isLockFile));
  const inCi = commands.map(({ folder }) => folder).filter((folder) => folder !== ".");
  const inside = (folder: string): string[] =>
    checkout
      .list(folder)
      .flatMap((name) => (NO_PROJECTS.test(name) ? [] : posix.join(folder, name)));
  const holders = inside(".").filter((name) => HOLDS_PROJECTS.test(name));
  const folders = new Set([...inCi, ...inside("."), ...holders.flatMap(inside)]);
  const projects = [...folders].flatMap(toolsIn).filter((tool) => !isMember(tool));
  // Beside a tested project, a folder that CI does not work in is more often a sample or a site.
  const isTested = atTop.some(({ checks }) => Object.keys(checks).some((name) => isTest({ name })));
  const below = projects.filter(({ folder }) => !isTested || inCi.includes(folder));
  const passedOver = projects
    .filter((tool) => !below.includes(tool))
    .flatMap(({ folder, checks }) => Object.values(checks).map((one) => inFolder(folder, one)))
    .map((command) => ({ command, because: "CI does not work in its folder" }));
  const runners = detectTaskRunners(checkout).map((runner) => ({ ...runner, folder: "." }));
  const tools = [...atTop, ...below, ...runners];

  const { checks, leftOut } = chooseChecks(tools, commands);
  const steps = tools.flatMap((tool) => {
    const more = tool.setupFor?.(checks.map(({ command }) => command));
    const setup = [tool.setup, more].filter(Boolean).join(" && ");
    if (setup === "") return [];
    return tool.folder === "." ? setup : `(${inFolder(tool.folder, setup)})`;
  });
  return {
    setup: steps.join(" && ") || undefined,
    checks,
    leftOut: [...leftOut, ...passedOver],
    testVariables: testVariables(commands),
    server: atTop.find(({ server }) => server)?.server,
    ...servicesOf(checkout, hasOwnLoopback ? tools : [], env.PATH ?? ""),
    hosts: [...new Set(tools.flatMap(({ hosts }) => hosts))],
  };
}
