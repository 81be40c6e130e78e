// Which of Millwright's YAML files a document is.
import * as vscode from "vscode";
import type * as z from "zod";
import { flowsSchema } from "../../config/browser-rules";
import { configSchema } from "../../config/project-config";
import { settingsSchema } from "../../config/settings";
import { workflowSchema } from "../../config/staff";
import type { Workspace } from "../workspace";

const BY_PATH: [RegExp, z.ZodType][] = [
  [/\/\.millwright\/config\.yaml$/, configSchema],
  [/\/\.millwright\/flows\.yaml$/, flowsSchema],
  [/\/\.millwright\/workflows\/[^/]+\.ya?ml$/i, workflowSchema],
];

export function schemaOf({ projects }: Workspace, uri: vscode.Uri): z.ZodType | undefined {
  if (uri.scheme !== "file") return undefined;
  const settings = projects.map(({ line }) => vscode.Uri.file(line.home.settingsFile).fsPath);
  if (settings.includes(uri.fsPath)) return settingsSchema;
  return BY_PATH.find(([path]) => path.test(uri.path))?.[1];
}
