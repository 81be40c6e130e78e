// `npm run soak`: real kills of a real engine, then many seeds. A count of 0 leaves a half out.
import { parseArgs } from "node:util";
import { printTally, reportSeeds, seedFlags, wholeNumber } from "../simulation/report";
import { soakKills } from "./kills";

const USUAL_SEEDS = 10_000;
const USUAL_KILLS = 200;
const PROGRESS_EVERY = 20;

async function reportKills(count: number, seed: number) {
  const startedMs = performance.now();
  const seconds = () => ((performance.now() - startedMs) / 1000).toFixed();
  const tally = await soakKills(count, seed, (done) => {
    if (done % PROGRESS_EVERY === 0) console.log(`${done} kills, ${seconds()} s`);
  });
  printTally(tally);
  console.log(`${count} kills passed in ${seconds()} s.`);
}

async function main() {
  const { values } = parseArgs({ options: { ...seedFlags, kills: { type: "string" } } });
  const kills = wholeNumber("kills", values.kills) ?? USUAL_KILLS;
  const hasSeeds = wholeNumber("seeds", values.seeds) !== 0;
  if (kills > 0) await reportKills(kills, wholeNumber("first", values.first) ?? 1);
  if (hasSeeds && !(await reportSeeds(values, USUAL_SEEDS))) process.exitCode = 1;
}

void main();
