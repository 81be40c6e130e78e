// The plugin for Claude Code, as a folder that Claude Code can install from.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../core/text";
import type { HomeContext } from "../engine/state/context";
import { writeAtomically } from "../system/atomic-write";
import type { Home } from "../system/home";
import { writeLauncher } from "./launcher";

export const pluginFolder = (home: Home): string => join(home.root, "claude-plugin");

/** The copy starts this Millwright, whatever is on the PATH. Returns the commands that install it. */
export function writeClaudePlugin(
  host: Pick<HomeContext, "env" | "home" | "installation">,
): string[] {
  const folder = pluginFolder(host.home);
  cpSync(join(host.installation.dist, "..", "plugin"), folder, { recursive: true });
  const env = { MILLWRIGHT_HOME: host.home.root };
  const mcpServers = { queue: { command: writeLauncher(host), args: ["mcp"], env } };
  writeAtomically(join(folder, ".mcp.json"), JSON.stringify({ mcpServers }, null, 2));
  return [
    `claude plugin marketplace add ${shellWord(folder)}`,
    "claude plugin install millwright@millwright",
  ];
}
