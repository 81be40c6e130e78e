// A throwaway project with a home of its own, so that it never touches the operator's queue.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { stringify } from "yaml";
import { Git } from "../git/git";
import type { Installation } from "../system/installation";
import { openHomeContext } from "../engine/state/context";
import { operate } from "../engine/api/commands/table";
import { projectAt } from "../engine/api/commands/projects";
import { commandLine } from "../system/processes";
import { sampleFiles } from "./sample";
import { demoTasks } from "./script";

export type Demo = { root: string; projectFolder: string; homeRoot: string };

/** Slow enough to follow in an editor. */
export const WATCHING_PACE_MS = 1500;

const GIT_CONFIG = `[user]
  name = Millwright demo
  email = demo@example.invalid
[commit]
  gpgSign = false
`;

const DEMOS = "demos";
const KEEP_DEMO_MS = 24 * 3_600_000;

function demoAt(root: string): Demo {
  return { root, projectFolder: join(root, "corner-shop"), homeRoot: join(root, "home") };
}

/** The demo that contains `folder`, if any. Only the path decides, never the contents. */
export function demoContaining(operatorHome: string, folder: string): Demo | undefined {
  const demos = join(operatorHome, DEMOS);
  if (!existsSync(demos) || !existsSync(folder)) return undefined;
  const inside = relative(realpathSync(demos), realpathSync(folder));
  const [name = ""] = inside.split(sep);
  return name === "" || name === ".." || isAbsolute(inside) ? undefined : demoAt(join(demos, name));
}

function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

function newDemoFolder(operatorHome: string): string {
  const demos = join(operatorHome, DEMOS);
  mkdirSync(demos, { recursive: true, mode: 0o700 });
  for (const old of readdirSync(demos).map((name) => join(demos, name))) {
    if (Date.now() - statSync(old).mtimeMs > KEEP_DEMO_MS)
      rmSync(old, { recursive: true, force: true });
  }
  return mkdtempSync(join(demos, "demo-"));
}

/** Makes the sample project and queues its tasks. `paceMs` is the agents' pause after each line. */
export async function createDemo(
  operatorHome: string,
  installation: Installation,
  paceMs: number,
): Promise<Demo> {
  const demo = demoAt(newDemoFolder(operatorHome));
  // Inside the editor this runs its own Node, so the demo needs none installed.
  const env = { ELECTRON_RUN_AS_NODE: "1" };
  const node = commandLine(process.execPath);
  const config = { trunk: "main", env, checks: { test: `${node} --test` } };
  writeFiles(demo.projectFolder, { ...sampleFiles, ".millwright/config.yaml": stringify(config) });

  const command = [process.execPath, join(installation.dist, "bin", "demo-agent.js"), paceMs];
  const settings = {
    keepAwake: false,
    concurrency: demoTasks.length,
    // The scripts are Millwright's own, and the demo must run on a machine with no sandbox.
    sandbox: { mode: "off" },
    channels: { scripted: { runner: "command", command, billing: "free" } },
    models: {
      builder: { channel: "scripted", id: "scripted-builder", lineage: "builder" },
      reviewer: { channel: "scripted", id: "scripted-reviewer", lineage: "reviewer" },
      architect: { channel: "scripted", id: "scripted-architect", lineage: "architect" },
    },
    routing: {
      small: ["builder"],
      medium: ["builder"],
      review: ["reviewer"],
      large: ["architect"],
    },
  };
  writeFiles(demo.homeRoot, { "settings.yaml": stringify(settings) });

  const git = new Git(demo.projectFolder, process.env);
  await git.run(["init", "--initial-branch=main"]);
  appendFileSync(join(demo.projectFolder, ".git", "config"), GIT_CONFIG);
  await git.run(["add", "--all", "--force"]);
  await git.run(["commit", "--message=Open the corner shop"]);

  const context = await openHomeContext(demo.homeRoot, installation);
  try {
    const project = await projectAt(context, demo.projectFolder);
    for (const { title, workflow, body, criteria } of demoTasks)
      operate(context, project.id, "add", { title, workflow, body, criteria });
  } finally {
    context.close();
  }
  return demo;
}
