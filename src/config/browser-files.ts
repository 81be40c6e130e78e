// The design rules and the kept flows. Like the config, they are read from the operator's checkout.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Document, isMap, parseDocument } from "yaml";
import {
  type BrowserFiles,
  type BrowserRules,
  DESIGN_RULES_FILE,
  ENTRIES,
  type Flow,
  flowFault,
  KEPT_FLOWS_FILE,
  NO_BROWSER_FILES,
} from "../core/browser/plan";
import { oneLine, printable } from "../core/text";
import { flowsSchema } from "./browser-rules";
import { fileError, parseYaml, readOptionalText } from "./yaml-file";

/** A limit, because every visual reviewer is sent all of it. */
const MAX_RULES_CHARACTERS = 20_000;

export function browserSources(root: string): string[] {
  return [DESIGN_RULES_FILE, KEPT_FLOWS_FILE].map((name) => join(root, name));
}

function checkedRules(file: string, text: string): string {
  if (text.length <= MAX_RULES_CHARACTERS) return printable(text).trim();
  const message = "is over the limit of 20,000 characters. Keep the rules that matter most";
  throw fileError(file, message);
}

function parseFlows(file: string, text: string, { users, flows }: BrowserRules): Flow[] {
  const schema = flowsSchema.transform((kept, context) => {
    for (const flow of kept) {
      const isTwin = flows.some(({ name }) => name === flow.name);
      const fault = flowFault(flow, Object.keys(users));
      const message = isTwin ? "config.yaml has a flow of this name" : fault;
      if (message) context.addIssue({ code: "custom", path: [flow.name], message });
    }
    return kept;
  });
  return parseYaml(file, text, schema);
}

/** Both files are optional. Throws a refusal if one cannot be used. */
export function readBrowserFiles(root: string, rules: BrowserRules | undefined): BrowserFiles {
  if (!rules) return NO_BROWSER_FILES;
  const [rulesFile, flowsFile] = [join(root, DESIGN_RULES_FILE), join(root, KEPT_FLOWS_FILE)];
  return {
    designRules: checkedRules(rulesFile, readOptionalText(rulesFile)),
    keptFlows: parseFlows(flowsFile, readOptionalText(flowsFile), rules),
  };
}

/** What the file holds stays byte for byte. Throws a refusal, and then has written nothing. */
export function addDesignRule(root: string, rule: string): void {
  const file = join(root, DESIGN_RULES_FILE);
  const [old, row] = [readOptionalText(file), `- ${oneLine(rule)}`];
  if (old.split("\n").includes(row)) return;
  const lead = old === "" ? "# Design rules\n\n" : old.endsWith("\n") ? "" : "\n";
  checkedRules(file, old + lead + row);
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${lead}${row}\n`);
}

function writtenFlow({ as, width, steps, ignore }: Flow): object {
  return {
    as,
    ...(width !== "desktop" && { width }),
    ...(ignore.length > 0 && { ignore }),
    steps: steps.map(({ do: verb, target, value = "" }) => ({
      [verb]: ENTRIES.includes(verb) ? { [target]: value } : target,
    })),
  };
}

/** It replaces no flow, and keeps the file's comments. Gives the name that it was kept under. */
export function addKeptFlow(root: string, rules: BrowserRules, flow: Flow): string {
  const file = join(root, KEPT_FLOWS_FILE);
  const old = readOptionalText(file);
  const taken = [...rules.flows, ...parseFlows(file, old, rules)].map(({ name }) => name);
  let name = flow.name;
  for (let count = 2; taken.includes(name); count++) name = `${flow.name} ${count}`;

  const document: Document = parseDocument(old);
  if (!isMap(document.contents)) document.contents = new Document({}).contents;
  document.set(name, document.createNode(writtenFlow(flow)));
  const text = document.toString({ lineWidth: 0 });
  parseFlows(file, text, rules);
  writeFileSync(file, text);
  return name;
}
