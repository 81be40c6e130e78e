// The demo's scripted builder and reviewer, run through the `command` runner.
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { BuilderReport, Review } from "../../core/reports";
import { type DemoTask, demoTasks } from "./script";

type Round = DemoTask["rounds"][number];

const { MILLWRIGHT_ROLE, MILLWRIGHT_TASK, MILLWRIGHT_ROUND, MILLWRIGHT_RESULT = "" } = process.env;
const paceMs = Number(process.argv[2]);

async function tell(text: string): Promise<void> {
  console.log(text);
  await sleep(paceMs);
}

async function build(round: Round | undefined): Promise<BuilderReport> {
  if (!round) {
    const summary =
      "I am the demo's script and know only its three tasks. For real work, set up a project of your own.";
    return { status: "escalate", summary };
  }
  await tell(round.plan);
  for (const [path, text] of Object.entries(round.files)) {
    writeFileSync(path, text);
    await tell(`Write ${path}`);
  }
  return { status: "done", summary: round.summary };
}

async function review(round: Round | undefined): Promise<Review> {
  for (const path of Object.keys(round?.files ?? {})) await tell(`Read ${path}`);
  const findings = round?.findings ?? [];
  const verdict = findings.length > 0 ? "REVISE" : "APPROVED";
  await tell([verdict, ...findings.map(({ problem }) => problem)].join(": "));
  return { verdict, findings };
}

async function main(): Promise<void> {
  const prompt = readFileSync(0, "utf8");
  const task = demoTasks.find(({ title }) =>
    prompt.includes(`# Task ${MILLWRIGHT_TASK}: ${title}\n`),
  );
  const round = task?.rounds[Math.min(Number(MILLWRIGHT_ROUND), task.rounds.length) - 1];
  await tell(`This ${MILLWRIGHT_ROLE} is a script. No model is called.`);
  const output = await (MILLWRIGHT_ROLE === "builder" ? build(round) : review(round));
  writeFileSync(MILLWRIGHT_RESULT, JSON.stringify({ output, costUsd: 0 }));
}

void main();
