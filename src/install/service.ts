// Keeps an engine up under systemd or launchd, so that jobs fire with no editor open.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { messageOf, Refusal } from "../core/refusal";
import { clip, listed, oneLine } from "../core/text";
import type { HomeContext } from "../engine/state/context";
import { usableSettings } from "../engine/state/project-context";
import { userHome } from "../sessions/access/host";
import { isOurs, writeLauncher, writeOwnFile, WRITTEN_BY_US } from "./launcher";

type Unit = { program: string; variables: Record<string, string> };

type Manager = {
  file(env: NodeJS.ProcessEnv): string;
  text(unit: Unit): string;
  start(file: string): string[][];
  stop(file: string): string[];
};

/** In quotes, systemd still reads `%` as a specifier. */
const quoted = (text: string): string => JSON.stringify(text).replaceAll("%", "%%");

const systemd: Manager = {
  file: (env) =>
    join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "systemd/user/millwright.service"),
  text: ({ program, variables }) => `# ${WRITTEN_BY_US}
[Unit]
Description=Millwright

[Service]
Environment=${Object.entries(variables)
    .map((pair) => quoted(pair.join("=")))
    .join(" ")}
ExecStart=${quoted(program)} background
Restart=on-failure
RestartSec=30
# Agents at work outlive a restart, and the next engine adopts them.
KillMode=process

[Install]
WantedBy=default.target
`,
  start: () => [
    ["systemctl", "--user", "daemon-reload"],
    ["systemctl", "--user", "enable", "--now", "millwright"],
  ],
  stop: () => ["systemctl", "--user", "disable", "--now", "millwright"],
};

const inXml = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const domain = (): string => `gui/${process.getuid?.()}`;

const launchd: Manager = {
  file: (env) => join(userHome(env), "Library/LaunchAgents/millwright.plist"),
  text: ({ program, variables }) => `<?xml version="1.0" encoding="UTF-8"?>
<!-- ${WRITTEN_BY_US} -->
<plist version="1.0">
  <dict>
    <key>Label</key><string>millwright</string>
    <key>ProgramArguments</key>
    <array><string>${inXml(program)}</string><string>background</string></array>
    <key>EnvironmentVariables</key>
    <dict>${Object.entries(variables)
      .map(([name, value]) => `<key>${name}</key><string>${inXml(value)}</string>`)
      .join("")}</dict>
    <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
    <key>AbandonProcessGroup</key><true/>
  </dict>
</plist>
`,
  start: (file) => [["launchctl", "bootstrap", domain(), file]],
  stop: (file) => ["launchctl", "bootout", domain(), file],
};

const manager = ({ linux: systemd, darwin: launchd } as Record<string, Manager>)[process.platform];

async function run(env: NodeJS.ProcessEnv, [program = "", ...args]: string[]): Promise<void> {
  await promisify(execFile)(program, args, { env, timeout: 60_000 });
}

/** The unit's file, if Millwright has written one. */
export function installedService(env: NodeJS.ProcessEnv): string | undefined {
  const file = manager?.file(env);
  return file !== undefined && isOurs(file) ? file : undefined;
}

export async function removeService(env: NodeJS.ProcessEnv): Promise<void> {
  const file = installedService(env);
  if (!manager || file === undefined) return;
  // It fails if the service never started.
  await run(env, manager.stop(file)).catch(() => undefined);
  rmSync(file);
}

/** Says what it did. Throws a refusal. */
export async function installService(context: HomeContext): Promise<string> {
  const { env, home } = context;
  if (!manager) {
    const next = 'Have the Task Scheduler run "millwright start" when you sign in.';
    throw new Refusal("There is no service for this system.", next);
  }
  await removeService(env);
  const file = manager.file(env);
  const variables = { PATH: env.PATH ?? "", MILLWRIGHT_HOME: home.root };
  writeOwnFile(file, manager.text({ program: writeLauncher(context), variables }));
  try {
    for (const command of manager.start(file)) await run(env, command);
  } catch (error) {
    const because = `Wrote ${file}, but could not start it. ${clip(oneLine(messageOf(error)), 300)}`;
    throw new Refusal(because, 'Put that right and try again, or use "millwright start".');
  }
  const channels = usableSettings(context)?.channels ?? [];
  const keyed = channels.flatMap(({ name, keyEnv, keyStored }) =>
    keyEnv || keyStored ? name : [],
  );
  const lack = ` It has no key for ${listed(keyed)}, since no key is written to disk.`;
  return `Installed and started ${file}.${keyed.length > 0 ? lack : ""}`;
}
