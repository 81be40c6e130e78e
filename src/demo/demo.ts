// A throwaway project with a home of its own, so that it never touches the operator's queue.
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { Git } from "../git/git";
import type { Installation } from "../system/installation";
import { openHomeContext } from "../engine/state/context";
import { operate } from "../engine/api/commands/table";
import { projectAt } from "../engine/api/commands/projects";
import { commandLine } from "../system/processes";
import { type Demo, demoAt, demosFolder } from "./location";
import { sampleFiles } from "./sample";
import { demoTasks } from "./script";

/** Slow enough to follow in an editor. */
export const WATCHING_PACE_MS = 1500;

const GIT_CONFIG = `[user]
  name = Millwright demo
  email = demo@example.invalid
[commit]
  gpgSign = false
`;

const KEEP_DEMO_MS = 24 * 3_600_000;

function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

function newDemoFolder(operatorHome: string): string {
  const demos = demosFolder(operatorHome);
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
