import { join } from "node:path";
import { quote } from "shell-quote";
import type { Home } from "../system/home";
import type { Installation } from "../system/installation";
import { runtimeFolder } from "./runtime";

export const SELF_CHECK_VARIABLE = "MILLWRIGHT_BOUNDARIES";

/** A line for `sh -c`. In an editor, the Node that runs the engine is Electron. */
export function selfCheckCommand(home: Home, installation: Installation): string {
  const program = join(runtimeFolder(home, installation), "bin", "self-check.js");
  return `ELECTRON_RUN_AS_NODE=1 ${quote([process.execPath, program])}`;
}
