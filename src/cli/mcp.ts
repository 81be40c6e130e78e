import { join } from "node:path";
import { writeClaudePlugin } from "../install/claude-plugin";
import type * as Server from "../mcp/server.main";
import { homeRoot, installation, withHome } from "./context";
import { print, printError } from "./output";

export async function mcp({ plugin }: { plugin?: boolean }): Promise<void> {
  if (plugin) {
    printError("The plugin is ready. Add it to Claude Code with:");
    return print((await withHome(writeClaudePlugin)).join("\n"));
  }
  // A bundle of its own, so that no other command has to load it.
  const { serve }: typeof Server = require(join(installation.dist, "bin", "chat-tools.js"));
  serve(homeRoot(), installation);
}
