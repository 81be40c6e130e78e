// The demo's scripted agents, run through the `command` runner.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Triage } from "../core/decisions/triage";
import type { Lessons } from "../core/learning/lessons";
import type { BuilderReport, Review } from "../core/workflows/outputs";
import { demoTasks, type Round, settling } from "./script";

const { MILLWRIGHT_ROLE, MILLWRIGHT_TASK, MILLWRIGHT_ROUND, MILLWRIGHT_RESULT = "" } = process.env;
const paceMs = Number(process.argv[2]);

const OFF_SCRIPT =
  "The demo's scripts know only their own tasks. For real work, set up a project of your own.";

async function tell(text: string): Promise<void> {
  console.log(text);
  await sleep(paceMs);
}

async function build(round: Round | undefined): Promise<BuilderReport> {
  if (!round) return { status: "escalate", summary: OFF_SCRIPT };
  const { plan, removes, files, summary, decisions, notVerified } = round;
  await tell(plan);
  if (removes) rmSync(removes, { recursive: true, force: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    await tell(`Write ${path}`);
  }
  return { status: "done", summary, decisions, notVerified };
}

async function review(round: Round | undefined): Promise<Review> {
  for (const path of Object.keys(round?.files ?? {})) await tell(`Read ${path}`);
  const findings = round?.findings ?? [];
  const verdict = findings.some(({ severity }) => severity !== "style") ? "REVISE" : "APPROVED";
  await tell([verdict, ...findings.map(({ problem }) => problem)].join(": "));
  return { verdict, findings, criteria: round?.citations };
}

async function advise(round: Round | undefined): Promise<Triage> {
  const advice = round?.advice ?? { colour: "red", question: OFF_SCRIPT };
  await tell(`This is ${advice.colour}. ${advice.question}`);
  return advice;
}

async function reflect(round: Round | undefined): Promise<Lessons & { summary: string }> {
  const summary = round?.lessons?.notes?.[0]?.title ?? "Nothing here is worth keeping.";
  await tell(summary);
  return { summary, ...round?.lessons };
}

function roundOf(title: string): Round | undefined {
  if (title.startsWith("Settle: ")) return settling;
  const original = title.replace(/^((Rework|Lessons from) #\d+: )+/, "");
  const rounds = demoTasks.find((task) => task.title === original)?.rounds ?? [];
  const last = rounds.at(-1);
  // A rework starts from scratch, and builds the task's final state.
  return original === title ? (rounds[Number(MILLWRIGHT_ROUND) - 1] ?? last) : last;
}

async function main(): Promise<void> {
  const heading = new RegExp(`^# Task ${MILLWRIGHT_TASK}: (.*)$`, "m");
  const [, title = ""] = heading.exec(readFileSync(0, "utf8")) ?? [];
  await tell(`This ${MILLWRIGHT_ROLE} is a script. No model is called.`);
  const roles = { builder: build, architect: advise, retrospector: reflect };
  const play = new Map(Object.entries(roles)).get(MILLWRIGHT_ROLE ?? "") ?? review;
  const output = await play(roundOf(title));
  writeFileSync(MILLWRIGHT_RESULT, JSON.stringify({ output, costUsd: 0 }));
}

void main();
