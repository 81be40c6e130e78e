// Reads a checkout's manifests to propose a set-up command, checks and hosts.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { TOOLCHAINS } from "../core/toolchains/table";
import type { Checkout, Detected } from "../core/toolchains/toolchain";

function make(checkout: Checkout): Detected | undefined {
  const makefile = checkout.read("Makefile");
  const targets = ["lint", "check", "test"].filter((name) =>
    new RegExp(`^${name} *:(?!=)`, "m").test(makefile),
  );
  if (targets.length === 0) return undefined;
  const checks = Object.fromEntries(targets.map((name) => [name, `make ${name}`]));
  return { name: "make", checks, hosts: [] };
}

export function detectToolchains(root: string, env: NodeJS.ProcessEnv): Detected[] {
  const has = (name: string): boolean => existsSync(join(root, name));
  const read = (name: string): string =>
    has(name) ? new TextDecoder().decode(readFileSync(join(root, name))) : "";
  const options = { cwd: root, env, shell: true, encoding: "utf8", timeout: 10_000 } as const;
  const ask = (command: string): string => spawnSync(command, options).stdout ?? "";
  const checkout = { has, read, ask };
  const found = TOOLCHAINS.flatMap((one) => one.detect?.(checkout) ?? []);
  // A Makefile beside a manifest usually wraps the same commands.
  const hasChecks = found.some(({ checks }) => Object.keys(checks).length > 0);
  const wrapper = hasChecks ? undefined : make(checkout);
  return wrapper ? [...found, wrapper] : found;
}
