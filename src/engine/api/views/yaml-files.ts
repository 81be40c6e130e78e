// Completion and validation for Millwright's YAML files, as they are typed.
import { relative, sep } from "node:path";
import type * as z from "zod";
import { flowsSchema } from "../../../config/browser-rules";
import { type Completion, completionsAfter } from "../../../config/completions";
import { configSchema } from "../../../config/project-config";
import { settingsSchema } from "../../../config/settings";
import { workflowSchema } from "../../../config/roles-and-workflows";
import { ConfigError, parseYaml, type Problem } from "../../../config/yaml-file";
import type { HomeContext } from "../../state/context";

export type { Completion, Problem };

export type YamlFile = {
  completionsAfter(text: string): Completion[];
  problemsIn(text: string): Problem[];
};

const BY_PATH: [RegExp, z.ZodType][] = [
  [/\/\.millwright\/config\.yaml$/, configSchema],
  [/\/\.millwright\/flows\.yaml$/, flowsSchema],
  [/\/\.millwright\/workflows\/[^/]+\.ya?ml$/i, workflowSchema],
];

function problemsIn(file: string, text: string, schema: z.ZodType): Problem[] {
  try {
    parseYaml(file, text, schema);
    return [];
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    throw error;
  }
}

export function firstProblemOf(error: unknown): Problem | undefined {
  return error instanceof ConfigError ? error.problems[0] : undefined;
}

export function yamlFileAt(
  projects: { context: HomeContext }[],
  file: string,
): YamlFile | undefined {
  const isSettings = projects.some(
    ({ context }) => relative(context.home.settingsFile, file) === "",
  );
  const schema = isSettings
    ? settingsSchema
    : BY_PATH.find(([path]) => path.test(file.replaceAll(sep, "/")))?.[1];
  return (
    schema && {
      completionsAfter: (text) => completionsAfter(schema, text),
      problemsIn: (text) => problemsIn(file, text, schema),
    }
  );
}
