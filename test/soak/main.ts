// `npm run soak`: one real engine for an hour, with 500 tasks over three projects.
import { parseArgs } from "node:util";
import { hardware } from "../../scripts/bench/table";
import { openHomeContext } from "../../src/engine/state/context";
import { installationAt } from "../../src/system/installation";
import { wholeNumber } from "../simulation/report";
import { checkout, TestMachine } from "../support/machine";
import { FEWEST_TASKS } from "./plan";
import { createProjects, writeSettings } from "./projects";
import { Soak } from "./soak";
import { giveTempFolder } from "./temp-folder";

const USUAL_MINUTES = 60;
const USUAL_TASKS = 500;

async function main() {
  const { values } = parseArgs({
    options: { minutes: { type: "string" }, tasks: { type: "string" } },
  });
  const minutes = wholeNumber("minutes", values.minutes) ?? USUAL_MINUTES;
  const tasks = wholeNumber("tasks", values.tasks) ?? USUAL_TASKS;
  if (tasks < FEWEST_TASKS) throw new Error(`--tasks takes ${FEWEST_TASKS} or more.`);

  const machine = new TestMachine();
  giveTempFolder(machine);
  writeSettings(machine);
  const context = await openHomeContext(machine.homeRoot, installationAt(checkout), machine.env);
  const soak = new Soak(machine, context, await createProjects(machine, context));
  console.log(`Working in ${machine.root}, which is kept if the soak fails.`);
  try {
    await soak.run(minutes, tasks);
  } finally {
    await soak.stop();
    context.close();
  }
  machine.remove();
  console.log(hardware());
}

void main();
