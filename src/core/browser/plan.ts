// The pages and flows that the browser runs against an application.
import * as z from "zod";

export const VERBS = [
  "goto",
  "click",
  "hover",
  "fill",
  "select",
  "check",
  "uncheck",
  "press",
  "see",
  "notSee",
  "url",
] as const;
export type Verb = (typeof VERBS)[number];

const EXPECTATIONS: readonly Verb[] = ["see", "notSee", "url"];
/** The verbs that take a value besides their target. */
export const ENTRIES: readonly Verb[] = ["fill", "select"];

export const WIDTHS = ["desktop", "phone"] as const;
export type Width = (typeof WIDTHS)[number];

export const MAX_STEPS = 50;

export const stepSchema = z.object({
  do: z.enum(VERBS),
  target: z.string().min(1).max(500),
  value: z.string().max(2000).optional(),
});
export type FlowStep = z.infer<typeof stepSchema>;

export const flowSchema = z.object({
  name: z.string(),
  /** The user who signs in first. */
  as: z.string().optional(),
  width: z.enum(WIDTHS),
  steps: z.array(stepSchema),
  /** Faults that this flow brings about on purpose, such as a refused password's 401. */
  ignore: z.array(z.string()),
});
export type Flow = z.infer<typeof flowSchema>;

export type PageVisit = { path: string; as?: string; scroll?: boolean };

export type Plan = {
  /** The command that serves the application on `$PORT`. */
  start: string;
  startTimeout: number;
  stepTimeout: number;
  pages: PageVisit[];
  flows: Flow[];
  /** Each user's sign-in steps. */
  users: Record<string, FlowStep[]>;
  hosts: string[];
  withoutJavaScript: boolean;
};

export type BrowserRules = Plan & {
  /** The paths that make a change visual. If empty, all do except Markdown and tests. */
  paths: string[];
  ignore: string[];
  lenses: boolean;
  qa: boolean;
};

/** The design rules and saved flows, which lie beside the config. */
export type BrowserFiles = { designRules: string; keptFlows: Flow[] };

export const NO_BROWSER_FILES: BrowserFiles = { designRules: "", keptFlows: [] };

export const DESIGN_RULES_FILE = ".millwright/design-rules.md";
export const KEPT_FLOWS_FILE = ".millwright/flows.yaml";

/** A browser reads `//host` and `/\host` as another site, and drops tabs and line breaks first. */
export function isAppPath(path: string): boolean {
  return /^\/(?![/\\])\P{Cc}*$/u.test(path);
}

/** Describes a step without its value, which may be a password. */
export function stepWords(step: FlowStep): string {
  return `${step.do} "${step.target}"`;
}

export function pageName({ path, as }: PageVisit): string {
  return as === undefined ? path : `${path} as ${as}`;
}

/** Why a flow cannot be run, or would prove nothing. */
export function flowFault(
  { as, steps }: Pick<Flow, "as" | "steps">,
  users: readonly string[],
): string | undefined {
  if (as !== undefined && !users.includes(as)) return `"${as}" is not one of browser.users`;
  if (steps[0]?.do !== "goto") return 'a flow starts with "goto"';
  if (steps.length > MAX_STEPS) return `a flow has ${MAX_STEPS} steps at most`;
  const astray = steps.find((step) => ["goto", "url"].includes(step.do) && !isAppPath(step.target));
  if (astray) return `${stepWords(astray)} needs a path in the application, such as /cart`;
  if (steps.some((step) => EXPECTATIONS.includes(step.do))) return undefined;
  return 'a flow needs an expectation: "see", "notSee" or "url"';
}

/** An entry is a host, `*.domain` or `host:port`. With no port it means 80 and 443. */
export function allowsHost(hosts: readonly string[], host: string, port: number): boolean {
  return hosts.some((entry) => {
    const [name = "", ownPort] = entry.split(":");
    const isNamed = name.startsWith("*.") ? host.endsWith(name.slice(1)) : host === name;
    return isNamed && (ownPort === undefined ? [80, 443].includes(port) : Number(ownPort) === port);
  });
}
