import * as z from "zod";
import {
  type BrowserRules,
  ENTRIES,
  type Flow,
  flowFault,
  type FlowStep,
  isAppPath,
  MAX_STEPS,
  pageName,
  type Verb,
  VERBS,
  WIDTHS,
} from "../core/browser/plan";
import { command, durationMs, oneOf, patterns, text } from "./scalars";
import { mapping } from "./yaml-file";

const MAX_SCENES = 30;

const words = text.pipe(
  z.string().trim().min(1, "expected text").max(500, "is over the limit of 500 characters"),
);
const appPath = words.refine(isAppPath, "expected a path in the application, such as /cart");
const FIELDS_HELP = 'expected each field with its value, as in { Email: "ada@example.com" }';
const fields = z
  .record(words, text.pipe(z.string().max(2000)), FIELDS_HELP)
  .refine((entries) => Object.keys(entries).length > 0, FIELDS_HELP);

function argumentOf(verb: Verb): z.ZodType<string | Record<string, string>> {
  if (ENTRIES.includes(verb)) return fields;
  return verb === "goto" || verb === "url" ? appPath : words;
}

const STEP_HELP = `expected one of ${VERBS.join(", ")}, as in "- click: Save"`;

const stepSchema = z
  .custom((step) => typeof step === "object", STEP_HELP)
  .pipe(mapping(Object.fromEntries(VERBS.map((verb) => [verb, argumentOf(verb).optional()]))))
  .refine((step) => Object.keys(step).length === 1, STEP_HELP)
  .transform((step) =>
    VERBS.flatMap((verb): FlowStep[] => {
      const argument = step[verb] ?? {};
      if (typeof argument === "string") return [{ do: verb, target: argument }];
      return Object.entries(argument).map(([target, value]) => ({ do: verb, target, value }));
    }),
  );

const stepsSchema = z
  .array(stepSchema, "expected a list of steps")
  .max(MAX_STEPS, `is over the limit of ${MAX_STEPS} steps`)
  .transform((steps) => steps.flat());

const ignored = z.array(words).default([]);

const flowSchema = z.preprocess(
  (flow) => (Array.isArray(flow) ? { steps: flow } : flow),
  mapping({
    as: words.optional().describe("The user to sign in as."),
    width: oneOf(...WIDTHS)
      .default("desktop")
      .describe("The width of the screen."),
    steps: stepsSchema.describe("What to do and to see. A flow may also be just this list."),
    ignore: ignored.describe("Texts of faults that this flow brings about on purpose."),
  }),
);

export const flowsSchema: z.ZodType<Flow[]> = z
  .record(words, flowSchema, "expected each flow under its name")
  .refine((flows) => Object.keys(flows).length <= MAX_SCENES, `${MAX_SCENES} flows at most`)
  .transform((flows) => Object.entries(flows).map(([name, flow]) => ({ name, ...flow })));

const pageSchema = z.preprocess(
  (page) => (typeof page === "object" ? page : { path: page }),
  mapping({
    path: appPath.describe("The page's path. A page may also be just this text."),
    as: words.optional().describe("The user to sign in as."),
    scroll: z.boolean().optional().describe("Whether the page is scrolled."),
  }),
);

const host = z
  .string()
  .toLowerCase()
  .regex(
    /^(\*\.)?[a-z\d]([a-z\d.-]*[a-z\d])?(:\d{1,5})?$/,
    "expected a host such as cdn.example.com, *.example.com or localhost:4000",
  );

const shape = mapping({
  start: command.describe(
    "Serves the application on `localhost:$PORT`, in a clean worktree after `setup`.",
  ),
  startTimeout: durationMs
    .prefault("2m")
    .describe("For the server's first answer, and for a page to load."),
  stepTimeout: durationMs
    .prefault("10s")
    .describe("For one step. `checkTimeout` bounds the whole run."),
  paths: patterns.describe(
    "The files that make a change visual. If empty, all but Markdown and tests.",
  ),
  pages: z
    .array(pageSchema)
    .max(MAX_SCENES, `${MAX_SCENES} pages at most`)
    .prefault(["/"])
    .describe("Up to 30 pages to load."),
  flows: flowsSchema.default([]).describe("Up to 30 journeys through the application, by name."),
  users: z
    .record(words, stepsSchema)
    .default({})
    .describe("Each test account's sign-in steps, by name."),
  hosts: z
    .array(host)
    .default([])
    .describe(
      "Other hosts that the browser may ask: `a.example`, `*.example` or `localhost:4000`.",
    ),
  ignore: ignored.describe("A fault whose message holds one of these texts does not count."),
  withoutJavaScript: z
    .boolean()
    .default(false)
    .describe("Also loads each page that needs no sign-in with scripts off."),
  lenses: z.boolean().default(true).describe("Models look at the pictures. This costs money."),
  qa: z
    .boolean()
    .default(true)
    .describe("A model writes flows from the task's criteria. This costs money."),
});

export const browserSchema: z.ZodType<BrowserRules> = shape.transform((rules, context) => {
  const refuse = (path: (string | number)[], message: string | undefined): void => {
    if (message !== undefined) context.addIssue({ code: "custom", path, message });
  };
  const users = Object.keys(rules.users);
  const names = rules.pages.map(pageName);
  for (const flow of rules.flows) refuse(["flows", flow.name], flowFault(flow, users));
  for (const [at, page] of rules.pages.entries()) {
    if (page.as !== undefined && !users.includes(page.as))
      refuse(["pages", at], `"${page.as}" is not one of browser.users`);
    if (names.indexOf(pageName(page)) < at) refuse(["pages", at], "is listed twice");
  }
  for (const [user, [first]] of Object.entries(rules.users))
    if (first?.do !== "goto") refuse(["users", user], 'a sign-in starts with "goto"');
  if (names.length + rules.flows.length === 0) refuse(["pages"], "name a page or a flow");
  return rules;
});
