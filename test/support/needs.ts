import { findTool, installCommand } from "../../scripts/tools.mjs";

/** Returns the program's path. Without it the suite is skipped loudly, or fails under CI. */
export function needs(test: Mocha.Context, tool: string): string {
  const path = findTool(tool);
  if (path) return path;
  const message = `This suite needs ${tool}. Install it: ${installCommand(tool)}`;
  if (process.env.CI === "true") throw new Error(message);
  console.warn(`\n  SKIPPED. ${message}\n`);
  return test.skip();
}
