// The text of docs/reference.md.
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { program } from "../../src/cli/program";
import { configSchema } from "../../src/config/project-config";
import { settingsSchema } from "../../src/config/settings";
import { commandsBelow, meaningOf, usageOf } from "./commands";
import { type Key, keysOf } from "./keys";

export const REFERENCE_FILE = join(__dirname, "..", "..", "docs", "reference.md");

/** The page that explains each group of keys. */
const GUIDES: Record<string, string> = {
  services: "[Services](services.md)",
  checks: "[Checks](checks.md)",
  land: "[Landing](landing.md), [Commits](commits.md) and [Pull requests](pull-requests.md)",
  issues: "[Issues](pull-requests.md#issues)",
  ballots: "[Decisions](decisions.md)",
  memory: "[Memory](memory.md#rules)",
  protect: "[Protected paths](gates.md#protected-paths)",
  leaks: "[Leaks](leaks.md)",
  tests: "[Proof](proof.md) and [Weakened tests](test-gates.md)",
  boundaries: "[Boundaries](boundaries.md#config)",
  browser: "[The browser gate](browser-gate.md)",
  review: "[Review](gates.md#review)",
  limits: "[Sessions](sessions.md#limits-and-endings)",
  sandbox: "[The sandbox](sandbox.md#grants)",
  budget: "[Budgets](quota.md#budgets)",
  quota: "[Usage windows](quota.md#usage-windows)",
  autoQueue: "[The auto-queue](learning.md#the-auto-queue)",
  forges: "[Pull requests](pull-requests.md#set-up)",
  jobs: "[Scheduled jobs](jobs.md)",
  telegram: "[Telegram](telegram.md)",
  executor: "[Workers](workers.md)",
  channels: "[Channels](channels.md)",
  models: "[Channels](channels.md)",
  routing: "[Routing](channels.md#routing)",
};

const INTRODUCTION = `<!-- Written by scripts/docs/reference.ts. Edit the schemas or the commands, and run it again. -->

# Reference

Every key of [the project's config](#project-config) and [the machine's settings](#machine-settings), and every
[command](#commands) and [flag](#flags). [Configuration](configuration.md) says where the two files are.

A duration looks like \`90s\`, \`30m\`, \`12h\` or \`14d\`, and a share like \`15%\` or \`0.15\`. A glob may be a plain path.
In a key, \`NAME\` is a name that you choose and \`[]\` is an item of a list. "Required" holds once the key above it is there.`;

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `|${cells.map((c) => c.replaceAll("|", "\\|")).join("|")}|`;
  return [head, head.map(() => "-"), ...rows].map(line).join("\n");
}

function keyTable(keys: Key[]): string {
  const rows = keys.map((key) => [`\`${key.path}\``, key.type, key.fallback, key.description]);
  return table(["Key", "Type", "Default", "Meaning"], rows);
}

/** One table of the plain keys, and then one for each key that has keys of its own. */
function keySections(keys: Key[]): string[] {
  const under = (group: Key) => keys.filter(({ path }) => path.startsWith(`${group.path}.`));
  const top = keys.filter(({ path }) => !path.includes("."));
  const groups = top.filter((key) => under(key).length > 0);
  return [
    keyTable(top.filter((key) => !groups.includes(key))),
    ...groups.flatMap((group) => [
      `### \`${group.path}\``,
      [
        group.fallback === "Required" && "Required.",
        group.description,
        GUIDES[group.path] && `See ${GUIDES[group.path]}.`,
      ]
        .filter(Boolean)
        .join(" "),
      keyTable(under(group)),
    ]),
  ];
}

function commandSections(): string[] {
  const commands = commandsBelow(program());
  const usages = commands.map(([name, command]) => [
    `\`${usageOf(name, command)}\``,
    command.description(),
    command.options.some(({ long }) => long === "--json") ? "Yes" : "",
  ]);
  const flags = commands.flatMap(([name, { options }]) =>
    options
      .filter(({ long }) => long !== "--json")
      .map((option) => [`\`${name}\``, `\`${option.flags}\``, meaningOf(option)]),
  );
  return [
    "## Commands",
    "Each follows `millwright`, and takes `--help`. [Command line](cli.md) has examples, exit codes and the JSON.",
    table(["Command", "What it does", "`--json`"], usages),
    "## Flags",
    table(["Command", "Flag", "Meaning"], flags),
  ];
}

export async function referencePage(): Promise<string> {
  const parts = [
    INTRODUCTION,
    "## Project config",
    "In `.millwright/config.yaml`. Only `checks` is needed.",
    ...keySections(keysOf(configSchema)),
    "## Machine settings",
    "In `$MILLWRIGHT_HOME/settings.yaml`, which is optional.",
    ...keySections(keysOf(settingsSchema)),
    ...commandSections(),
  ];
  const style = await resolveConfig(REFERENCE_FILE);
  return format(parts.join("\n\n"), { ...style, parser: "markdown" });
}
