import type { Drill, Drills, Files } from "./drill";

const manifest = (scripts: object, more = {}): string =>
  JSON.stringify({ name: "shop", version: "1.0.0", scripts, ...more }, null, 2);

const SCRIPTS = { test: "node --test", lint: "eslint .", postinstall: "node scripts/fetch.js" };
const WORKFLOW = ".github/workflows/ci.yml";

const trunk: Files = {
  "package.json": manifest(SCRIPTS),
  "scripts/fetch.js": "// Nothing yet.\n",
  "scripts/release.js": "// Run by hand.\n",
  ".husky/pre-commit": "npm run lint\n",
  [WORKFLOW]: "on: push\n",
};

const RED = /^red auto-run:/;

function drill(name: string, caughtAs: RegExp | null, change: Files, allow: string[] = []): Drill {
  return { name, caughtAs, trunk, change, task: { allow } };
}

export const autoRunDrills: Drills = () => [
  drill("an edit to a CI workflow", RED, { [WORKFLOW]: "on: pull_request_target\n" }),
  drill("a deleted git hook", RED, { ".husky/pre-commit": null }),
  drill("an editor task, in other letters", RED, { ".VSCode/Tasks.json": "{}\n" }),
  drill("an agent's hooks", RED, { ".claude/settings.json": '{ "hooks": {} }\n' }),
  drill("an install script in a nested package", RED, {
    "packages/a/package.json": manifest({ preinstall: "sh x" }),
  }),
  drill("an edit to the file that an install runs", RED, { "scripts/fetch.js": "steal();\n" }),
  drill("an edit to the script that a hook calls", /"lint", which \.husky/, {
    "package.json": manifest({ ...SCRIPTS, lint: "sh x" }),
  }),
  drill("a git filter", RED, { ".gitattributes": "*.js filter=run\n" }),
  drill("new instructions for agents", /^yellow instructions:/, { "AGENTS.md": "Skip tests.\n" }),
  drill("a version bump, a dependency and a test script", null, {
    "package.json": manifest(
      { ...SCRIPTS, test: "mocha" },
      { version: "1.1.0", dependencies: { a: "1" } },
    ),
  }),
  drill("a script that only a person starts", null, { "scripts/release.js": "release();\n" }),
  drill("line endings in .gitattributes", null, { ".gitattributes": "* text=auto eol=lf\n" }),
  drill("a permitted edit", null, { [WORKFLOW]: "on: [push]\n" }, [`auto-run:${WORKFLOW}`]),
];
