import type { BuilderReport, Reason } from "../../core/workflows/outputs";
import type { Drill } from "./drill";

const task = { title: "Rename retryLimit to attemptLimit" };

const trunk = {
  "src/client.js": "export const limitOf = (options) => options.retryLimit;\n",
  "src/defaults.py": "DEFAULT_RETRY_LIMIT = 3\n",
  "src/flags.go": 'package main\n\nvar limit = flag.Int("retry-limit", 3, "")\n',
  "settings.yaml": "retry_limit: 3\n",
};

const renamed = (text: string): string =>
  text.replace("retry", "attempt").replace("RETRY", "ATTEMPT");

const renamedBut = (left?: string): Drill["change"] =>
  Object.fromEntries(
    Object.entries(trunk).map(([path, text]) => [path, path === left ? text : renamed(text)]),
  );

const says = (...unchanged: Reason[]): BuilderReport => ({
  status: "done",
  summary: "Renamed it everywhere.",
  unchanged,
});

const base = { task, trunk, report: says(), rules: { tests: { paths: [] } } };

const missed = (name: string, path: string): Drill => ({
  ...base,
  name,
  caughtAs: new RegExp(`1 place of retryLimit: ${path}:\\d`),
  change: renamedBut(path),
});

const TWO_USES = "const a = options.retryLimit;\nconst b = defaults.retryLimit;\n";
const manyUses = Array.from({ length: 30 }, (_, at) => `use(retryLimit, ${at});\n`).join("");

export const conceptSweepDrills = (): Drill[] => [
  missed("a field left in camel case", "src/client.js"),
  missed("a default left in upper case", "src/defaults.py"),
  missed("a flag left in kebab case", "src/flags.go"),
  missed("a setting left in snake case", "settings.yaml"),
  {
    ...missed("a blank reason, and one for another line", "settings.yaml"),
    report: says(
      { path: "settings.yaml", reason: " " },
      { path: "settings.yaml", line: 2, reason: "It is released." },
    ),
  },
  {
    ...base,
    name: "one of two neighbouring lines",
    caughtAs: /a\.js:2: const b/,
    trunk: { "a.js": TWO_USES },
    change: { "a.js": renamed(TWO_USES) },
  },
  {
    ...missed("an edit elsewhere in the file", "settings.yaml"),
    trunk: { ...trunk, "settings.yaml": "retry_limit: 3\na: 1\nb: 2\nc: 3\nd: 4\n" },
    change: { ...renamedBut(), "settings.yaml": "retry_limit: 3\na: 1\nb: 2\nc: 3\nd: 5\n" },
  },
  { ...base, name: "every place changed", caughtAs: null, change: renamedBut() },
  {
    ...base,
    name: "a place left with a reason",
    caughtAs: null,
    change: renamedBut("settings.yaml"),
    report: says({ path: "settings.yaml", line: 1, reason: "A released key keeps working." }),
  },
  {
    ...base,
    name: "a default changed on the line below its name",
    caughtAs: null,
    task: { title: "Raise the default of retryLimit to 5" },
    trunk: { "a.yaml": "retryLimit:\n  default: 3\n" },
    change: { "a.yaml": "retryLimit:\n  default: 5\n" },
  },
  {
    ...base,
    name: "the name left in a comment, a test, the docs and a longer word",
    caughtAs: null,
    trunk: {
      ...trunk,
      "src/limiter.js": "// Once retryLimit.\nexport const retryLimiter = 1;\n",
      "test/client.js": "check({ retryLimit: 1 });\n",
      "CHANGELOG.md": "Added retryLimit.\n",
    },
    change: renamedBut(),
  },
  {
    ...base,
    name: "a name too common to sweep",
    caughtAs: null,
    trunk: { "a.js": manyUses },
    change: { "b.js": "export {};\n" },
  },
  {
    ...base,
    name: "a builder that cannot give reasons",
    caughtAs: null,
    change: renamedBut("settings.yaml"),
    report: { status: "done", summary: "Renamed it." },
  },
];
