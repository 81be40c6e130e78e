// The text of a project's first config.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { stringify } from "yaml";
import { configFile } from "../config/project-config";
import { oneLine } from "../core/text";
import type { DevServer } from "../core/toolchains/dev-servers";
import type { LeftOut } from "../core/toolchains/toolchain";
import type { Detection } from "./detect";

const yaml = (value: object): string => stringify(value, { lineWidth: 0 }).trimEnd();

/** One heading for each reason, with its commands indented below. */
export function leftOutLines(leftOut: LeftOut[]): string[] {
  return [...new Set(leftOut.map(({ because }) => because))].flatMap((reason) => [
    `Left out, as ${oneLine(reason)}:`,
    ...leftOut.flatMap(({ command, because }) =>
      because === reason ? `  ${oneLine(command)}` : [],
    ),
  ]);
}

function browserConfigLines({ name, start, paths }: DevServer): string[] {
  const browser = { start, paths, pages: ["/"] };
  return [
    `# ${name} was found. A change under these paths is tried in a real browser, on these pages.`,
    stringify({ browser }, { lineWidth: 0 }),
  ];
}

export function firstConfigText(trunk: string, found: Detection, copy: string[]): string {
  const { setup, server, services, leftOut } = found;
  const checks = Object.fromEntries(found.checks.map(({ name, command }) => [name, command]));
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
    setup === undefined ? "# setup: make install" : yaml({ setup }),
    "",
    "# A change lands only when all of these pass on a clean checkout of it.",
    ...(found.checks.length > 0 ? [yaml({ checks })] : noChecks),
    "",
    ...(Object.keys(services).length > 0
      ? ["# Each builder and each run of the checks gets fresh ones.", yaml({ services }), ""]
      : []),
    ...(server ? browserConfigLines(server) : []),
    "# Ignored files that a worktree needs. Agents can read them.",
    copy.length > 0 ? yaml({ copy }) : "# copy: [.env]",
    "",
    '# Say "ask" to hold each change until you approve it.',
    "land: { approval: auto }",
    "",
    ...leftOutLines(leftOut).map((line) => `# ${line}`),
    ...(leftOut.length > 0 ? [""] : []),
  ].join("\n");
}

export function writeFirstConfig(projectRoot: string, text: string): void {
  const file = configFile(projectRoot);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: "wx" });
}
