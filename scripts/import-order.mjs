// A lint rule: imports point down only, types included. docs/contributing/architecture.md draws the same order.
import { posix, relative, sep } from "node:path";

const belowEngine = "gates sessions config store git code forge system core";

/** The folders of `src`, each with those that it may import. */
const layers = {
  vscode: "telegram demo install setup evaluation drills engine system core",
  cli: "mcp telegram demo install setup evaluation drills worker engine system core",
  mcp: "engine system core",
  telegram: "engine system core",
  demo: `engine ${belowEngine}`,
  install: `engine ${belowEngine}`,
  setup: `drills engine ${belowEngine}`,
  evaluation: `drills engine ${belowEngine}`,
  drills: `engine ${belowEngine}`,
  engine: belowEngine,
  worker: "sessions config git system core",
  gates: "code system core",
  sessions: "system core",
  config: "sessions system core",
  store: "system core",
  git: "system core",
  forge: "system core",
  code: "core",
  system: "core",
  core: "",
};

/** The folders inside one folder, from the top down. "." stands for its own files that are not named. */
const floors = {
  "src/core": `evaluation report scorecard pull-requests chat tasks commits verdicts test-results secrets changes workflows guidance plans
    learning services decisions toolchains capacity browser .`,
  "src/core/plans": "table readers .",
  "src/core/toolchains": "table languages .",
  "src/engine": `tick api repository landing work learning schedule decisions filing memory forge
    runs executors worktrees capacity map state`,
  "src/engine/api": "views chat commands",
  "src/engine/landing": "pull-requests .",
  "src/engine/executors": "temporal local .",
  "src/engine/work": ". take-over flow prompts",
  "src/vscode": `. commands views ballots scorecard dashboard evaluation workflow task discussion comments yaml
    terminals memory documents queue panels trees state`,
};

/** Folders with one folder for each implementation, and the only files that may import those. */
const seams = {
  "src/sessions/runners": ["src/sessions/runners/table.ts"],
  "src/core/plans": ["src/core/plans/table.ts"],
  "src/core/toolchains": ["src/core/toolchains/table.ts"],
  "src/engine/executors": ["src/engine/runs/executors.ts", "src/engine/api/views/workers.ts"],
  "src/forge": ["src/forge/kinds.ts"],
};

/** Packages that only some layers may import. */
const packages = {
  "better-sqlite3": "store system",
  vscode: "vscode",
};

const words = (text = "") => text.split(/\s+/);

/** Why `file` may not import `target`, if it may not. Both are paths from the project's top. */
function objectionTo(file, target) {
  const [from, to] = [file, target].map((path) => posix.dirname(path).split("/"));
  const seam = Object.keys(seams).find((folder) => posix.dirname(target).startsWith(`${folder}/`));
  if (seam && posix.dirname(file) !== posix.dirname(target) && !seams[seam].includes(file))
    return `Only ${seams[seam][0]} imports an implementation.`;
  const depth = [...from, "."].findIndex((name, at) => name !== (to[at] ?? "."));
  if (depth < 1) return undefined;
  const parent = from.slice(0, depth).join("/");
  const order = words(floors[parent]);
  const placeOf = (path) => order.find((name) => name === posix.basename(path, ".ts")) ?? ".";
  const [own, other] = [from[depth] ?? placeOf(file), to[depth] ?? placeOf(target)];
  if (parent === "src")
    return words(layers[own]).includes(other) ? undefined : `${own} may not import ${other}.`;
  if (!Object.keys(floors).some((folder) => `${parent}/`.startsWith(`${folder}/`)))
    return undefined;
  const unlisted = [own, other].find((name) => !order.includes(name));
  if (unlisted) return `Give ${parent}/${unlisted} a place in scripts/import-order.mjs.`;
  return order.indexOf(own) < order.indexOf(other)
    ? undefined
    : `In ${parent}, "${other}" lies above "${own}". Move what both need to a lower folder.`;
}

function create(context) {
  const file = relative(context.cwd, context.filename).replaceAll(sep, "/");
  const layer = file.split("/")[1];
  const check = ({ source }) => {
    if (typeof source?.value !== "string") return;
    const name = source.value;
    const message = name.startsWith(".")
      ? objectionTo(file, posix.join(posix.dirname(file), name))
      : name in packages &&
        !words(packages[name]).includes(layer) &&
        `${layer} may not import ${name}.`;
    if (message) context.report({ node: source, message });
  };
  return {
    ImportDeclaration: check,
    ImportExpression: check,
    TSImportType: check,
    ExportAllDeclaration: check,
    ExportNamedDeclaration: check,
  };
}

export default { meta: { name: "millwright" }, rules: { "import-order": { create } } };
