import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { stringify } from "yaml";
import type { DevServer } from "../core/toolchains/dev-servers";
import type { Detected } from "../core/toolchains/toolchain";
import { configFile } from "./project-config";

const yaml = (value: object): string => stringify(value, { lineWidth: 0 }).trimEnd();

export function combinedChecks(toolchains: Detected[]): Record<string, string> {
  const entries = toolchains.flatMap(({ name, checks }) =>
    Object.entries(checks).map(([check, command]) => {
      return [toolchains.length > 1 ? `${name}-${check}` : check, command] as const;
    }),
  );
  return Object.fromEntries(entries);
}

function browserConfigLines({ name, start, paths }: DevServer): string[] {
  const browser = { start, paths, pages: ["/"] };
  return [
    `# ${name} was found. A change under these paths is tried in a real browser, on these pages.`,
    stringify({ browser }, { lineWidth: 0 }),
  ];
}

export function firstConfigText(trunk: string, toolchains: Detected[], copy: string[]): string {
  const setup = toolchains.flatMap((toolchain) => toolchain.setup ?? []).join(" && ");
  const checks = combinedChecks(toolchains);
  const server = toolchains.find((toolchain) => toolchain.server)?.server;
  const noChecks = [
    '# None was found. Name one here, or write "checks: none" to land untested changes.',
    "checks:",
    "  # test: make test",
  ];
  return [
    "# This file is read from your checkout. Commit it to share it, or leave it uncommitted.",
    "",
    "# The branch that finished tasks land on.",
    yaml({ trunk }),
    "",
    "# Runs when a worktree is new or its lock files have changed.",
    setup === "" ? "# setup: make install" : yaml({ setup }),
    "",
    "# A change lands only when all of these pass on a clean checkout of it.",
    ...(Object.keys(checks).length > 0 ? [yaml({ checks })] : noChecks),
    "",
    ...(server ? browserConfigLines(server) : []),
    "# Ignored files that a worktree needs. Agents can read them.",
    copy.length > 0 ? yaml({ copy }) : "# copy: [.env]",
    "",
    '# Say "ask" to hold each change until you approve it.',
    "land: { approval: auto }",
    "",
  ].join("\n");
}

export function writeFirstConfig(projectRoot: string, text: string): void {
  const file = configFile(projectRoot);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: "wx" });
}
