// Where demos lie in the operator's home.
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";

export type Demo = { root: string; projectFolder: string; homeRoot: string };

export const demosFolder = (operatorHome: string): string => join(operatorHome, "demos");

export function demoAt(root: string): Demo {
  return { root, projectFolder: join(root, "corner-shop"), homeRoot: join(root, "home") };
}

/** The demo that contains `folder`, if any. Only the path decides, never the contents. */
export function demoContaining(operatorHome: string, folder: string): Demo | undefined {
  const demos = demosFolder(operatorHome);
  if (!existsSync(demos) || !existsSync(folder)) return undefined;
  const inside = relative(realpathSync(demos), realpathSync(folder));
  const [name = ""] = inside.split(sep);
  return name === "" || name === ".." || isAbsolute(inside) ? undefined : demoAt(join(demos, name));
}
